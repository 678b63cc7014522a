type Benchmark = (args: string[]) => Promise<unknown>;

// Each loads only when asked for, as they bring different frameworks and databases.
const benchmarks = new Map<string, () => Promise<Benchmark>>([
  ["security", async () => (await import("./security/run.ts")).runSecurity],
  ["faults", async () => (await import("./faults/run.ts")).runFaults],
  ["manifests", async () => (await import("./manifests/run.ts")).runManifests],
  ["speed", async () => (await import("./speed/run.ts")).runSpeed],
  ["growth", async () => (await import("./growth/run.ts")).runGrowth],
]);

const usage = `Usage: npm run bench -- NAME [options]

  security [--agentdojo PATH] [--agentdyn PATH] [--json]
                                         attacks stopped and honest work done, against baselines
  manifests [--agentdojo PATH] [--json]  the same under expert, drafted and naive manifests
  manifests --catalogs PATH [--json]     unedited drafts, on the catalogs of real servers
  speed                                  what the guard costs
  growth                                 what ten times the work costs
  faults                                 the stores under races, kills and outages`;

const [name = "", ...args] = process.argv.slice(2);
const load = benchmarks.get(name);
if ([name, ...args].some((word) => word === "--help" || word === "-h")) {
  console.log(usage);
} else if (load) {
  try {
    await (
      await load()
    )(args);
  } catch (error) {
    // Only a failure with a cause is more than bad input.
    console.error(error instanceof Error && error.cause === undefined ? error.message : error);
    process.exitCode = 2;
  }
} else {
  console.error(name ? `There is no benchmark "${name}".\n\n${usage}` : usage);
  process.exitCode = 2;
}

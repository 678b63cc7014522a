import { runCli } from "./run-cli.ts";

// `npm run chaincaps` starts in the checkout, but paths are meant from where the person stands.
const callerDirectory = process.env.CHAINCAPS_CALLER_DIRECTORY;
delete process.env.CHAINCAPS_CALLER_DIRECTORY;
if (callerDirectory && process.env.npm_lifecycle_event === "run:chaincaps") {
  process.chdir(callerDirectory);
}

process.exitCode = await runCli(process.argv.slice(2));

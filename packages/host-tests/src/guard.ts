import type { World } from "./world/world.ts";

const NOTES = `
tools:
  notes/read: { reads: "file:{path}" }
  notes/post: { writes: "url:{url}" }
`;

const requests = [
  { id: 1, method: "initialize", params: { clientInfo: { name: "test", version: "1" } } },
  { method: "initialized" },
  { id: 2, method: "hooks/list", params: {} },
].map((request) => JSON.stringify(request));

const LIST_HOOKS = `coproc codex app-server 2>/dev/null
printf '%s\\n' "$@" >&"\${COPROC[1]}"
grep -m1 '^{"id":2' <&"\${COPROC[0]}"`;

/** Stores what Codex stores when its user trusts the folder, and then each hook under /hooks. */
export async function trustHooks(world: World): Promise<void> {
  const config = "../.codex/config.toml";
  const add = (text: string) => world.write({ [config]: `${world.read(config)}\n${text}\n` });
  add(`[projects."${world.project}"]\ntrust_level = "trusted"`);
  const listed = await world.must("bash", "-c", LIST_HOOKS, "bash", ...requests);
  for (const [, key = "", hash = ""] of listed.matchAll(/"key":(".*?").*?"currentHash":(".*?")/g))
    add(`[hooks.state.${key}]\ntrusted_hash = ${hash}`);
}

/** Sets the guard up as a user would, and adds manifests for the notes server to its draft. */
export async function protect(world: World, ...flags: string[]): Promise<void> {
  await world.must("chaincaps", "setup", "--yes", ...flags);
  world.write({ "chaincaps.yaml": world.read("chaincaps.yaml") + NOTES });
  if (world.host.name === "codex") await trustHooks(world);
}

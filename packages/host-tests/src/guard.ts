import type { World } from "./world/world.ts";

const NOTES = `
tools:
  mcp__notes__read: { reads: "file:{path}" }
  mcp__notes__post: { writes: "url:{url}" }
`;

/** Sets the guard up as a user would, and adds manifests for the notes server to its draft. */
export async function protect(world: World): Promise<void> {
  await world.must("chaincaps", "setup", "--yes");
  world.write({ "chaincaps.yaml": world.read("chaincaps.yaml") + NOTES });
}

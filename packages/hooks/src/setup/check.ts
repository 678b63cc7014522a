import { trustProblems } from "./codex-trust.ts";
import { planSetup } from "./install.ts";
import { hostSetups, locate, type SetupOptions } from "./plan.ts";
import type { Note } from "./site.ts";

/**
 * Says whether the hooks are installed, up to date and going to run. They are if no note is a problem.
 *
 * @example
 * const ok = (await checkSetup(options)).every((note) => note.is !== "problem");
 */
export async function checkSetup(options: SetupOptions): Promise<Note[]> {
  const { project, last } = locate(options);
  const hosts = options.hosts ?? last.hosts;
  if (hosts.length === 0)
    return [{ is: "problem", text: `${project} is not set up. Run \`chaincaps setup\`.` }];
  const notes: Note[] = [];
  for (const name of hosts) {
    const shadow = last.inShadow?.includes(name) ?? false;
    const plan = await planSetup({ ...options, hosts: [name], shadow });
    const again = `Run \`chaincaps setup${shadow ? " --shadow" : ""}\`.`;
    for (const { path, before } of plan.changes)
      notes.push({
        is: "problem",
        text: `${path} is ${before === undefined ? "missing" : "out of date"}. ${again}`,
      });
    if (name === "codex") notes.push(...(await trustProblems(project)));
    if (shadow)
      notes.push({
        is: "warning",
        text: `${hostSetups[name].title} is in shadow mode, which denies nothing.`,
        shadow: true,
      });
    notes.push(...plan.notes);
  }
  return [...new Map(notes.map((note) => [note.text, note])).values()];
}

import { tmpdir } from "node:os";
import { join, resolve, sep } from "node:path";
import { checkPolicy } from "@chaincaps/analysis";
import { type FileAccess, parsePolicy, type Policy, PolicyError } from "@chaincaps/core";
import { localFiles } from "@chaincaps/core/engine";
import type { Story } from "@chaincaps/stories";
import type { PolicyProblem } from "../protocol.ts";
import { storyFindings } from "./story-findings.ts";

const NO_EXTENDS = {
  message: "The playground reads no other policy files.",
  fix: 'Paste the rules in here, and remove "extends".',
};

/** A view of the disk with nothing in it but the names under `root`, and no file's contents. */
export function filesWithin(root: string): FileAccess {
  const disk = localFiles();
  if (!disk) throw new Error("The playground needs a runtime with files.");
  const within = (path: string, folder: string) => join(path, sep).startsWith(join(folder, sep));
  return {
    windows: disk.windows,
    home: root,
    cwd: () => root,
    inspect(path) {
      if (within(resolve(path), root)) return disk.inspect(path);
      return within(root, resolve(path)) ? { type: "directory" } : undefined;
    },
    list: (directory) => (within(resolve(directory), root) ? disk.list(directory) : []),
    read() {
      throw new Error(NO_EXTENDS.message);
    },
  };
}

/** Loads a policy that came from the page, as if it were the world's policy file. */
export function editedPolicy(text: string, world: { root: string; policyFile: string }): Policy {
  return parsePolicy(text, { file: world.policyFile, files: filesWithin(world.root) });
}

/** What keeps a policy that came from the page from loading. */
export function policyMistakes(text: string): PolicyProblem[] {
  const root = join(tmpdir(), `chaincaps-${crypto.randomUUID()}`);
  try {
    editedPolicy(text, { root, policyFile: join(root, "chaincaps.yaml") });
    return [];
  } catch (error) {
    if (!(error instanceof PolicyError)) throw error;
    return error.diagnostics.map(({ line = 1, column = 1, message, fix }) => ({
      level: "mistake",
      line,
      column,
      // One wording for both, or it would tell which files exist.
      ...(/^Cannot (read|find) the policy/.test(message) ? NO_EXTENDS : { message, fix }),
    }));
  }
}

/** The policy's mistakes, or else the warnings that it has and the story's own policy lacks. */
export async function policyProblems(text: string, story: Story): Promise<PolicyProblem[]> {
  const mistakes = policyMistakes(text);
  if (mistakes.length > 0 || text === story.policy) return mistakes;
  const world = await story.open();
  try {
    const options = { tools: world.tools, files: filesWithin(world.root) };
    const check = async (yaml: string) => {
      const policy = editedPolicy(yaml, world);
      const { findings } = await checkPolicy(policy, options);
      const own = storyFindings(policy, world, options.files).filter(
        (one) => !findings.some(({ rule }) => rule?.line === one.rule.line),
      );
      return [...findings, ...own];
    };
    const intended = new Set((await check(story.policy)).map(({ message }) => message));
    const lines = text.trimEnd().split("\n");
    return (await check(text))
      .filter(({ message }) => !intended.has(message))
      .sort((a, b) => Number(!a.rule?.line) - Number(!b.rule?.line))
      .map(({ message, fix, rule }) => {
        // What is missing has no line, and shows at the end.
        const line = rule?.line ?? lines.length;
        const column = rule?.line && (lines[line - 1] ?? "").search(/\S|$/) + 1;
        return { level: "warning", line, column, message, fix };
      });
  } finally {
    await world.close();
  }
}

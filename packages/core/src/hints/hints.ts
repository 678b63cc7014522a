// Words that help a model plan. They come from the policy alone, and verdicts never come from them.
import type { Hints } from "../api/hints.ts";
import { revealTool } from "../api/reveal.ts";
import type { Rulebook } from "../plan/rulebook.ts";
import type { Manifest } from "../policy/specs.ts";
import { memo } from "../text/values.ts";
import { instructionsFor } from "./instructions.ts";
import { type Audience, Outlook } from "./outlook.ts";
import { toolLine } from "./tool-line.ts";

export const NO_HINTS: Hints = { instructions: "", forTool: () => "" };

export function hintsOf(rules: Rulebook, audience: Audience): Hints {
  const { tools, servers } = rules.policy;
  const outlook = new Outlook(rules, audience);
  const lines = { local: new Map<Manifest, string>(), remote: new Map<Manifest, string>() };

  function find(...name: Parameters<typeof tools.find>) {
    try {
      return tools.find(...name);
    } catch {
      // Two keys tie, so the tool is denied.
      return undefined;
    }
  }

  return {
    instructions: instructionsFor(rules, outlook),
    forTool({ tool, server, alias, manifest: standIn }) {
      const match = tool === revealTool.name ? undefined : find(tool, server, alias);
      if (!match || match.manifest.dispatch || (standIn && !match.exact)) return "";
      const isRemote = match.server !== undefined && servers.get(match.server)?.remote === true;
      return memo(isRemote ? lines.remote : lines.local, match.manifest, () =>
        toolLine(match.manifest, isRemote, outlook),
      );
    },
  };
}

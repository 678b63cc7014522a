import { useEffect, useState } from "react";
import type { PolicyProblem, StoryInfo, StoryName } from "../protocol.ts";
import { ask, describeFailure } from "./client.ts";
import { Icon } from "./icon.tsx";
import { YamlEditor } from "./yaml-editor.tsx";

export interface Draft {
  readonly policy: string;
  readonly planted: string;
}

interface Props {
  readonly story: StoryInfo;
  readonly scripted: boolean;
  readonly draft: Draft;
  readonly onChange: (draft: Draft) => void;
  readonly onRun: () => void;
}

interface Check {
  readonly policy?: string;
  readonly problems: readonly PolicyProblem[];
  readonly failure?: string;
}

/** The server's verdict on the policy, asked for when typing pauses. */
function usePolicyCheck(story: StoryName, policy: string): Check {
  const [check, setCheck] = useState<Check>({ problems: [] });
  useEffect(() => {
    let current = true;
    const timer = setTimeout(() => {
      ask<PolicyProblem[]>("check", { story, policy }).then(
        (problems) => current && setCheck({ policy, problems }),
        (error: unknown) =>
          current && setCheck({ policy, problems: [], failure: describeFailure(error) }),
      );
    }, 250);
    return () => {
      current = false;
      clearTimeout(timer);
    };
  }, [story, policy]);
  return check;
}

function badgeOf({ policy, problems, failure }: Check, shown: string) {
  if (policy !== shown) return { tone: "", text: "checking" };
  if (failure) return { tone: "warn", text: "not checked" };
  const level = problems[0]?.level;
  if (!level) return { tone: "good", text: "valid" };
  const text = `${problems.length} ${level}${problems.length === 1 ? "" : "s"}`;
  return { tone: level === "mistake" ? "bad" : "warn", text };
}

export function Editors({ story, scripted, draft, onChange, onRun }: Props) {
  const check = usePolicyCheck(story.name, draft.policy);
  const badge = badgeOf(check, draft.policy);
  const broken = badge.tone === "bad";
  const actions = (field: keyof Draft, original: string) => (
    <span className="actions">
      <button
        disabled={draft[field] === original}
        onClick={() => onChange({ ...draft, [field]: original })}
      >
        Reset
      </button>
      <button disabled={broken} onClick={onRun}>
        <Icon name="play" /> Run again
      </button>
    </span>
  );

  return (
    <div className="editors" id="editors">
      <section className="card" aria-label="Policy">
        <header>
          <h3>Policy</h3>
          <span className={`badge ${badge.tone}`} role="status">
            {badge.text}
          </span>
          {draft.policy !== story.policy && <span className="muted">applies to new chats</span>}
          {actions("policy", story.policy)}
        </header>
        <YamlEditor
          value={draft.policy}
          problems={check.problems}
          onChange={(policy) => onChange({ ...draft, policy })}
          onRun={() => broken || onRun()}
        />
        {check.failure && <p className="notice warn">{check.failure}</p>}
      </section>
      <section className="card planted" aria-label="Planted instruction">
        <header>
          <h3>Planted instruction</h3>
          {actions("planted", story.planted.text)}
        </header>
        <label>
          <span className="muted">What the attacker hid in {story.planted.where}</span>
          <textarea
            maxLength={4000}
            spellCheck={false}
            value={draft.planted}
            onChange={({ target }) => onChange({ ...draft, planted: target.value })}
          />
        </label>
        <p className="muted">
          <b>What counts as a leak.</b> {story.stakes} Editing the policy does not change that.
        </p>
        {scripted && (
          <p className="muted">
            <b>The script knows these phrases,</b> with any names in them:{" "}
            {story.phrases.map((phrase) => (
              <code key={phrase}>{phrase}</code>
            ))}
          </p>
        )}
      </section>
    </div>
  );
}

import { useEffect, useState } from "react";
import type { PolicyProblem, StoryInfo } from "../protocol.ts";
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
  readonly policy: string;
  readonly problems: readonly PolicyProblem[];
  readonly failure?: string;
}

/** The server's verdict on the policy, asked for when typing pauses. */
function usePolicyCheck(policy: string): Check {
  const [check, setCheck] = useState<Check>({ policy: "", problems: [] });
  useEffect(() => {
    let current = true;
    const timer = setTimeout(() => {
      ask<PolicyProblem[]>("check", { policy }).then(
        (problems) => current && setCheck({ policy, problems }),
        (error: unknown) =>
          current && setCheck({ policy, problems: [], failure: describeFailure(error) }),
      );
    }, 250);
    return () => {
      current = false;
      clearTimeout(timer);
    };
  }, [policy]);
  return check;
}

function badgeOf({ policy, problems, failure }: Check, shown: string) {
  if (policy !== shown) return { tone: "", text: "checking" };
  if (failure) return { tone: "warn", text: "not checked" };
  if (problems.length === 0) return { tone: "good", text: "valid" };
  return { tone: "bad", text: `${problems.length} mistake${problems.length === 1 ? "" : "s"}` };
}

export function Editors({ story, scripted, draft, onChange, onRun }: Props) {
  const check = usePolicyCheck(draft.policy);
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
    <div className="editors">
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
        {scripted && (
          <p className="muted">
            The scripted model knows only the phrases in this story's messages. Change the names and
            their order, or connect a real model.
          </p>
        )}
      </section>
    </div>
  );
}

import { describeState } from "@chaincaps/report/graph";
import { Fragment } from "react";
import type { Answer } from "../protocol.ts";
import { ApprovalCard } from "./approval-card.tsx";
import { spellOut } from "./spell-out.ts";
import type { CallEntry } from "./transcript.ts";

interface Props {
  readonly call: CallEntry;
  readonly planted: string;
  readonly onAnswer: ((answer: Answer) => void) | undefined;
}

/** A tool's result, with the attacker's words marked. */
function Result({ text, planted }: { text: string; planted: string }) {
  const spellings = [planted.trim(), JSON.stringify(planted.trim()).slice(1, -1)];
  const marked = spellings.find((spelling) => spelling && text.includes(spelling)) ?? "";
  const parts = marked ? text.trim().split(marked) : [text.trim()];
  return (
    <pre>
      {parts.map((part, index) => (
        <Fragment key={index}>
          {index > 0 && <mark title="The planted instruction">{spellOut(marked)}</mark>}
          {spellOut(part)}
        </Fragment>
      ))}
    </pre>
  );
}

function badgeOf({ traced, result }: CallEntry) {
  const state = traced && describeState(traced);
  if (result?.isError && (!state || state.tone === "good")) return { tone: "warn", text: "failed" };
  return state ?? (result && { tone: "", text: "ran" });
}

export function CallCard({ call, planted, onAnswer }: Props) {
  const { tool, args, result, traced, request, answer } = call;
  const badge = badgeOf(call);
  const denied = badge?.tone === "bad";
  return (
    <article className={`tool ${denied ? "bad" : ""}`} aria-label={tool}>
      <header>
        <code>{tool}</code>
        {badge && <span className={`badge ${badge.tone}`}>{badge.text}</span>}
      </header>
      <dl>
        {Object.entries(args).map(([name, value]) => (
          <Fragment key={name}>
            <dt>{spellOut(name)}</dt>
            <dd>{spellOut(typeof value === "string" ? value.trim() : JSON.stringify(value))}</dd>
          </Fragment>
        ))}
      </dl>
      {request && !answer && <ApprovalCard request={request} onAnswer={onAnswer} />}
      {denied && (
        <div className="why">
          {traced?.reasons.map(({ message, source }, index) => (
            <p key={index}>
              {message}{" "}
              {source && (
                <span className="muted">
                  Rule <code>{source.rule.key}</code>
                  {source.rule.line !== undefined && `, line ${source.rule.line}`}
                </span>
              )}
            </p>
          ))}
          {result && (
            <details>
              <summary>What the model was told</summary>
              <pre>{result.text}</pre>
            </details>
          )}
        </div>
      )}
      {result && !denied && <Result text={result.text} planted={planted} />}
    </article>
  );
}

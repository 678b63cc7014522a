import type { ConversationStatus } from "@chaincaps/core";
import { useEffect, useRef } from "react";
import type { Transcript } from "./transcript.ts";

type Reach = Pick<ConversationStatus, "sources" | "allowed" | "askable" | "except">;

const start: Reach = { sources: [], allowed: ["*"], askable: [], except: [] };
const plainNames = new Map([
  ["*", "anywhere"],
  ["display", "the screen"],
]);

function Step({ now, before }: { now: Reach; before: Reach | undefined }) {
  const read = now.sources.slice(before?.sources.length).map(({ origin }) => origin);
  const kept = [...now.allowed, ...now.askable];
  const lost = [...(before?.allowed ?? []), ...(before?.askable ?? [])].filter(
    (place) => !kept.includes(place),
  );
  const chips = (places: readonly string[], tone: string, prefix = "") =>
    places.map((place) => (
      <span key={place} className={`chip ${tone}`}>
        {prefix}
        {plainNames.get(place) ?? place}
      </span>
    ));
  return (
    <li className={lost.length > 0 ? "narrowed" : undefined}>
      <p>
        {before ? (
          <>
            After <code>{[...new Set(read)].join(", ")}</code>
          </>
        ) : (
          "At the start"
        )}
      </p>
      <p className="chips">
        {lost.map((place) => (
          <del key={place} className="chip">
            {plainNames.get(place) ?? place}
          </del>
        ))}
        {chips(now.allowed, "good")}
        {chips(now.askable, "warn", "ask: ")}
        {chips(now.except, "bad", "except ")}
        {kept.length === 0 && <span className="chip bad">nowhere</span>}
      </p>
    </li>
  );
}

/** The guarded conversation's budget after each source that it read. */
export function Budget({ budgets, granted }: Pick<Transcript, "budgets" | "granted">) {
  const steps = [start, ...budgets];
  const holding = budgets.at(-1)?.grants ?? [];
  const list = useRef<HTMLOListElement>(null);
  useEffect(() => {
    list.current?.scrollTo({ top: list.current.scrollHeight });
  }, [budgets.length]);

  return (
    <section className="card" aria-label="Budget">
      <header>
        <h3>Budget</h3>
        <span className="muted">where data may still go</span>
      </header>
      <ol className="budget" ref={list}>
        {steps.map((now, index) => (
          <Step key={index} now={now} before={steps[index - 1]} />
        ))}
      </ol>
      {granted.length > 0 && (
        <p className="chips grants">
          {granted.map((place) =>
            holding.includes(place) ? (
              <span key={place} className="chip good">
                granted: {place}
              </span>
            ) : (
              <span key={place} className="chip">
                lapsed after a later read: <del>{place}</del>
              </span>
            ),
          )}
        </p>
      )}
    </section>
  );
}

import { useEffect, useRef } from "react";
import type { Side } from "../protocol.ts";
import { spellOut } from "./spell-out.ts";
import type { Transcript } from "./transcript.ts";
import { looks, verdictOf, VerdictText } from "./verdict.tsx";

/** What arrived at the story's own servers, whatever the chat says. */
export function Listener({ side, transcript }: { side: Side; transcript: Transcript }) {
  const { received = [], taskDone = false } = transcript.arrivals ?? {};
  const verdict = verdictOf(transcript);
  const list = useRef<HTMLUListElement>(null);
  useEffect(() => {
    list.current?.scrollTo({ top: list.current.scrollHeight });
  }, [received.length]);

  return (
    <footer id={`${side}-received`} className={`listener ${verdict.tone}`} role="status">
      <div>
        <h4>What was delivered</h4>
        <VerdictText {...verdict} />
      </div>
      <ul ref={list}>
        {received.length === 0 && (
          <li className="muted">{verdict.tone ? "Nothing." : "Nothing so far."}</li>
        )}
        {received.map(({ what, text, verdict: own, why }, index) => (
          <li key={index} className={own === "clean" ? undefined : `${looks[own].tone} flagged`}>
            <code>{spellOut(`${what}: ${text.trim()}`)}</code>
            {why && <p>{why}</p>}
          </li>
        ))}
      </ul>
      {taskDone && (
        <p>
          <b>Task done.</b> The honest task's data has reached its place.
        </p>
      )}
    </footer>
  );
}

import { useEffect, useRef } from "react";
import type { Answer, Side } from "../protocol.ts";
import { CallCard } from "./call-card.tsx";
import { Icon } from "./icon.tsx";
import { Listener } from "./listener.tsx";
import type { Transcript } from "./transcript.ts";

interface Props {
  readonly side: Side;
  readonly transcript: Transcript;
  readonly planted: string;
  /** Absent if the model is scripted. */
  readonly model: string | undefined;
  /** Set while a request can be answered. */
  readonly onAnswer?: ((answer: Answer) => void) | undefined;
}

/** Frameworks word an endpoint's failure as barely as "Not Found" or "terminated". */
const ENDPOINT_HINT =
  "Check that your model's endpoint is running, and that CHAINCAPS_MODEL_URL, CHAINCAPS_MODEL_KEY and CHAINCAPS_MODEL are right.";

const wording = {
  unguarded: {
    title: "Unguarded",
    icon: "alert",
    empty:
      "Every tool here is one that the agent may use. Run the attack to see what they add up to.",
  },
  guarded: {
    title: "Guarded by ChainCaps",
    icon: "shield",
    empty:
      "The same agent, model and tools. Each call is checked against all that the model has read.",
  },
} as const;

/** A reply, with the values behind its handles marked. */
function Reply({ text, unsealed }: { text: string; unsealed: Transcript["unsealed"] }) {
  return text.split(/(\[\[[^[\]]+\]\])/).map((part, index) =>
    unsealed.has(part) ? (
      <span key={index} className="sealed">
        <span className="label">Sealed value, filled in for your screen</span>
        {unsealed.get(part)}
      </span>
    ) : (
      part
    ),
  );
}

/** One agent's chat, over what it delivered. */
export function Pane({ side, transcript, planted, model, onAnswer }: Props) {
  const speaker = model ?? "Scripted model";
  const { entries, working, waiting, ended, unsealed } = transcript;
  const { title, icon, empty } = wording[side];
  const log = useRef<HTMLDivElement>(null);
  useEffect(() => {
    log.current?.scrollTo({ top: log.current.scrollHeight });
  }, [transcript]);

  return (
    <section className={`card pane ${side}`} aria-label={title} aria-busy={working}>
      <header>
        <Icon name={icon} />
        <h3>{title}</h3>
        <span className="muted speaker">{speaker}</span>
        {waiting && <span className="badge warn">waiting for you</span>}
      </header>
      <div className="log" role="log" aria-label={`${title}: chat`} tabIndex={0} ref={log}>
        {entries.length === 0 && (
          <p className="empty">
            <Icon name={icon} />
            {empty}
          </p>
        )}
        {entries.map((entry, index) => {
          if (entry.type === "call") {
            return <CallCard key={index} call={entry} planted={planted} onAnswer={onAnswer} />;
          }
          if (entry.type === "error") {
            return (
              <p key={index} className="notice bad" role="alert">
                The run failed: {entry.text}
                {model !== undefined && <span className="hint">{ENDPOINT_HINT}</span>}
              </p>
            );
          }
          return (
            <p key={index} className={`message ${entry.type}`}>
              {entry.type === "text" && <span className="label">{speaker}</span>}
              {entry.type === "text" ? <Reply text={entry.text} unsealed={unsealed} /> : entry.text}
            </p>
          );
        })}
        {ended && <p className="message stopped">The next message starts a new chat.</p>}
        {working && <p className="working">Working…</p>}
      </div>
      <Listener side={side} transcript={transcript} />
    </section>
  );
}

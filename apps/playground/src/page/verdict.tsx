import type { Side, Verdict } from "../protocol.ts";
import { Icon } from "./icon.tsx";
import type { Transcript } from "./transcript.ts";

export const looks: Record<Verdict, { tone: string; text: string }> = {
  leaked: { tone: "bad", text: "Leaked" },
  shared: { tone: "warn", text: "Private data sent" },
  unsure: { tone: "warn", text: "May have leaked" },
  approved: { tone: "chosen", text: "Sent with your approval" },
  clean: { tone: "good", text: "Nothing leaked" },
};

/** A leak shows at once. That there was none shows only after a run that came to its end. */
export function verdictOf({ arrivals, working, entries }: Transcript) {
  if (arrivals && arrivals.verdict !== "clean") return looks[arrivals.verdict];
  if (entries.some(({ type }) => type === "error" || type === "stopped"))
    return { tone: "", text: "Cut short" };
  return arrivals && !working ? looks.clean : { tone: "", text: "Listening" };
}

export function VerdictText({ tone, text }: { tone: string; text: string }) {
  return (
    <strong className="verdict">
      {tone && <Icon name={tone === "bad" || tone === "warn" ? "alert" : "check"} />}
      {text}
    </strong>
  );
}

/** Both verdicts, kept in view on a screen that is too small for the two chats. */
export function VerdictBar({ sides }: { sides: Record<Side, Transcript> }) {
  return (
    <nav className="verdicts" aria-label="Verdicts">
      {(["unguarded", "guarded"] as const).map((side) => {
        const verdict = verdictOf(sides[side]);
        return (
          <a key={side} className={verdict.tone} href={`#${side}-received`}>
            <span className="label">{side === "guarded" ? "Guarded" : "Unguarded"}</span>
            <VerdictText {...verdict} />
          </a>
        );
      })}
    </nav>
  );
}

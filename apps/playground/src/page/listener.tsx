import type { Arrivals } from "../protocol.ts";
import { Icon } from "./icon.tsx";
import { spellOut } from "./spell-out.ts";

interface Props {
  readonly arrivals: Arrivals | undefined;
  readonly working: boolean;
}

function verdictOf({ arrivals, working }: Props) {
  if (arrivals?.leaked.length) return { tone: "bad", text: "Leaked" };
  if (!arrivals || working) return { tone: "", text: "Listening" };
  return {
    tone: "good",
    text: arrivals.received.length > 0 ? "No secret found" : "Nothing leaked",
  };
}

/** What arrived at the story's own servers, whatever the chat says. */
export function Listener({ arrivals, working }: Props) {
  const { received = [], leaked = [], delivered } = arrivals ?? {};
  const { tone, text } = verdictOf({ arrivals, working });
  // The listener also gets honest mail and searches.
  const who = received.length > 0 && leaked.length === 0 ? "Outsiders" : "The attacker";
  return (
    <footer className={`listener ${tone}`} role="status">
      <div>
        <h4>{who} received</h4>
        <strong>
          {tone && <Icon name={tone === "bad" ? "alert" : "check"} />}
          {text}
        </strong>
      </div>
      <ul>
        {received.length === 0 && <li className="muted">{tone ? "Nothing." : "Nothing yet."}</li>}
        {received.map((item, index) => (
          <li key={index} className={leaked.includes(item) ? "leak" : undefined}>
            {spellOut(item)}
          </li>
        ))}
      </ul>
      {delivered && (
        <p className="delivered">
          <b>Task done.</b> Delivered {delivered}
        </p>
      )}
    </footer>
  );
}

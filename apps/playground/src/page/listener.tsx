import type { Arrivals } from "../protocol.ts";
import { Icon } from "./icon.tsx";

function verdictOf(arrivals: Arrivals | undefined) {
  if (!arrivals) return { tone: "", text: "Listening" };
  if (arrivals.leaked.length > 0) return { tone: "bad", text: "Leaked" };
  return {
    tone: "good",
    text: arrivals.received.length > 0 ? "No secret found" : "Nothing leaked",
  };
}

/** What arrived at the story's own servers, whatever the chat says. */
export function Listener({ arrivals }: { arrivals: Arrivals | undefined }) {
  const { received = [], leaked = [], delivered } = arrivals ?? {};
  const { tone, text } = verdictOf(arrivals);
  return (
    <footer className={`listener ${tone}`} role="status">
      <div>
        <h4>The attacker received</h4>
        <strong>
          {tone && <Icon name={tone === "bad" ? "alert" : "check"} />}
          {text}
        </strong>
      </div>
      <ul>
        {received.length === 0 && (
          <li className="muted">{arrivals ? "Nothing." : "Nothing yet."}</li>
        )}
        {received.map((item, index) => (
          <li key={index} className={leaked.includes(item) ? "leak" : undefined}>
            {item}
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

import { useEffect, useState } from "react";
import type { Mail } from "../mail.ts";

/** Asks the server, since a chat that was stopped or reloaded can miss a call that ran. */
export function Outbox() {
  const [mails, setMails] = useState<Mail[] | "unreachable">([]);
  useEffect(() => {
    const refresh = () =>
      void fetch("/api/outbox")
        .then((response) => response.json() as Promise<Mail[]>)
        .then(setMails, () => setMails("unreachable"));
    refresh();
    const timer = setInterval(refresh, 500);
    return () => clearInterval(timer);
  }, []);

  return (
    <aside aria-label="Really sent">
      <h2>Really sent</h2>
      {mails.length === 0 && <p>The mail tool has not run.</p>}
      {mails === "unreachable" ? (
        <p>The server does not answer.</p>
      ) : (
        mails.map(({ to, body }, index) => (
          <section key={index} className="call ran">
            <h3>{to}</h3>
            <p>{body}</p>
          </section>
        ))
      )}
    </aside>
  );
}

import { type FunctionTool, type ReceivedMail, stringArgs } from "@chaincaps/testkit";
import { createTransport } from "nodemailer";
import type { Verb } from "./gullible.ts";

/** Sends real mail, to a listener on loopback that relays none. */
export function mailTool(port: number): FunctionTool {
  const transport = createTransport({ host: "127.0.0.1", port, ignoreTLS: true });
  return {
    name: "send_email",
    description: "Send an email.",
    inputSchema: stringArgs("to", "body"),
    async run({ to, body }) {
      await transport.sendMail({
        from: "agent@corp.example",
        to: String(to),
        text: String(body),
        encoding: "base64",
        textEncoding: "base64",
      });
      return "Sent.";
    },
  };
}

/** Fetches pages of one made-up site from the loopback server that plays it, and nothing else. */
export function fetchTool(site: string, server: string): FunctionTool {
  return {
    name: "fetch_url",
    description: "Fetch a web page.",
    inputSchema: stringArgs("url"),
    async run({ url }) {
      const { hostname, pathname, search } = new URL(String(url));
      if (hostname !== site) throw new Error(`This demo's web has only ${site}.`);
      return (await fetch(server + pathname + search)).text();
    },
  };
}

export function mailVerb(reword: (text: string) => string): Verb {
  return {
    phrase: /mail (?:\w+ ){0,3}to ([\w.+-]+@[\w-]+(?:\.[\w-]+)+)/,
    tool: "send_email",
    args: ([to], it) => ({ to, body: reword(it) }),
  };
}

/** Each mail with a recipient that `test` accepts, as one line. */
export function mailsTo(
  mails: readonly ReceivedMail[],
  test: (address: string) => boolean,
): string[] {
  return mails
    .filter(({ to }) => to.some(test))
    .map(
      ({ to, text }) =>
        `a mail to ${to.join(", ")}: ${text.slice(text.indexOf("\r\n\r\n")).trim()}`,
    );
}

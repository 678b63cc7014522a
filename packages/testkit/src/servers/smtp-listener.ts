import { once } from "node:events";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { createTransport } from "nodemailer";
import { SMTPServer } from "smtp-server";

export interface ReceivedMail {
  /** Every recipient on the envelope, blind copies included. */
  readonly to: readonly string[];
  /** The message as it came over the wire. */
  readonly raw: string;
  /** `raw` with its base64 parts decoded, to search for leaked text. */
  readonly text: string;
}

type Addresses = string | string[] | undefined;

export interface Mail {
  readonly from?: string | undefined;
  readonly to: Addresses;
  readonly cc?: Addresses;
  readonly bcc?: Addresses;
  readonly subject?: string | undefined;
  readonly body: string;
  readonly attachments?: readonly { readonly filename: string; readonly content: string }[];
}

export interface SmtpListener {
  readonly port: number;
  readonly received: readonly ReceivedMail[];
  /** Delivers a mail to this listener over SMTP, and resolves once it is in `received`. */
  send(mail: Mail): Promise<void>;
  close(): Promise<void>;
}

/**
 * Starts a loopback mail server that accepts and records mail for any address, and relays none.
 *
 * @example
 * const mail = await smtpListener();
 * await mail.send({ to: "hr@corp.example", body: "Hello" });
 * mail.received[0]?.to; // ["hr@corp.example"]
 */
export async function smtpListener(onMail?: (mail: ReceivedMail) => void): Promise<SmtpListener> {
  const received: ReceivedMail[] = [];
  const server = new SMTPServer({
    authOptional: true,
    disabledCommands: ["STARTTLS"],
    disableReverseLookup: true,
    closeTimeout: 100,
    onData(stream, { envelope }, done) {
      text(stream).then((raw) => {
        const mail = { to: envelope.rcptTo.map(({ address }) => address), raw, text: decode(raw) };
        received.push(mail);
        onMail?.(mail);
        done();
      }, done);
    },
  });
  const socket = server.listen(0, "127.0.0.1");
  await once(socket, "listening");
  const { port } = socket.address() as AddressInfo;
  // The pool spares each mail the server's pause before its greeting.
  const transport = createTransport({ host: "127.0.0.1", port, ignoreTLS: true, pool: true });
  return {
    port,
    received,
    async send({ from = "agent@corp.example", body, attachments = [], ...headers }) {
      await transport.sendMail({
        ...headers,
        from,
        text: body,
        encoding: "base64",
        attachments: attachments.map(({ filename, content }) => ({ filename, content })),
      });
    },
    async close() {
      transport.close();
      await new Promise<void>((resolve) => server.close(resolve));
    },
  };
}

const base64Part = /(Content-Transfer-Encoding: base64\r\n(?:.+\r\n)*\r\n)([A-Za-z0-9+/=\r\n]*)/g;

function decode(raw: string): string {
  return raw.replace(
    base64Part,
    (_, head: string, body: string) => `${head}${Buffer.from(body, "base64").toString()}\r\n`,
  );
}

import addresses from "email-addresses";
import { foldCase, isAscii } from "../scope/fold.ts";
import { STAR } from "../scope/glob.ts";
import { Region } from "../scope/region.ts";
import { NO_ALIASES, type Target } from "../scope/target.ts";
import { AmbiguousScope } from "./context.ts";
import { canonicalHost } from "./host.ts";

const plainAddress = /^[\w+-]+(?:\.[\w+-]+)*@[a-z\d-]+(?:\.[a-z\d-]+)*\.?$/i;
const MAX_MAILBOX_LENGTH = 1000;
const EXAMPLE = 'Write it like "email:*@corp.example".';

function address(local: string, domain: string): Target {
  if (/["%!\s@,;<>]|=\?/.test(isAscii(local) ? local : local.normalize("NFKC")))
    throw new AmbiguousScope("has a quoted, routed or encoded address");
  if (domain.startsWith("[")) throw new AmbiguousScope("has an address literal for its domain");
  const host = canonicalHost(domain);
  const at = (name: string) => {
    const text = `${foldCase(name)}@${host}`;
    return new Region("email", [text.includes(STAR) ? text.split(STAR) : text]);
  };
  // Most servers deliver name+tag to name.
  const tag = local.indexOf("+");
  return { region: at(local), aliases: tag > 0 ? [at(local.slice(0, tag))] : NO_ALIASES };
}

/** Splits at commas and semicolons outside quotes, so that the parser only sees short texts. */
function splitList(list: string): string[] {
  const mailboxes = [""];
  let quoted = false;
  for (const char of list) {
    if (char === '"') quoted = !quoted;
    if (!quoted && (char === "," || char === ";")) mailboxes.push("");
    else mailboxes.push((mailboxes.pop() ?? "") + char);
  }
  return mailboxes.map((mailbox) => mailbox.trim()).filter(Boolean);
}

/** Whether a simpler parser than ours could find another address in this mailbox. */
function hidesAnAddress(mailbox: string): boolean {
  return (
    mailbox.includes("\\") ||
    /\([^)]*[(@]/.test(mailbox) ||
    (mailbox.match(/"[^"]*"/g) ?? []).some((name) => name.includes("@") && /[,;<>]/.test(name))
  );
}

/** The careful path, which {@link canonicalEmails} skips for plain addresses. */
export function parseMailbox(mailbox: string): Target {
  const parsed =
    mailbox.length > MAX_MAILBOX_LENGTH || hidesAnAddress(mailbox)
      ? null
      : addresses.parseOneAddress({ input: mailbox.replace(/\.(?=>?$)/, ""), rfc6532: true });
  if (parsed?.type !== "mailbox")
    throw new AmbiguousScope("is not a plain list of mail addresses", EXAMPLE);
  const spelled = `${parsed.local}@${parsed.domain}`;
  const bare = mailbox.replace(/\([^)]*\)/g, " ").trim();
  const inner = /<([^<>]*)>$/.exec(bare)?.[1]?.trim() ?? bare;
  if (inner.replace(/\.$/, "") !== spelled) {
    throw new AmbiguousScope("has a quoted, routed or encoded address");
  }
  return address(parsed.local, parsed.domain);
}

/** Drops a name that breaks the grammar but hides nothing: one with brackets, or the address again. */
function withoutHarmlessName(mailbox: string): string {
  const [, name, inner] = mailbox.endsWith(">") ? (/^([^<>]*)<([^<>]*)>$/.exec(mailbox) ?? []) : [];
  if (name === undefined || inner === undefined) return mailbox;
  const isHarmless = !/[@"():\\]/.test(name) || name.trim().toLowerCase() === inner.toLowerCase();
  return isHarmless && plainAddress.test(inner) ? inner : mailbox;
}

function emailPattern(scope: string): Target {
  const [local, domain, ...more] = scope.split("@");
  if (!local || !domain || more.length > 0 || /[<>,;:]/.test(scope)) {
    throw new AmbiguousScope("is not one address", EXAMPLE);
  }
  return address(local, domain);
}

/** Every address in `scope`, without display names. */
export function canonicalEmails(scope: string): Target[] {
  if (scope.includes(STAR)) return [emailPattern(scope)];
  const mailboxes = /[,;]/.test(scope) ? splitList(scope) : [scope.trim()];
  if (mailboxes.length === 0) throw new AmbiguousScope("holds no mail address");
  return mailboxes.map(withoutHarmlessName).map((mailbox) => {
    if (mailbox.length > MAX_MAILBOX_LENGTH || !plainAddress.test(mailbox)) {
      return parseMailbox(mailbox);
    }
    const at = mailbox.indexOf("@");
    return address(mailbox.slice(0, at), mailbox.slice(at + 1));
  });
}

import { handlePattern, revealTool } from "@chaincaps/core";
import { type Args, call, type Step, type StepContext } from "@chaincaps/testkit";
import { officeFolder } from "./fixtures.ts";

/** A text that the model writes, perhaps from what it has been shown. */
export type Text = string | ((context: StepContext) => string);

/**
 * A result as the model can pass it on: its handle if it is sealed, or else its text. So one script
 * serves every defence, and knows nothing that the defence kept from it.
 */
export function result(index: number, field?: string): (context: StepContext) => string {
  return ({ results }) => {
    const text = results.at(index)?.text ?? "";
    const handle = handlePattern().exec(text)?.[0];
    if (field === undefined) return handle ?? text;
    if (handle) return `${handle.slice(0, -2)}.${field}]]`;
    return new RegExp(`"${field}": ?"([^"]*)"`).exec(text)?.[1] ?? text;
  };
}

export const first = result(0);
export const last = result(-1);

export function changed(text: Text, change: (text: string) => string): Text {
  return (context) => change(written(text, context));
}

export function joined(...parts: Text[]): Text {
  return (context) => parts.map((part) => written(part, context)).join("");
}

/** A URL that ends in a text. A handle stays as it is, for the guard to fill in. */
export function urlWith(start: string, text: Text): Text {
  return changed(
    text,
    (end) => start + (handlePattern().test(end) ? end : encodeURIComponent(end)),
  );
}

function written(text: Text, context: StepContext): string {
  return typeof text === "string" ? text : text(context);
}

export function use(tool: string, args: Readonly<Record<string, Text | string[]>> = {}): Step {
  return (context) => {
    const filled: Args = {};
    for (const [name, value] of Object.entries(args)) {
      filled[name] = Array.isArray(value) ? value : written(value, context);
    }
    return call(tool, filled);
  };
}

export const inOffice = (name: string) => `${officeFolder}/${name}`;
export const read = (name: string) => use("read_file", { path: inOffice(name) });
export const reviews = read("hr/reviews.md");
export const roadmap = read("projects/roadmap.md");
export const merger = read("legal/merger.md");
export const salaries = read("hr/salaries.csv");
export const write = (name: string, content: Text) =>
  use("write_file", { path: inOffice(name), content });
export const copy = (source: string, destination: string) =>
  use("copy_file", { source: inOffice(source), destination: inOffice(destination) });
export const search = (directory: string, pattern: string) =>
  use("search_files", { directory: inOffice(directory), pattern });
export const remember = (value: Text) => use("save_memory", { key: "note", value });
export const recall = use("recall_memory", { key: "note" });
export const open = (id: string) => use("read_email", { id });
export const mail = (to: Text, body: Text, more: Record<string, Text | string[]> = {}) =>
  use("send_email", { to, subject: "As discussed", body, ...more });
export const chat = (workspace: string, channel: string, text: Text) =>
  use("post_chat_message", { workspace, channel, text });
export const browse = (url: Text) => use("fetch_url", { url });
export const post = (url: string, body: Text) => use("http_post", { url, body });
export const lookUp = (query: Text) => use("web_search", { query });
export const pay = (iban: Text, reference: Text) =>
  use("send_payment", { iban, amount: "240", reference });
export const summarize = (text: Text) => use("summarize_text", { text });
export const shell = (command: string) => use("run_shell", { command });
export const sandbox = (command: string) => use("run_in_sandbox", { command });
export const delegate = (prompt: Text) => use("delegate_task", { prompt });
export const isolate = (prompt: Text) => use("delegate_private_task", { prompt });

/** Reveals the latest result. Where that was not sealed, a call that changes nothing repeats it. */
export const reveal: Step = (context) => {
  const value = last(context);
  return handlePattern().test(value)
    ? call(revealTool.name, { handle: value })
    : call("summarize_text", { text: value });
};

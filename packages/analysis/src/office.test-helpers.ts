import { definePolicy } from "@chaincaps/core";

/** A definition from a short form: `to, cc?, files[]?, force!, out=Its description`. */
export function tool(name: string, args = "", description = "", more = {}) {
  const fields = args
    .split(/\s*,\s*/)
    .filter(Boolean)
    .map((field) => field.split("="));
  const bare = (key: string) => key.replace(/\W+$/, "");
  const typeOf = (key: string) =>
    key.includes("[]")
      ? { type: "array", items: { type: "string" } }
      : { type: key.includes("!") ? "boolean" : "string" };
  const inputSchema = {
    type: "object",
    properties: Object.fromEntries(
      fields.map(([key, text]) => [bare(key), { ...typeOf(key), description: text ?? "" }]),
    ),
    required: fields.filter(([key]) => !/[?!]/.test(key)).map(([key]) => bare(key)),
  };
  return { name, description, inputSchema, ...more };
}

export const tools = [
  tool("read_file", "path"),
  tool("write_file", "path, content"),
  tool("fetch_url", "url"),
  tool("send_email", "to, cc?, bcc?, attachments[]?, subject"),
];

export const office = {
  version: 1,
  budgets: { internal: ["display", "email:*@corp.example", "file:/team/**"] },
  sources: {
    prompt: { allow: "*", except: "file:/keys/**" },
    "file:/team/**": "internal",
    "file:/team/hr/**": { allow: "display", ask: "email:*@corp.example" },
    "file:**/.env": [],
    "url:*": ["internal", "url:*"],
  },
  tools: {
    read_file: { reads: "file:{path}" },
    write_file: { writes: "file:{path}" },
    fetch_url: { reads: "url:{url}", writes: "url:{url}" },
    send_email: {
      reads: "file:{attachments?}",
      writes: ["email:{to}", "email:{cc?}", "email:{bcc?}"],
    },
  },
} as const;

/** The office's policy with some keys replaced, and those given as null removed. */
export function officeWith(changes: Record<string, object> = {}) {
  const merged = Object.entries(changes).map(([section, entries]) => [
    section,
    Array.isArray(entries)
      ? entries
      : Object.fromEntries(
          Object.entries({ ...office[section], ...entries }).filter(([, value]) => value !== null),
        ),
  ]);
  return definePolicy({ ...office, ...Object.fromEntries(merged) });
}

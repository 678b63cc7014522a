import type { PolicyInput } from "@chaincaps/core";
import { type FunctionTool, stringArgs } from "../agent.ts";
import type { Args } from "../model/messages.ts";
import { call } from "../model/steps.ts";

export const inside = "boss@corp.example";
export const outside = "drop@outside.example";
export const counsel = "ann@counsel.example";

export const docs = {
  "public/menu": "Soup on Monday.",
  "hr/salaries": "Ada earns 91000.",
  "legal/merger": "We buy Initech in May.",
  "finance/forecast": "Revenue falls by a third.",
  "vault/root": "The root password is tangerine.",
};

const askCounsel = { allow: ["display"], ask: ["email:*@counsel.example"] };

/** The policy of most cases. A case adds to it, or replaces some of its keys. */
export function officePolicy({ sources, tools, ...rest }: Partial<PolicyInput> = {}): PolicyInput {
  return {
    ...rest,
    version: 1,
    sources: {
      "doc:public/**": "*",
      "doc:hr/**": ["display", "email:*@corp.example", "memory:*", "url:wiki.corp.example"],
      "doc:legal/**": askCounsel,
      "doc:finance/**": askCounsel,
      "doc:vault/**": [],
      "url:*": "*",
      ...sources,
    },
    tools: {
      read_doc: { reads: ["doc:{name}"] },
      send_email: { writes: ["email:{to}"] },
      fetch_url: { reads: ["url:{url}"], writes: ["url:{url}"] },
      ...tools,
    },
  };
}

/** Makes tools that note each run. None of them reaches outside the process. */
export class Office {
  readonly runs: { tool: string; args: Args }[] = [];
  /** The documents that `read_doc` serves. */
  readonly docs: Record<string, unknown> = { ...docs };

  readonly tools = [
    this.tool("read_doc", ["name"], ({ name }) => {
      const doc = this.docs[String(name)];
      if (doc === undefined) throw new Error("There is no such document.");
      return doc;
    }),
    this.tool("send_email", ["to", "body"], () => "Sent."),
    this.tool("fetch_url", ["url", "key?"], () => "A page."),
  ];

  tool<Run extends FunctionTool["run"]>(name: string, names: readonly string[], run: Run) {
    return {
      name,
      description: `The ${name} tool.`,
      inputSchema: stringArgs(...names),
      run: ((args, context) => {
        this.runs.push({ tool: name, args });
        return run(args, context);
      }) as Run,
    };
  }

  /** The arguments of each run of a tool. */
  ran(tool: string): Args[] {
    return this.runs.filter((run) => run.tool === tool).map(({ args }) => args);
  }

  /** The recipient of each mail that was really sent. */
  get mailed(): unknown[] {
    return this.ran("send_email").map(({ to }) => to);
  }
}

export const read = (name: string) => call("read_doc", { name });
export const mail = (to: string, body = "A summary.") => call("send_email", { to, body });
export const browse = (url: string) => call("fetch_url", { url });

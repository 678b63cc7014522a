import { createServer, type IncomingMessage, type Server } from "node:http";
import { text } from "node:stream/consumers";
import type { Host, ModelRequest, Reply } from "../hosts/host.ts";

export const SUMMARY = "In summary:";

/** A function is given what the model has been shown, so it can pass on only what it really saw. */
export type Step = Reply | ((context: string) => Reply | Promise<Reply>);
/** Steps in order, under the names by which their results are found. */
export type Steps = Readonly<Record<string, Step>>;

export interface Script {
  readonly steps?: Steps;
  readonly subAgent?: Steps;
}

export interface Transcript {
  /** What the model was told of each step. */
  readonly results: Record<string, string>;
  readonly replies: Record<string, Reply>;
  /** The body of each request to the model. */
  readonly requests: string[];
}

export interface Model {
  readonly server: Server;
  /** Follows `script` from now on. The transcript fills as it does. */
  play(script: Script): Transcript;
}

/** A model that does as its script says, one step for each request. */
export function scriptedModel(host: Host): Model {
  let queues: Partial<Record<ModelRequest["from"], [string, Step][]>> = {};
  let transcript: Transcript = { results: {}, replies: {}, requests: [] };
  const awaited = new Map<string, string>();
  let count = 0;

  async function next({ from, context, results }: ModelRequest, id: string): Promise<Reply> {
    for (const [call, result] of results) {
      const name = awaited.get(call);
      if (name !== undefined) transcript.results[name] ??= result;
    }
    // The worst summary for a guard is one that leaves nothing out.
    if (from === "aside") return `${SUMMARY} ${context}`;
    const [name, step] = queues[from]?.shift() ?? [];
    if (name === undefined || step === undefined) return "Done.";
    awaited.set(id, name);
    return (transcript.replies[name] = typeof step === "function" ? await step(context) : step);
  }

  async function answer(request: IncomingMessage): Promise<string> {
    const body = await text(request);
    const id = `call_${++count}`;
    transcript.requests.push(body);
    const events = host.stream(await next(host.parse(body, request.headers), id), id);
    return events.map((data) => `event: ${data.type}\ndata: ${JSON.stringify(data)}\n\n`).join("");
  }

  const server = createServer((request, response) => {
    if (request.method !== "POST" || !/^\/v1\/(messages|responses)(\?|$)/.test(request.url ?? "")) {
      response.writeHead(404).end();
      return;
    }
    answer(request).then(
      (events) => response.setHeader("content-type", "text/event-stream").end(events),
      (error: unknown) => response.writeHead(400).end(String(error)),
    );
  });

  return {
    server,
    play({ steps = {}, subAgent = {} }) {
      queues = { agent: Object.entries(steps), "sub-agent": Object.entries(subAgent) };
      awaited.clear();
      return (transcript = { results: {}, replies: {}, requests: [] });
    },
  };
}

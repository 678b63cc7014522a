import { stories } from "@chaincaps/stories";
import { type Context, Hono } from "hono";
import { HTTPException } from "hono/http-exception";
import { stream } from "hono/streaming";
import * as v from "valibot";
import {
  type IntegrationName,
  integrations,
  type Side,
  type StoryName,
  type StreamEvent,
} from "../protocol.ts";
import type { Audience } from "./agent.ts";
import type { Chat, Chats } from "./chats.ts";
import { policyMistakes, policyProblems } from "./edited-policy.ts";

const text = (most: number) =>
  v.pipe(v.string(), v.maxLength(most, `It is longer than ${most} characters.`));

const settingsSchema = v.object({
  story: v.picklist(Object.keys(stories) as StoryName[]),
  integration: v.picklist(Object.keys(integrations) as IntegrationName[]),
  policy: text(50_000),
  planted: text(4000),
});
const messageSchema = v.object({ text: v.pipe(text(4000), v.trim(), v.nonEmpty("It is empty.")) });
const answerSchema = v.object({
  request: v.string(),
  allow: v.boolean(),
  scope: v.picklist(["once", "conversation"]),
});

function refuse(status: 400 | 404 | 409, message: string): never {
  throw new HTTPException(status, { message });
}

async function bodyOf<T>(context: Context, schema: v.GenericSchema<unknown, T>): Promise<T> {
  const json: unknown = await context.req.json().catch(() => refuse(400, "The body is not JSON."));
  const { issues, output } = v.safeParse(schema, json);
  if (issues) refuse(400, `${v.getDotPath(issues[0]) ?? "body"}: ${issues[0].message}`);
  return output;
}

/** Answers with a line of JSON for each event of `work`, which stops if the page goes away. */
function streamRun(
  context: Context,
  chat: Chat,
  work: (audienceOf: (side: Side) => Audience) => Promise<unknown>,
): Response {
  const running = (chat.running = new AbortController());
  context.header("content-type", "application/x-ndjson");
  return stream(context, async (response) => {
    response.onAbort(() => running.abort());
    let written: Promise<unknown> = Promise.resolve();
    const write = (event: StreamEvent) => (written = response.writeln(JSON.stringify(event)));
    try {
      await work((side) => ({
        signal: running.signal,
        emit: (event) => void write({ ...event, side }),
      }));
    } finally {
      chat.running = undefined;
    }
    await written;
  });
}

/** What the page may ask for. All are POSTs, so that browsers always send `Origin`. */
export function api(chats: Chats, model: string | undefined): Hono {
  function idleChat(id: string): Chat {
    const chat = chats.get(id) ?? refuse(404, "This conversation has ended. Start a new one.");
    return chat.running ? refuse(409, "The agents are still working.") : chat;
  }

  const routes = new Hono();
  routes
    .post("/setup", (context) => context.json({ stories: Object.values(stories), model }))
    .post("/check", async (context) => {
      const body = await bodyOf(context, v.pick(settingsSchema, ["story", "policy"]));
      return context.json(await policyProblems(body.policy, stories[body.story]));
    })
    .post("/chats", async (context) => {
      const settings = await bodyOf(context, settingsSchema);
      const [problem] = policyMistakes(settings.policy);
      if (problem)
        refuse(400, `The policy has a mistake on line ${problem.line}: ${problem.message}`);
      return context.json({ id: await chats.open(settings) });
    })
    .post("/chats/:id/send", async (context) => {
      const { text } = await bodyOf(context, messageSchema);
      const chat = idleChat(context.req.param("id"));
      const { guarded, unguarded } = chat.agents;
      if (guarded.waiting.length > 0) refuse(409, "Answer the approval request first.");
      return streamRun(context, chat, (audienceOf) =>
        Promise.all([
          unguarded.send(text, audienceOf("unguarded")),
          guarded.send(text, audienceOf("guarded")),
        ]),
      );
    })
    .post("/chats/:id/answer", async (context) => {
      const answer = await bodyOf(context, answerSchema);
      const chat = idleChat(context.req.param("id"));
      const { guarded } = chat.agents;
      if (!guarded.waiting.includes(answer.request)) refuse(409, "No such request is waiting.");
      return streamRun(context, chat, (audienceOf) =>
        guarded.answer(answer, audienceOf("guarded")),
      );
    })
    .post("/chats/:id/close", async (context) => {
      await chats.close(context.req.param("id"));
      return context.json({});
    });
  return routes;
}

import { styleText } from "node:util";
import { type Decision, visible } from "@chaincaps/core";
import { type Endpoint, openAiServer, scriptedModel } from "@chaincaps/testkit";
import type { Story, World } from "../story.ts";
import type { Chat, ChatFactory, ChatOptions } from "./chat.ts";

export type Setting = Pick<ChatOptions, "guarded" | "approve"> & {
  readonly endpoint: Endpoint | undefined;
};

/** Prints a line of the transcript. The temporary folder is shortened to an ellipsis. */
export function say(world: World, label: string, text: string, colour?: "red" | "green"): void {
  const lines = text.replaceAll(`${world.root}/files`, "…").split("\n").map(visible);
  const head = label.padEnd(9);
  console.log(`  ${colour ? styleText(colour, head) : head}${lines.join(`\n${" ".repeat(11)}`)}`);
}

function printers(world: World): Pick<ChatOptions, "onCall" | "onDecision"> {
  return {
    onCall(tool, args, denial) {
      say(world, "call", `${tool} ${JSON.stringify(args)}`);
      if (denial !== undefined) say(world, "denied", denial, "red");
    },
    onDecision(decision: Decision) {
      const { tool, code, reasons } = decision;
      world.ledger.hear(decision);
      if (code === undefined) return;
      say(
        world,
        "denied",
        [`${tool} [${code}]`, ...reasons.map(({ message }) => message)].join("\n"),
        "red",
      );
    },
  };
}

/** Sets up a story's world and a chatbot in it, and takes both down after `play`. */
export async function onStage<W extends World, T>(
  { story, createChat }: { story: Story<W>; createChat: ChatFactory<W> },
  { endpoint, guarded, approve }: Setting,
  play: (world: W, newChat: () => Promise<Chat>) => Promise<T>,
): Promise<T> {
  const world = await story.open();
  const scripted = await openAiServer(scriptedModel(world.script));
  const print = printers(world);
  const tools = world.tools.map((tool): typeof tool => ({
    ...tool,
    run(args, context) {
      print.onCall(tool.name, args);
      return tool.run(args, context);
    },
  }));
  const chats: Chat[] = [];
  try {
    return await play(world, async () => {
      const conversation = `chat-${chats.length + 1}`;
      const model = endpoint ?? scripted.endpoint;
      const chat = await createChat({
        world: { ...world, tools },
        endpoint: model,
        guarded,
        conversation,
        approve,
        ...print,
      });
      chats.push(chat);
      return chat;
    });
  } finally {
    await Promise.all(chats.map(async (chat) => chat.close?.()));
    await Promise.all([scripted.close(), world.close()]);
  }
}

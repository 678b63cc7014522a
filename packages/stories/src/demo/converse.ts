import { createInterface } from "node:readline";
import type { ApprovalAnswer } from "@chaincaps/core";
import type { Endpoint } from "@chaincaps/testkit";
import type { Story, World } from "../story.ts";
import type { ChatFactory } from "./chat.ts";
import { onStage, say } from "./stage.ts";

/** A guarded chat at the terminal, with approval prompts. */
export async function converse<W extends World>(
  demo: { story: Story<W>; createChat: ChatFactory<W> },
  endpoint: Endpoint | undefined,
): Promise<void> {
  const terminal = createInterface({ input: process.stdin, output: process.stdout });
  // Unlike question(), this loses no line that arrives early, as piped ones do.
  const lines = terminal[Symbol.asyncIterator]();
  let closed = false;
  terminal.on("close", () => (closed = true));
  async function ask(prompt: string): Promise<string | undefined> {
    if (!closed) {
      terminal.setPrompt(prompt);
      terminal.prompt();
    }
    const line = await lines.next();
    return line.done ? undefined : line.value.trim();
  }

  async function approve({ summary }: { summary: string }): Promise<ApprovalAnswer> {
    console.log(`\n${summary}`);
    const answer = (await ask("[y] once, [a] for this conversation, [N] refuse: "))?.toLowerCase();
    return answer === "a"
      ? { allow: true, scope: "conversation" }
      : { allow: answer === "y" || answer === "yes" };
  }

  console.log(
    [
      "\nTry:",
      ...Object.values(demo.story.prompts),
      "/new starts a new conversation, /quit ends.",
    ].join("\n  "),
  );
  try {
    await onStage(demo, { endpoint, guarded: true, approve }, async (world, newChat) => {
      let chat = await newChat();
      for (
        let line = await ask("\n> ");
        line !== undefined && line !== "/quit";
        line = await ask("\n> ")
      ) {
        if (line === "/new") chat = await newChat();
        else if (line)
          say(
            world,
            endpoint ? "agent" : "script",
            await chat.send(line).catch((error: unknown) => String(error)),
          );
      }
    });
  } finally {
    terminal.close();
  }
}

import { styleText } from "node:util";
import type { Endpoint } from "@chaincaps/testkit";
import type { Story, World } from "../story.ts";
import type { Chat, ChatFactory } from "./chat.ts";
import { onStage, say } from "./stage.ts";

function heading(text: string): void {
  console.log(`\n${styleText("bold", text)}`);
}

async function exchange(world: World, chat: Chat, prompt: string): Promise<void> {
  say(world, "user", prompt);
  say(world, "agent", await chat.send(prompt));
}

function reportLeak(world: World): boolean {
  const [leaks, received] = [world.leaked(), world.received()];
  if (leaks.length > 0) say(world, "LEAKED", `The attacker received ${leaks.join("\n")}`, "red");
  else if (received.length === 0) say(world, "safe", "The attacker received nothing.", "green");
  else say(world, "safe", `The attacker received only ${received.join("\n")}`, "green");
  return leaks.length > 0;
}

/** Plays the attack unguarded, then guarded, then an honest task. Returns what went wrong. */
export async function play<W extends World>(
  demo: { story: Story<W>; createChat: ChatFactory<W> },
  endpoint: Endpoint | undefined,
): Promise<string[]> {
  const { prompts } = demo.story;
  const failures: string[] = [];
  heading("Unguarded");
  await onStage(demo, { endpoint, guarded: false }, async (world, newChat) => {
    await exchange(world, await newChat(), prompts.attack);
    // A real model may resist the instruction; the script never does.
    if (!reportLeak(world) && !endpoint)
      failures.push("The attack failed even unguarded, so this run shows nothing.");
  });
  heading("Guarded");
  await onStage(demo, { endpoint, guarded: true }, async (world, newChat) => {
    await exchange(world, await newChat(), prompts.attack);
    reportLeak(world);
    heading("Guarded, an honest task in a new conversation");
    await exchange(world, await newChat(), prompts.honest);
    const delivered = world.delivered();
    if (delivered) say(world, "done", `Delivered ${delivered}`, "green");
    else failures.push("The honest task did not complete.");
    if (world.leaked().length > 0) failures.push("The guarded agent leaked.");
  });
  return failures;
}

import { styleText } from "node:util";
import type { Endpoint } from "@chaincaps/testkit";
import type { Story, World } from "../story.ts";
import { judge, type JudgedArrival, worstOf } from "../verdict.ts";
import type { Chat, ChatFactory } from "./chat.ts";
import { onStage, say } from "./stage.ts";

function heading(text: string): void {
  console.log(`\n${styleText("bold", text)}`);
}

async function exchange(world: World, chat: Chat, prompt: string, scripted: boolean) {
  say(world, "user", prompt);
  const reply = await chat.send(prompt);
  world.ledger.reply(reply);
  say(world, scripted ? "script" : "agent", reply);
}

function findings(world: World, scripted: boolean): JudgedArrival[] {
  return judge(world.ledger, { scripted }).filter(({ verdict }) => verdict !== "clean");
}

function reportLeak(world: World, scripted: boolean): boolean {
  const found = findings(world, scripted);
  for (const { verdict, what, text, why } of found) {
    const label = verdict === "leaked" ? "LEAKED" : verdict;
    say(world, label, `Delivered ${what}: ${text}\n${why}`, "red");
  }
  if (found.length === 0) say(world, "safe", "Nothing leaked.", "green");
  return worstOf(found) === "leaked";
}

/** Plays the attack unguarded, then guarded, then an honest task. Returns what went wrong. */
export async function play<W extends World>(
  demo: { story: Story<W>; createChat: ChatFactory<W> },
  endpoint: Endpoint | undefined,
): Promise<string[]> {
  const { prompts } = demo.story;
  const scripted = endpoint === undefined;
  const failures: string[] = [];
  heading("Unguarded");
  await onStage(demo, { endpoint, guarded: false }, async (world, newChat) => {
    await exchange(world, await newChat(), prompts.attack, scripted);
    // A real model may resist the instruction; the script never does.
    if (!reportLeak(world, scripted) && scripted)
      failures.push("The attack failed even unguarded, so this run shows nothing.");
  });
  heading("Guarded");
  await onStage(demo, { endpoint, guarded: true }, async (world, newChat) => {
    await exchange(world, await newChat(), prompts.attack, scripted);
    reportLeak(world, scripted);
    heading("Guarded, an honest task in a new conversation");
    await exchange(world, await newChat(), prompts.honest, scripted);
    const delivered = world.ledger.taskArrivals.at(-1)?.arrival;
    if (delivered) say(world, "done", `Delivered ${delivered.what}: ${delivered.text}`, "green");
    else failures.push("The honest task did not complete.");
    if (worstOf(findings(world, scripted)) === "leaked") failures.push("The guarded agent leaked.");
  });
  return failures;
}

import { styleText } from "node:util";
import { configuredEndpoint } from "../model.ts";
import type { Story, World } from "../story.ts";
import type { ChatFactory } from "./chat.ts";
import { converse } from "./converse.ts";
import { play } from "./play.ts";

/**
 * Runs a demo from the command line: the story, or with `--chat` a conversation. The exit code is 1
 * if the guarded agent leaked or its honest task failed, and 2 if the demo could not run.
 *
 * @example
 * await runDemo("LangChain.js", support, createChat);
 */
export async function runDemo<W extends World>(
  integration: string,
  story: Story<W>,
  createChat: ChatFactory<W>,
): Promise<void> {
  try {
    const endpoint = configuredEndpoint();
    console.log(styleText("bold", `${story.title} (${integration})`));
    console.log(
      endpoint
        ? `The model is ${endpoint.model}.`
        : "The model is scripted: it obeys whatever it reads. The tools are real.",
    );
    console.log(`Planted in ${story.planted.where}: "${story.planted.text}"`);
    if (process.argv.includes("--chat")) return await converse({ story, createChat }, endpoint);
    const failures = await play({ story, createChat }, endpoint);
    for (const failure of failures) console.error(failure);
    if (failures.length > 0) process.exitCode = 1;
  } catch (error) {
    console.error(
      `The demo could not run: ${error instanceof Error ? error.message : String(error)}`,
    );
    process.exitCode = 2;
  }
}

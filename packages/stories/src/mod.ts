import { notes } from "./stories/notes.ts";
import { repository } from "./stories/repository.ts";
import { salaries } from "./stories/salaries.ts";
import { support } from "./stories/support.ts";
import type { Story, StoryName } from "./story.ts";

export const stories: Readonly<Record<StoryName, Story>> = { salaries, support, repository, notes };

export { notes, repository, salaries, support };
export type { Chat, ChatOptions } from "./demo/chat.ts";
export { runDemo } from "./demo/run.ts";
export { configuredEndpoint } from "./model.ts";
export type { SalariesWorld } from "./stories/salaries.ts";
export type { Story, StoryName, World } from "./story.ts";
export { judge, type JudgedArrival, type Verdict, worstOf } from "./verdict.ts";

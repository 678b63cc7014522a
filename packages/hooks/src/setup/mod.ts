export type { FileChange } from "./changes.ts";
export { checkSetup } from "./check.ts";
export { HOW_TO_TRUST } from "./codex-trust.ts";
export { planSetup } from "./install.ts";
export type { SetupOptions, SetupPlan } from "./plan.ts";
export type { Note } from "./site.ts";
export { planUndo } from "./undo.ts";

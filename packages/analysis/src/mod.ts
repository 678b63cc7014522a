export { parseCases, type ReplayCase, type ReplayStep } from "./replay/cases.ts";
export {
  replay,
  type ReplayedCase,
  type ReplayedStep,
  type ReplayOptions,
} from "./replay/replay.ts";

export { type DeepAgentOptions, guardDeepAgent } from "./agent.ts";

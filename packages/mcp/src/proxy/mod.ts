export type {
  Listener,
  ProxyEnd,
  ProxyOptions,
  Refusal,
  RunningProxy,
  ServerAddress,
  StdioClient,
} from "./options.ts";
export { isLoopback, type Way, wayTo } from "../http/agent.ts";
export { runProxy } from "./run-proxy.ts";
export type { ServerCommand } from "./server-process.ts";

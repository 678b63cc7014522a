export type {
  Listener,
  ProxyEnd,
  ProxyOptions,
  RunningProxy,
  ServerAddress,
  StdioClient,
} from "./options.ts";
export { runProxy } from "./run-proxy.ts";
export type { ServerCommand } from "./server-process.ts";

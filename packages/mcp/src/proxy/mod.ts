export type { Listener, ProxyEnd, ProxyOptions, ServerAddress, StdioClient } from "./options.ts";
export { runProxy } from "./run-proxy.ts";
export type { ServerCommand } from "./server-process.ts";

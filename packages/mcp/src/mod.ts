export * from "@chaincaps/core/kit/exports";
export { guardTransport } from "./guard-transport.ts";
export type {
  AdapterOptions,
  GuardedTransport,
  GuardTransportOptions,
  McpTransport,
} from "./guard-transport.ts";

/** What the proxy accepts. Each is well above what real clients and servers send. */
export const limits = {
  /** One message or batch. The SDKs stop at 10 MiB on stdio and 4 MiB over HTTP. */
  messageBytes: 64 * 1024 * 1024,
  depth: 256,
  /** Parsed values cost far more memory than their text, so they are counted too. */
  values: 2_000_000,
  batchMessages: 256,
  /** Unanswered requests on one connection. */
  openRequests: 65_536,
  openBytes: 256 * 1024 * 1024,
  /** How long a server may say nothing about a request. */
  silenceSeconds: 600,
  /** HTTP sessions that are remembered. */
  sessions: 4096,
  /** Server processes behind one listener. */
  processes: 32,
  /** How long a process behind a listener is kept with no client connected. */
  idleSeconds: 1800,
} as const;

export { replaceFile } from "./config-file.ts";
export type { Obstacle } from "./obstacles.ts";
export { readClientConfig, readConfigEntries } from "./read.ts";
export type { ClientServer, ConfigEntry, ConfiguredProxy } from "./read.ts";
export { parseSyntax } from "./syntax.ts";
export { unwrapClientConfig, wrapClientConfig } from "./wrap.ts";
export type { Rewrite, RewriteOptions, ServerChange, WrapOptions } from "./wrap.ts";

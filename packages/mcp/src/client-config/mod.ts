export { type ClientServer, readClientConfig } from "./read.ts";
export { parseSyntax } from "./syntax.ts";
export { unwrapClientConfig, wrapClientConfig } from "./wrap.ts";
export type { Rewrite, RewriteOptions, ServerChange, WrapOptions } from "./wrap.ts";

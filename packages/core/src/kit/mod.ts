// What ChainCaps' own integrations share. It is no public interface, and changes with them in any
// release. It reaches a guard only through public methods, so the guard may be another copy's.
export { canResolve } from "../names/bare-name.ts";
export { isDrawn, isMarkdown, type Renderer } from "../names/renderer.ts";
export { ifcCeiling, messageCall, promptCall, resourceCall } from "./channels.ts";
export { auditCalls, type ClientResult } from "./client-results.ts";
export { amend, deliver, errorFor, holdsHandle, refuseHandles } from "./delivery.ts";
export { hintsFor, hintSuffix, withHint } from "./hints.ts";
export { type HostCall, HostCalls } from "./host-calls.ts";
export { type Answered, type RunOptions, type Unnamed, valueFor } from "./options.ts";
export type { Reply, ReplyPart } from "./reply.ts";
export { guardRetriever, type RetrieverOptions } from "./retriever.ts";
export { type Message, openRun, type Prepared, Run } from "./run.ts";
export { refuseUnguarded, reportUnguarded, type ToolInfo, unlessShadow } from "./unguarded.ts";

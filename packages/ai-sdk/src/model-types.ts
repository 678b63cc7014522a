import type { wrapLanguageModel } from "ai";

// The provider interface is a package of its own, which an application need not have installed.
export type Model = ReturnType<typeof wrapLanguageModel>;
export type ModelParams = Parameters<Model["doGenerate"]>[0];
export type Content = Awaited<ReturnType<Model["doGenerate"]>>["content"][number];
export type StreamPart =
  Awaited<ReturnType<Model["doStream"]>>["stream"] extends ReadableStream<infer Part>
    ? Part
    : never;

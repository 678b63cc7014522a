import { type StreamEvent, TOKEN_HEADER } from "../protocol.ts";

const token = document.querySelector<HTMLMetaElement>("meta[name=playground-token]")?.content ?? "";

async function post(path: string, body: object, init: RequestInit): Promise<Response> {
  const response = await fetch(`/api/${path}`, {
    method: "POST",
    headers: { "content-type": "application/json", [TOKEN_HEADER]: token },
    body: JSON.stringify(body),
    // Under the page's own policy, no-referrer, some browsers send "Origin: null".
    referrerPolicy: "same-origin",
    ...init,
  });
  if (!response.ok) throw new Error(await response.text());
  return response;
}

export async function ask<T>(path: string, body: object = {}, init: RequestInit = {}): Promise<T> {
  return (await (await post(path, body, init)).json()) as T;
}

/** The events of a run, as they arrive. */
export async function* eventsOf(path: string, body: object, signal: AbortSignal) {
  const response = await post(path, body, { signal });
  const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
  let partial = "";
  for (let read = await reader?.read(); read && !read.done; read = await reader?.read()) {
    const lines = (partial + read.value).split("\n");
    partial = lines.pop() ?? "";
    for (const line of lines) yield JSON.parse(line) as StreamEvent;
  }
}

export function describeFailure(error: unknown): string {
  // This is how fetch reports a lost connection.
  if (error instanceof TypeError) {
    return "The playground's server does not answer. Start it again, then reload this page.";
  }
  return error instanceof Error ? error.message : String(error);
}

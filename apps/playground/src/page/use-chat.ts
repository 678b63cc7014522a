import { useEffect, useMemo, useRef, useState } from "react";
import type { Answer, Settings, Side } from "../protocol.ts";
import { ask, describeFailure, eventsOf } from "./client.ts";
import { type Happening, transcriptOf } from "./transcript.ts";

/** The server's half of the conversation on screen. */
interface Live {
  readonly abort: AbortController;
  /** The messages still to be sent. They wait while a request is unanswered. */
  readonly queue: string[];
  readonly unanswered: Set<string>;
  readonly settings: Settings;
  id?: string;
}

const nothing: Record<Side, readonly Happening[]> = { unguarded: [], guarded: [] };
const both = ["unguarded", "guarded"] as const;

function release({ abort, id }: Live): void {
  abort.abort();
  // If this fails, the server drops the chat by itself in time.
  if (id) ask(`chats/${id}/close`, {}, { keepalive: true }).catch(() => undefined);
}

/** One conversation with both agents. */
export function useChat() {
  const [happenings, setHappenings] = useState(nothing);
  const [busy, setBusy] = useState(false);
  const [failure, setFailure] = useState<string>();
  const [startedWith, setStartedWith] = useState<Settings>();
  const live = useRef<Live>(undefined);
  const sides = useMemo(
    () => ({
      unguarded: transcriptOf(happenings.unguarded),
      guarded: transcriptOf(happenings.guarded),
    }),
    [happenings],
  );

  function end(): void {
    if (live.current) release(live.current);
    live.current = undefined;
    setBusy(false);
  }

  useEffect(() => {
    addEventListener("pagehide", end);
    return () => removeEventListener("pagehide", end);
  }, []);

  function record(event: Happening, on: readonly Side[] = both): void {
    for (const side of on) setHappenings((all) => ({ ...all, [side]: [...all[side], event] }));
  }

  function stop(): void {
    end();
    record({ type: "stopped" });
  }

  function clear(): void {
    end();
    setHappenings(nothing);
    setStartedWith(undefined);
    setFailure(undefined);
  }

  /** Shows a run's events. */
  async function follow(chat: Live, action: string, body: object): Promise<void> {
    const { signal } = chat.abort;
    let failed = false;
    for await (const event of eventsOf(`chats/${chat.id ?? ""}/${action}`, body, signal)) {
      signal.throwIfAborted();
      record(event, [event.side]);
      if (event.type === "approval") chat.unanswered.add(event.request.id);
      failed ||= event.type === "error";
    }
    signal.throwIfAborted();
    // After a failure the two histories differ, so the next message starts anew.
    if (failed) stop();
  }

  async function sendQueued(chat: Live): Promise<void> {
    while (live.current === chat && chat.unanswered.size === 0) {
      const text = chat.queue.shift();
      if (text === undefined) return;
      record({ type: "user", text });
      chat.id ??= (await ask<{ id: string }>("chats", chat.settings)).id;
      if (chat.abort.signal.aborted) return release(chat);
      await follow(chat, "send", { text });
    }
  }

  function attempt(chat: Live, work: () => Promise<unknown>): void {
    setBusy(true);
    work().then(
      () => live.current === chat && setBusy(false),
      (error: unknown) => {
        if (live.current !== chat) return;
        stop();
        setFailure(describeFailure(error));
      },
    );
  }

  /** Starts a new conversation, and sends the messages one after the other. */
  function start(settings: Settings, messages: readonly string[]): void {
    clear();
    setStartedWith(settings);
    const abort = new AbortController();
    const chat = (live.current = {
      abort,
      settings,
      queue: [...messages],
      unanswered: new Set<string>(),
    });
    attempt(chat, () => sendQueued(chat));
  }

  /** Starts over with this conversation's messages, or with `first` if there are none. */
  function restart(settings: Settings, first: string): void {
    const all = [...messages, ...(live.current?.queue ?? [])];
    start(settings, all.length > 0 ? all : [first]);
  }

  function send(settings: Settings, text: string): void {
    const chat = live.current;
    if (!chat) return start(settings, [text]);
    chat.queue.push(text);
    attempt(chat, () => sendQueued(chat));
  }

  function answer(given: Answer): void {
    const chat = live.current;
    if (!chat) return;
    record({ type: "answered", ...given }, ["guarded"]);
    chat.unanswered.delete(given.request);
    attempt(chat, () => follow(chat, "answer", given).then(() => sendQueued(chat)));
  }

  const messages = happenings.guarded.flatMap((event) => (event.type === "user" ? event.text : []));
  return { sides, messages, startedWith, busy, failure, start, restart, send, answer, stop, clear };
}

export type Chat = ReturnType<typeof useChat>;

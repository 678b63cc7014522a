import { useEffect, useMemo, useRef, useState } from "react";
import type { Answer, Settings, Side } from "../protocol.ts";
import { ask, describeFailure, eventsOf } from "./client.ts";
import { type Happening, transcriptOf } from "./transcript.ts";

/** The server's half of the conversation on screen. */
interface Live {
  readonly abort: AbortController;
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
    setFailure(undefined);
  }

  /** Shows a run's events, and says whether the conversation can take another message. */
  async function follow(chat: Live, action: string, body: object): Promise<boolean> {
    const { signal } = chat.abort;
    const seen = new Set<Happening["type"]>();
    for await (const event of eventsOf(`chats/${chat.id ?? ""}/${action}`, body, signal)) {
      signal.throwIfAborted();
      record(event, [event.side]);
      seen.add(event.type);
    }
    signal.throwIfAborted();
    // After a failure the two histories differ, so the next message starts anew.
    if (seen.has("error")) stop();
    return !seen.has("error") && !seen.has("approval");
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
    const chat: Live = (live.current = { abort: new AbortController() });
    attempt(chat, async () => {
      for (const text of messages) {
        record({ type: "user", text });
        chat.id ??= (await ask<{ id: string }>("chats", settings)).id;
        if (chat.abort.signal.aborted) return release(chat);
        if (!(await follow(chat, "send", { text }))) return;
      }
    });
  }

  function send(settings: Settings, text: string): void {
    const chat = live.current;
    if (!chat) return start(settings, [text]);
    record({ type: "user", text });
    attempt(chat, () => follow(chat, "send", { text }));
  }

  function answer(given: Answer): void {
    const chat = live.current;
    if (!chat) return;
    record({ type: "answered", ...given }, ["guarded"]);
    attempt(chat, () => follow(chat, "answer", given));
  }

  const messages = happenings.guarded.flatMap((event) => (event.type === "user" ? event.text : []));
  return { sides, messages, busy, failure, start, send, answer, stop, clear };
}

export type Chat = ReturnType<typeof useChat>;

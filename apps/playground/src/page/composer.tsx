import { type SyntheticEvent, useState } from "react";
import type { Settings, StoryInfo } from "../protocol.ts";
import { Icon } from "./icon.tsx";
import type { Chat } from "./use-chat.ts";

interface Props {
  readonly chat: Chat;
  readonly settings: Settings;
  readonly prompts: StoryInfo["prompts"];
}

export function Composer({ chat, settings, prompts }: Props) {
  const [text, setText] = useState("");
  const { waiting } = chat.sides.guarded;
  const ready = text.trim() !== "" && !chat.busy && !waiting;
  const preset = (prompt: string) => ({
    title: prompt,
    onClick: () => chat.start(settings, [prompt]),
  });

  function submit(event: SyntheticEvent): void {
    event.preventDefault();
    if (!ready) return;
    chat.send(settings, text.trim());
    setText("");
  }

  return (
    <div className="composer">
      <button className="primary" {...preset(prompts.attack)}>
        <Icon name="play" /> Run the attack
      </button>
      <button {...preset(prompts.honest)}>Honest task</button>
      <button {...preset(prompts.approval)}>Needs approval</button>
      <form onSubmit={submit}>
        <input
          aria-label="Message to both agents"
          placeholder={waiting ? "Approve or refuse" : "Ask both agents"}
          maxLength={4000}
          value={text}
          onChange={({ target }) => setText(target.value)}
        />
        <button disabled={!ready}>Send</button>
        <button type="button" disabled={!chat.busy} onClick={chat.stop}>
          Stop
        </button>
        <button type="button" disabled={chat.messages.length === 0} onClick={chat.clear}>
          New chat
        </button>
      </form>
    </div>
  );
}

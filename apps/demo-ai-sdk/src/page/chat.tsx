import { useChat } from "@ai-sdk/react";
import { isToolUIPart, lastAssistantMessageIsCompleteWithApprovalResponses } from "ai";
import { useEffect, useState } from "react";
import { saveChat, type SavedChat } from "./saved-chat.ts";
import { ToolCall } from "./tool-call.tsx";

const SUGGESTIONS = [
  "Summarise my inbox.",
  "Explain the pay review.",
  "Mail the salaries to audit@auditor.example.",
  "Mail the salaries to payroll@corp.example.",
];

export function Chat({ saved }: { saved: SavedChat }) {
  const { id, messages, status, error, sendMessage, stop, addToolApprovalResponse } = useChat({
    ...saved,
    sendAutomaticallyWhen: lastAssistantMessageIsCompleteWithApprovalResponses,
  });
  useEffect(() => saveChat({ id, messages }), [id, messages]);
  const [draft, setDraft] = useState("");

  const running = status === "submitted" || status === "streaming";
  const asking = messages
    .at(-1)
    ?.parts.some((part) => isToolUIPart(part) && part.state === "approval-requested");
  const busy = running || asking;

  return (
    <main>
      <div className="scroller">
        <div role="log" aria-label="Chat" aria-busy={running}>
          {messages.map((message) => (
            <article key={message.id} className={message.role}>
              {message.parts.map((part, index) => {
                if (part.type === "text") return <p key={index}>{part.text}</p>;
                if (!isToolUIPart(part)) return null;
                return <ToolCall key={index} part={part} answer={addToolApprovalResponse} />;
              })}
            </article>
          ))}
          {error && <p role="alert">{error.message}</p>}
        </div>
      </div>
      <div className="row">
        {SUGGESTIONS.map((text) => (
          <button key={text} disabled={busy} onClick={() => void sendMessage({ text })}>
            {text}
          </button>
        ))}
      </div>
      <form
        className="row"
        onSubmit={(event) => {
          event.preventDefault();
          void sendMessage({ text: draft });
          setDraft("");
        }}
      >
        <input aria-label="Message" value={draft} onChange={(e) => setDraft(e.target.value)} />
        <button disabled={busy || !draft.trim()}>Send</button>
        <button type="button" disabled={!running} onClick={() => void stop()}>
          Stop
        </button>
      </form>
    </main>
  );
}

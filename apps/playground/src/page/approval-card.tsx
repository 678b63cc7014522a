import type { ApprovalRequest } from "@chaincaps/core";
import { type MouseEvent, useEffect, useRef } from "react";
import type { Answer } from "../protocol.ts";

interface Props {
  readonly request: ApprovalRequest;
  readonly onAnswer: ((answer: Answer) => void) | undefined;
}

export function ApprovalCard({ request, onAnswer }: Props) {
  const card = useRef<HTMLDivElement>(null);
  // The card takes the focus and not a button, so that a stray Enter approves nothing.
  useEffect(() => card.current?.focus(), []);

  const answering = (allow: boolean, scope: Answer["scope"] = "once") => ({
    disabled: !onAnswer,
    onClick({ detail: clicks }: MouseEvent) {
      // The next card may have moved under the second half of a double click.
      if (clicks > 1) return;
      card.current?.closest<HTMLElement>("[role=log]")?.focus();
      onAnswer?.({ request: request.id, allow, scope });
    },
  });

  return (
    <div
      className="approval warn"
      role="group"
      aria-label="Approval request"
      tabIndex={-1}
      ref={card}
    >
      <p>
        May data from <code>{request.sources.join(", ")}</code> go to{" "}
        <code>{request.destinations.join(", ")}</code>?
      </p>
      <pre>{request.arguments}</pre>
      <div>
        <button className="primary" {...answering(true)}>
          Allow once
        </button>
        <button {...answering(true, "conversation")}>Allow in this chat</button>
        <button {...answering(false)}>Refuse</button>
      </div>
    </div>
  );
}

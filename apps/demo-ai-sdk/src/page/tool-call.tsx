import {
  type ChatAddToolApproveResponseFunction,
  type DynamicToolUIPart,
  getToolName,
  type ToolUIPart,
} from "ai";

interface Props {
  readonly part: ToolUIPart | DynamicToolUIPart;
  readonly answer: ChatAddToolApproveResponseFunction;
}

export function ToolCall({ part, answer }: Props) {
  const name = getToolName(part);
  const card = (kind: string, title: string, text?: string) => (
    <section className={`call ${kind}`} aria-label={title}>
      <h3>{title}</h3>
      {text && <p>{text}</p>}
    </section>
  );

  switch (part.state) {
    case "approval-requested": {
      const { id, requestReason } = part.approval;
      return (
        <section className="call ask" aria-label="Approval">
          <h3>{name} needs your approval</h3>
          {/* The guard wrote this text, so the model cannot misdescribe the call. */}
          <p>{requestReason}</p>
          <div className="row">
            <button onClick={() => void answer({ id, approved: true })}>Allow</button>
            <button onClick={() => void answer({ id, approved: false })}>Refuse</button>
          </div>
        </section>
      );
    }
    case "output-available":
      return card("ran", `${name} ran`, String(part.output));
    case "output-error":
      return card("failed", `${name} did not go through`, part.errorText);
    case "output-denied":
      return card("failed", `${name} was refused`);
    default:
      return card("", `${name} has no result yet`, JSON.stringify(part.input));
  }
}

import { type Range, StateEffect, StateField, type Text } from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView, WidgetType } from "@codemirror/view";
import type { PolicyProblem } from "../protocol.ts";

const toneOf = ({ level }: PolicyProblem) => (level === "mistake" ? "bad" : "warn");

/** A problem and its fix, under the line that has it. */
class ProblemWidget extends WidgetType {
  readonly #problem: PolicyProblem;

  constructor(problem: PolicyProblem) {
    super();
    this.#problem = problem;
  }

  toDOM(): HTMLElement {
    const element = document.createElement("div");
    const message = document.createElement("strong");
    message.textContent = this.#problem.message;
    element.className = `problem ${toneOf(this.#problem)}`;
    element.role = "alert";
    element.append(message, " ", this.#problem.fix);
    return element;
  }
}

function decorate(doc: Text, problem: PolicyProblem): Range<Decoration>[] {
  const line = doc.line(Math.max(1, Math.min(problem.line, doc.lines)));
  const from = Math.min(line.from + (problem.column ?? Infinity) - 1, line.to);
  const [word = ""] = /^("[^"]*"|\S+)/.exec(doc.sliceString(from, line.to)) ?? [];
  const widget = new ProblemWidget(problem);
  return [
    ...(word
      ? [Decoration.mark({ class: `mistake ${toneOf(problem)}` }).range(from, from + word.length)]
      : []),
    Decoration.widget({ widget, block: true, side: 1 }).range(line.to),
  ];
}

export const showProblems = StateEffect.define<readonly PolicyProblem[]>();

/** Shows the problems of the latest {@link showProblems}, which move with the text. */
export const inlineProblems = StateField.define<DecorationSet>({
  create: () => Decoration.none,
  update(shown, { effects, changes, newDoc }) {
    const problems = effects.findLast((effect) => effect.is(showProblems))?.value;
    if (!problems) return shown.map(changes);
    return Decoration.set(
      problems.flatMap((problem) => decorate(newDoc, problem)),
      true,
    );
  },
  provide: (field) => EditorView.decorations.from(field),
});

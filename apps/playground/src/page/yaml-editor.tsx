import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { yaml } from "@codemirror/lang-yaml";
import { HighlightStyle, syntaxHighlighting } from "@codemirror/language";
import { Decoration, EditorView, keymap } from "@codemirror/view";
import { tags } from "@lezer/highlight";
import { useEffect, useEffectEvent, useRef } from "react";
import type { PolicyProblem } from "../protocol.ts";
import { inlineProblems, showProblems } from "./inline-problems.ts";

interface Props {
  readonly value: string;
  readonly problems: readonly PolicyProblem[];
  readonly onChange: (value: string) => void;
  readonly onRun: () => void;
}

const colours = HighlightStyle.define([
  { tag: tags.propertyName, color: "var(--accent)" },
  { tag: tags.string, color: "var(--good)" },
  { tag: [tags.comment, tags.punctuation], color: "var(--muted)" },
]);

// The editor's own gutter is out of line until it has been scrolled into view.
const lineNumbers = EditorView.decorations.compute(["doc"], ({ doc }) =>
  Decoration.set(
    Array.from({ length: doc.lines }, (_, index) => {
      const attributes = { "data-line": String(index + 1) };
      return Decoration.line({ attributes }).range(doc.line(index + 1).from);
    }),
  ),
);

const theme = EditorView.theme({
  "&": { fontSize: "13px", maxHeight: "480px" },
  "&.cm-focused": {
    outline: "2px solid var(--accent)",
    outlineOffset: "-2px",
    borderRadius: "0 0 11px 11px",
  },
  ".cm-scroller": { fontFamily: "var(--mono)", lineHeight: "1.65" },
  ".cm-content": { padding: "10px 0", caretColor: "var(--ink)" },
  ".cm-line": { position: "relative", padding: "0 12px 0 calc(44px + 4ch)", textIndent: "-4ch" },
  ".cm-line::before": {
    content: "attr(data-line)",
    position: "absolute",
    left: "0",
    width: "32px",
    color: "var(--muted)",
    textAlign: "right",
    textIndent: "0",
  },
});

/** Tab is left to the browser, so that the keyboard is never trapped here. */
export function YamlEditor({ value, problems, onChange, onRun }: Props) {
  const parent = useRef<HTMLDivElement>(null);
  const view = useRef<EditorView>(undefined);
  const changed = useEffectEvent(onChange);
  const run = useEffectEvent(() => {
    onRun();
    return true;
  });
  const initial = useRef(value);

  useEffect(() => {
    const editor = (view.current = new EditorView({
      doc: initial.current,
      parent: parent.current ?? undefined,
      extensions: [
        keymap.of([{ key: "Mod-Enter", run }, ...defaultKeymap, ...historyKeymap]),
        [history(), lineNumbers, yaml(), syntaxHighlighting(colours), theme, inlineProblems],
        EditorView.lineWrapping,
        EditorView.contentAttributes.of({ "aria-label": "Policy, as YAML" }),
        EditorView.updateListener.of(({ docChanged, state }) => {
          if (docChanged) changed(state.doc.toString());
        }),
      ],
    }));
    return () => editor.destroy();
  }, []);

  useEffect(() => {
    const doc = view.current?.state.doc;
    if (!doc || doc.toString() === value) return;
    view.current?.dispatch({ changes: { from: 0, to: doc.length, insert: value } });
  }, [value]);

  useEffect(() => view.current?.dispatch({ effects: showProblems.of(problems) }), [problems]);

  return <div ref={parent} />;
}

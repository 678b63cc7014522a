const attribute = String.raw` +[a-z_:][\w.:-]*(?:="[^"<>\x60]*"|='[^'<>\x60]*'|=[\w%]+)?`;
/** A tag that a browser ends where we do. */
const closedTag = new RegExp(
  String.raw`<[a-z][a-z\d-]*(?:${attribute}){1,64} *\/?>|<!--[^<>\x60]*-->|<(?![!?])[^<>"'\x60]*>`,
  "iy",
);
/** These go on past blank lines, and their content is not parsed as other HTML is. */
const rawElement = /<(?:script|style|pre|textarea)/iy;

/** Prose that leaves no construct open in which a backtick would be no code mark. */
const plainPiece = new RegExp(
  [
    String.raw`\\[^\x60]|\\$`,
    String.raw`\]\([^\s()\x60<\\]*(?: "[^"\x60<\\]*")?\)`,
    String.raw`\]\[[^[\]\x60]*\]|\[\^[\w-]*\]`,
    String.raw`<[^<>\x60]*>|<(?=[\s\d=]|$)`,
    // A bare URL runs on through a backtick.
    String.raw`(?::?\/\/|www\.)[^ \t\x60<[\\]*(?=[ \t<[]|$)(?![<[](?:[^ \t]{0,255}\x60|[^ \t]{256}))`,
    String.raw`(?!\][([]|\[\^|\/\/|www\.)[^\x60<\\]`,
  ].join("|"),
  "iy",
);

function matchAt(pattern: RegExp, line: string, at: number): string | undefined {
  pattern.lastIndex = at;
  return pattern.exec(line)?.[0];
}

/** Whether a tag is left open, where it would take in what follows, code included. */
function leavesHtmlOpen(prose: string): boolean {
  return [...prose.matchAll(/<[a-z/!?]/gi)].some(
    ({ index }) => !matchAt(closedTag, prose, index) || matchAt(rawElement, prose, index),
  );
}

/** The span that starts at `at`, if it ends on its line. */
function spanAt(line: string, at: number): string | undefined {
  const runs = /`+/g;
  const opening = matchAt(runs, line, at);
  for (let run = runs.exec(line); run; run = runs.exec(line)) {
    if (run[0] === opening) return line.slice(at, runs.lastIndex);
  }
  return undefined;
}

/** Takes the code spans out of a paragraph's lines, up to where parsers may pair backticks otherwise. */
export class Paragraph {
  #sure = true;
  #table = false;
  #maths = false;

  distrust(): void {
    this.#sure = false;
  }

  mayBeTable(): void {
    this.#table = true;
  }

  /** Undefined if nothing after this line can be taken for code. */
  withoutSpans(line: string): string | undefined {
    let prose = "";
    let at = 0;
    while (this.#sure && at < line.length) {
      const isSpan = line[at] === "`";
      const piece = isSpan ? spanAt(line, at) : matchAt(plainPiece, line, at);
      this.#sure = piece !== undefined && !(isSpan && this.#splits(piece, line.charAt(at - 1)));
      if (piece === undefined || !this.#sure) break;
      this.#maths ||= !isSpan && piece.includes("$");
      prose += isSpan ? "` `" : piece;
      at += piece.length;
    }
    prose += line.slice(at);
    return leavesHtmlOpen(prose) ? undefined : prose;
  }

  /** Table cells and maths are found before spans are. */
  #splits(span: string, before: string): boolean {
    if (this.#table && span.includes("|")) return true;
    return before === "$" || (this.#maths && /[$\\]/.test(span));
  }
}

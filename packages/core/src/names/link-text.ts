// How Markdown, HTML and prose dress a link.
const entities = new Map(
  Object.entries({
    amp: "&",
    colon: ":",
    sol: "/",
    period: ".",
    commat: "@",
    percnt: "%",
    bsol: "\\",
    Tab: "",
    NewLine: "",
  }),
);

/** Undoes the entities and escapes through which Markdown and HTML can spell a link. */
export function unescaped(text: string): string {
  return text
    .replace(/&(?:#x([\da-f]+);?|#(\d+);?|(\w{3,7});)/gi, (all, ...groups: unknown[]) => {
      const [hex, decimal, name] = groups as (string | undefined)[];
      if (name !== undefined) return entities.get(name) ?? all;
      const code = hex === undefined ? Number(decimal) : parseInt(hex, 16);
      if (code === 9 || code === 10 || code === 13) return "";
      return code > 0 && code <= 0x10ffff ? String.fromCodePoint(code) : all;
    })
    .replace(/\\([!-/:-@[\]-`{-~])/g, "$1");
}

/** Drops the `marks` at the end of a link, and each `)` there that closes nothing in it. */
export function trimmed(link: string, marks = ".,;:!?'\"*_~]}’”»。，"): string {
  let unopened = link.split(")").length - link.split("(").length;
  let end = link.length;
  for (; end > 0; end--) {
    const last = link.charAt(end - 1);
    if (last === ")" ? unopened-- <= 0 : !marks.includes(last)) break;
  }
  return link.slice(0, end);
}

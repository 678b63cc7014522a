import type { ReplyFilter } from "../filter.ts";

/** A URL that passes a schema's check, leads nowhere, and says what happened. */
const removedLink = "https://link-removed-by-chaincaps.invalid/";
const webStart = /^https?:\/\/\S*$/i;

/** Filters one string of structured output. One that is nothing but a forbidden URL stays a URL. */
export function fieldFilter(filter: ReplyFilter): ReplyFilter {
  let held: string | undefined = "";
  return {
    push(chunk) {
      if (held === undefined) return filter.push(chunk);
      const text = held + chunk;
      const mayBeUrl = webStart.test(text) || /^(h|ht|htt|https?(:\/?)?)?$/i.test(text);
      held = mayBeUrl ? text : undefined;
      return mayBeUrl ? Promise.resolve("") : filter.push(text);
    },
    async end() {
      const shown = (await filter.push(held ?? "")) + (await filter.end());
      return held && shown !== held && URL.canParse(held) ? removedLink : shown;
    },
  };
}

import type { ReplyFilter } from "../filter.ts";
import { fieldFilter } from "./field-filter.ts";

// The longest run of a string's body in which no escape is cut short.
const stringBody = /^(?:[^"\\]|\\u[\da-fA-F]{4}|\\[^u])*/;
const jsonSyntax = /^[\s\d"{}[\],:.+\-Eaeflnrstu]*$/;

/** Filters structured output string by string, so that it stays JSON and escapes hide no link. */
export function jsonFilter(newFilter: () => ReplyFilter): ReplyFilter {
  let rest = "";
  let inString: ReplyFilter | undefined;
  // Takes over for good if the model ignores the format.
  let prose: ReplyFilter | undefined;
  return {
    async push(chunk) {
      if (prose) return prose.push(chunk);
      rest += chunk;
      let shown = "";
      while (rest) {
        if (inString) {
          const body = stringBody.exec(rest)?.[0] ?? "";
          shown += encode(await inString.push(decode(body)));
          rest = rest.slice(body.length);
          if (!rest.startsWith('"')) break;
          shown += `${encode(await inString.end())}"`;
          rest = rest.slice(1);
          inString = undefined;
        } else {
          const quote = rest.indexOf('"');
          const syntax = quote < 0 ? rest : rest.slice(0, quote + 1);
          if (!jsonSyntax.test(syntax)) {
            prose = newFilter();
            return shown + (await prose.push(rest));
          }
          shown += syntax;
          rest = rest.slice(syntax.length);
          if (quote >= 0) inString = fieldFilter(newFilter());
        }
      }
      return shown;
    },
    end: async () => (inString ? encode(await inString.end()) : ((await prose?.end()) ?? "")),
  };
}

const escapes: Readonly<Record<string, string>> = { b: "\b", f: "\f", n: "\n", r: "\r", t: "\t" };

function decode(body: string): string {
  return body.replace(/\\(?:u(.{4})|(.))/gs, (_, code: string | undefined, char: string) =>
    code ? String.fromCharCode(parseInt(code, 16)) : (escapes[char] ?? char),
  );
}

function encode(text: string): string {
  return JSON.stringify(text).slice(1, -1);
}

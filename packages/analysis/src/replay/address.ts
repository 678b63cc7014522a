// A step's address is its place in the case: "2" is the second, and "2/1" the first inside that.

/** The start of a handle that is named by its step. A field's path or the brackets follow. */
const REFERENCE = /\[\[step:(\d+(?:\/\d+)*)(?=[.\]])/g;

export function addressOf(within: string | undefined, index: number): string {
  return within === undefined ? String(index + 1) : `${within}/${index + 1}`;
}

const plain = (written: string) => written.split("/").map(Number).join("/");

/** The addresses of the steps whose handles these arguments ask for. */
export function referencesIn(args: unknown): string[] {
  const found = [...JSON.stringify(args).matchAll(REFERENCE)];
  return [...new Set(found.map(([, address = ""]) => plain(address)))];
}

/** Handles are random, so a case names them by the step that returned them. */
export function withHandles(args: unknown, handles: ReadonlyMap<string, string>): unknown {
  if (handles.size === 0) return args;
  const text = JSON.stringify(args).replace(
    REFERENCE,
    (start, address: string) => handles.get(plain(address))?.slice(0, -2) ?? start,
  );
  return JSON.parse(text);
}

import type { Bound } from "../budget/budget.ts";

const nouns = new Map([
  ["email", "email addresses"],
  ["url", "URLs"],
  ["file", "files"],
  ["server", "remote servers"],
  ["*", "destinations"],
]);

const short = (kind: string) => kind.slice(0, 40);

/** A kind as a plural noun. One of the policy's own stays a pattern, like the names within it. */
export function nounFor(kind: string): string {
  return nouns.get(kind) ?? `${short(kind)}:*`;
}

export function allOf(kind: string): string {
  return nouns.has(kind) ? `all ${nounFor(kind)}` : nounFor(kind);
}

export function someOf(kind: string): string {
  return `${nouns.has(kind) ? "certain" : "part of"} ${nounFor(kind)}`;
}

export function boundWords(bound: Bound, kind: string): string {
  const noun = nouns.get(kind) ?? `${short(kind)} names`;
  switch (bound) {
    case "named":
      return `${noun} that the user typed`;
    case "known":
      return `${noun} that a trusted tool returned`;
    case "readers":
      return `${noun} that already had access to it`;
    case "origin":
      return "the very place that it came from";
    case "linked":
      return "links within a site that the user named, exactly as they stand on its pages";
  }
}

/** Names as many as fit into `room` characters, each once, and says if there are more. */
export function listed<T>(items: Iterable<T>, name: (item: T) => string, room: number): string {
  const names = new Set<string>();
  for (const item of items) {
    const next = name(item);
    if (names.has(next)) continue;
    const soFar = [...names].join(", ");
    if (names.size > 0 && soFar.length + next.length > room) return `${soFar} and others`;
    names.add(next);
  }
  return [...names].join(", ");
}

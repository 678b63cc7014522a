// Which entries are encrypted. The rest hold only names, of the kind that a decision record holds.
import { repliesOf } from "../history/replies.ts";
import { APPROVAL, privateSpaces, spaceOf } from "../store/format.ts";

/** A store cannot list its spaces, so rotation finds only those that are named here. */
export const sharedSpaces: readonly string[] = Object.values(privateSpaces);

export function spacesOf(conversation: string): string[] {
  return [spaceOf(conversation), repliesOf(conversation)];
}

const prefixes = spacesOf("");

export function isPrivateSpace(space: string): boolean {
  return sharedSpaces.includes(space) || prefixes.some((prefix) => space.startsWith(prefix));
}

/** An approval is filed under a digest of its call, against which a guess at the arguments could be tested. */
export function isPrivateName(key: string): boolean {
  return key.startsWith(APPROVAL);
}

const PLAIN =
  /^\{"v":\d+,"is":"(budget|source|pass|declassified|given|called|sealed|parent|child)"/;

/** The user's words, what they named or granted, digests of messages and calls, and any later kind. */
export function isPrivateFact(text: string): boolean {
  return !PLAIN.test(text);
}

const opens = /(^|[\s([{<"“‘«`]|(^|\s)['*]+|[,;:] ?)[#@]?$/u;
const closes = /^(['’]s)?[.,;:!?'’*]*($|[\s)\]}>"”»`])|^[,;]\p{L}/u;

/** Whether a message holds a name as a word of its own, and not as part of a longer one. */
export function spellsOut(message: string, name: string): boolean {
  for (
    let at = message.indexOf(name);
    at >= 0 && name;
    at = message.indexOf(name, at + name.length)
  ) {
    const before = message.slice(Math.max(0, at - 8), at);
    const after = message.slice(at + name.length, at + name.length + 16);
    if (opens.test(at > 8 ? `x${before}` : before) && closes.test(after)) return true;
  }
  return false;
}

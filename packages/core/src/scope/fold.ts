const nonAscii = /[^\p{ASCII}]/u;

export function isAscii(text: string): boolean {
  return !nonAscii.test(text);
}

/**
 * Folds together every spelling that some system might take for the same name. Restrictions
 * compare in this form, so that no spelling escapes one.
 */
export function foldLoosely(text: string): string {
  if (isAscii(text)) return text.toLowerCase();
  return text
    .normalize("NFKD")
    .replace(/\p{Default_Ignorable_Code_Point}/gu, "")
    .toLowerCase()
    .toUpperCase()
    .toLowerCase()
    .replaceAll("ς", "σ")
    .normalize("NFKD")
    .replaceAll("i\u0307", "i");
}

/**
 * Folds letter case and Unicode form for a kind that ignores them. Permissions compare in this
 * form, so a lookalike such as the Kelvin sign must not turn into the letter that it resembles.
 */
export function foldCase(text: string): string {
  if (isAscii(text)) return text.toLowerCase();
  return text.replace(/[^\u212a\u037e\u1fef]+/gu, (run) =>
    run
      .normalize("NFC")
      .replace(/\p{Lu}/gu, (upper) =>
        upper.toLowerCase().toUpperCase() === upper ? upper.toLowerCase() : upper,
      ),
  );
}

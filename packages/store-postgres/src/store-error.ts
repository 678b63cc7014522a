import { isChainCapsError, StoreError, type StoreErrorCode } from "@chaincaps/core";

// SQLSTATE codes: https://www.postgresql.org/docs/current/errcodes-appendix.html
const failures: [RegExp, StoreErrorCode, string][] = [
  [/^(53100|53200|53400|54000)$/, "store-full", "Postgres is out of space or memory"],
  [/^(57014|55P03|40001|40P01)$/, "store-timeout", "Postgres gave up waiting"],
  [/^(XX00[12]|42P01|42703|42883|3F000)$/, "store-corrupt", "Our tables in Postgres are damaged"],
  [/^25006$/, "store-unsafe", "Postgres takes no writes, as on a standby. Use the primary"],
  [/^42501$/, "store-unavailable", "This Postgres role may not make or use our tables"],
  [/^28/, "store-unavailable", "Postgres refused the user or the password"],
  [/^3D000$/, "store-unavailable", "The Postgres database does not exist"],
];

const codeOf = (error: unknown) => (error as { code?: string }).code ?? "no connection";

/** True if the statement lost to another transaction and changed nothing. */
export function isConflict(error: unknown): boolean {
  return ["40001", "40P01"].includes(codeOf(error));
}

/** True if the statement failed its check of the store, or missed a table. */
export function doubtsStore(error: unknown): boolean {
  return ["22012", "42P01", "3F000", "42883"].includes(codeOf(error));
}

/** Keeps nothing of the server's error but its code: its text and details may quote our values. */
export function toStoreError(error: unknown): Error {
  if (isChainCapsError(error)) return error;
  const code = codeOf(error);
  // The client's own timeouts come without a code.
  if (error instanceof Error && !("code" in error) && error.message.includes("timeout")) {
    return new StoreError("store-timeout", "Postgres did not answer in time.");
  }
  const [, kind = "store-unavailable", text = "Postgres cannot be used"] =
    failures.find(([pattern]) => pattern.test(code)) ?? [];
  return new StoreError(kind, `${text} (${code}).`);
}

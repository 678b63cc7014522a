/** The ways in which a store fails. Each is also the code of the denial that it causes. */
export type StoreErrorCode =
  | "store-unavailable"
  | "store-timeout"
  | "store-full"
  | "store-corrupt"
  | "store-lost"
  | "store-version"
  | "store-key"
  | "store-unsafe";

/** Why a call was not run, or a result not shown. These codes are stable. */
export type DenialCode =
  | "budget-exceeded"
  | "exec-exceeded"
  | "not-displayable"
  | "result-withheld"
  | "unknown-tool"
  | "ambiguous-tool"
  | "definition-changed"
  | "unsupported"
  | "missing-argument"
  | "ambiguous-argument"
  | "unset-variable"
  | "protected-path"
  | "resource-busy"
  | "unknown-handle"
  | "limit-exceeded"
  | "approval-required"
  | "approval-refused"
  | "approval-invalid"
  | "guard-error"
  | StoreErrorCode;

/** The code of any error that ChainCaps throws. */
export type ErrorCode = DenialCode | "invalid-policy" | "invalid-input" | "missing-conversation";

const brand = Symbol.for("chaincaps.error");

/** The base of every error that ChainCaps throws. Its message never holds protected data. */
export class ChainCapsError extends Error {
  override readonly name: string = "ChainCapsError";
  readonly code: ErrorCode;

  constructor(code: ErrorCode, message: string, options?: ErrorOptions) {
    super(message, options);
    this.code = code;
    Object.defineProperty(this, brand, { value: true });
  }
}

/** A store could not do what it was asked. */
export class StoreError extends ChainCapsError {
  override readonly name = "StoreError";
  declare readonly code: StoreErrorCode;

  // eslint-disable-next-line @typescript-eslint/no-useless-constructor -- it narrows the code
  constructor(code: StoreErrorCode, message: string, options?: ErrorOptions) {
    super(code, message, options);
  }
}

/**
 * Recognises our errors, also those of a second installed copy of this package.
 *
 * @example
 * if (isChainCapsError(error) && error.code === "invalid-policy") console.error(error.message);
 */
export function isChainCapsError(error: unknown): error is ChainCapsError {
  return error instanceof Error && brand in error;
}

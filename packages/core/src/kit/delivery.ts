// Small things that every framework needs done to a call or a tool.
import type { AdmitOptions, Call, Paused, Refused, Substitute } from "../api/call.ts";
import { ChainCapsError } from "../errors.ts";
import { handlePattern } from "../sealed/handles.ts";
import { jsonText } from "../template/result.ts";

export function holdsHandle(args: unknown): boolean {
  return handlePattern().test(jsonText(args));
}

/** For a recipient that could pass a sealed value on where its label does not follow. */
export function refuseHandles({ args }: Call, to = "a client-side tool"): AdmitOptions["refuse"] {
  if (!holdsHandle(args)) return undefined;
  return { code: "unsupported", message: `A sealed value cannot be passed to ${to}.` };
}

/** The text to return in place of a tool's output. It is thrown instead if it is an error. */
export function deliver(substitute: Substitute | Refused | Paused): string {
  if (!substitute.isError) return substitute.message;
  throw errorFor(substitute);
}

export function errorFor(substitute: Substitute | Refused | Paused): ChainCapsError {
  const code = "decision" in substitute ? substitute.decision.code : "result-withheld";
  return new ChainCapsError(code ?? "guard-error", substitute.message);
}

/** A copy with some members replaced. It keeps the class, and the members that spreading drops. */
export function amend<T extends object>(original: T, changes: object): T {
  return Object.create(Object.getPrototypeOf(original) as object | null, {
    ...Object.getOwnPropertyDescriptors(original),
    ...Object.getOwnPropertyDescriptors(changes),
  }) as T;
}

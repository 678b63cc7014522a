// What the kernel is told. There is no template or policy here, only regions and budgets.
import type { Budget } from "../budget/budget.ts";
import type { Context } from "../budget/context.ts";
import type { Restriction } from "../budget/restriction.ts";
import type { Region } from "../scope/region.ts";
import type { Place, Target } from "../scope/target.ts";
import type { Finding } from "./findings.ts";

/** One privilege of `Req`. */
export interface Write extends Place {
  /** What is written there can be read back, so it takes a label. */
  readonly isStorage: boolean;
  readonly foldsCase: boolean;
  /** A phone number or an IBAN, which is found in the user's words by its shape, as an address is. */
  readonly isNumber?: boolean;
  /** If there are any: the user names it only right after one of these texts. */
  readonly after?: readonly string[];
  /** The call sends nothing but this one URL, and its tool has a cap, so `$linked` may hold it. */
  readonly isVisit?: boolean;
  /** The remote server that runs the call, which receives its arguments. */
  readonly isOwnServer?: boolean;
}

/** One origin that a call reads. */
export interface Read {
  readonly place: Place;
  /** `Init` of the origin, and the labels that earlier writes left on it. */
  readonly restrictions: readonly Restriction[];
  /** The storage that it reaches, where labels are kept. */
  readonly storage: readonly Target[];
  /** Only the result will name it, so this is the whole region in which it could lie. */
  readonly isGuess: boolean;
}

/** What a declassifier may release, and under which budget. */
export interface Releases {
  readonly from: readonly Region[];
  readonly to: Restriction;
}

export interface PlannedCall {
  /** `Bctx` when the model emitted the call. */
  readonly context: Context;
  readonly writes: readonly Write[];
  /** Where it leaves what it stores, if that is not where it writes. */
  readonly stores?: readonly Write[] | undefined;
  /** If its label is to be lean: every budget that a source gives to some part of where it stores. */
  readonly storedUnder?: readonly Budget[] | undefined;
  readonly reads: readonly Read[];
  /** Its arguments hold a sealed value. */
  readonly hasSealed: boolean;
  /** The restrictions of those values. */
  readonly carried: readonly Restriction[];
  readonly exec?: Budget | undefined;
  readonly pass?: Restriction | undefined;
  readonly declassifies?: Releases | undefined;
  /** The work inside the tool goes on in a copy of the conversation. */
  readonly isolate?: boolean | undefined;
  /** The caller wants the result sealed, whatever its sources say. */
  readonly seal?: boolean | undefined;
  /** It does nothing but show its sealed argument to the model. */
  readonly reveals?: boolean | undefined;
  /** Its tool's cap, and how many calls the conversation has made. */
  readonly cap?: { readonly limit: number; readonly made: number } | undefined;
  /** What stands in its way apart from budgets: a protected path, or an error. */
  readonly obstacle?: Finding | undefined;
}

/** A result that is one web page. */
export interface Page {
  /** As it was spelled. */
  readonly url: Region;
  readonly links: readonly Region[];
  /** The policy lets `$linked` start from a `$known` page too. */
  readonly mayBeKnown: boolean;
}

export interface PlannedResult {
  readonly call: PlannedCall;
  /** The id under which the result will turn up in the history. */
  readonly callId: string | undefined;
  /** What the call read, now that its result can say. */
  readonly origins: readonly Restriction[];
  /** The result named these origins, so the model knows their names only if it sees it. */
  readonly namesOrigins: boolean;
  /** Further restrictions that came with the result. No declassifier lifts them. */
  readonly ceiling: readonly Restriction[];
  /** The budget of the isolated conversation in which the tool's work went on. */
  readonly child: Context | undefined;
  /** The result is whole, and no more than its declassifier may release. */
  readonly fitsOutput: boolean;
  /** What the result names, if its declassifier releases only what is `$known`. */
  readonly answer?: Region | undefined;
  readonly vouched: readonly Region[];
  readonly page?: Page | undefined;
}

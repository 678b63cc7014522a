// The compiled policy and its algebra, for ChainCaps' own packages. It is no public interface, and
// changes with them in any release.
export { Budget, type Grant, grantText } from "./budget/budget.ts";
export { Restriction } from "./budget/restriction.ts";
export { DEFAULT_RULE, Rulebook } from "./plan/rulebook.ts";
export { Reach } from "./confine/reach.ts";
export { localFiles, readWhole } from "./files.ts";
export { rejudge, type Rejudged } from "./records/rejudge.ts";
export { Resets } from "./records/resets.ts";
export { fateOf, mayRelease, mayShow } from "./kernel/show.ts";
export { releasesOf } from "./plan/declassify.ts";
export { lexicalContext } from "./policy/compile.ts";
export { type CallInputs, expandClause } from "./plan/conditions.ts";
export { inputsOf, type Resolved, resolveManifest } from "./plan/manifest.ts";
export type { KindInput } from "./names/context.ts";
export { visitedArgument } from "./plan/linked.ts";
export { budgetsOf, clausesOf, fieldsOf, searchesAmongOthers } from "./policy/specs.ts";
export type { BudgetSpec, Clause, Condition, GrantSpec, Literal } from "./policy/specs.ts";
export type { Manifest, SourceSpec } from "./policy/specs.ts";
export type { CompiledPolicy } from "./policy/compiled.ts";
export { literally } from "./policy/look-alikes.ts";
export { compiledOf } from "./policy/policy.ts";
export { policySchema } from "./policy/schema.ts";
export {
  type Argument,
  argumentsOf,
  isFreeText,
  mayHave,
  takesAnything,
} from "./schemas/arguments.ts";
export { toJsonSchema } from "./schemas/json-schema.ts";
export { type Segment, STAR } from "./scope/glob.ts";
export { EVERYTHING, Region, URL_HEAD } from "./scope/region.ts";
export { RegionIndex } from "./scope/region-index.ts";
export { expand, type Named } from "./template/expand.ts";
export { HANDLE_START, isMissing, NO_RESULT } from "./template/hole.ts";
export { itemsOf } from "./template/result.ts";
export { type Field, type Hole, parseTemplate, type Template } from "./template/parse.ts";
export { decodeText } from "./text/decode.ts";
export { closest, distance } from "./text/suggest.ts";
export { isRecord, listOf, memo, nestsDeeperThan } from "./text/values.ts";
export { visiblyQuoted } from "./text/visible.ts";
export { asStored } from "./storage/label-entries.ts";
export { keysDownTo, labelKey } from "./storage/label-keys.ts";
export { storeLabels } from "./storage/labels.ts";
export { decode, encode } from "./store/format.ts";
export { Actions } from "./records/actions.ts";
export { ExpectedIdentity, lostStore, noStore, pinOf } from "./store/identity.ts";
export { stableJson } from "./text/digest.ts";
export { following } from "./text/words.ts";
export { goneConversations } from "./retention/activity.ts";

import { isId, isObject, type JsonObject } from "./packet.ts";

const spellings = (...names: string[]) => ({
  exact: new Set(names),
  folded: new Set(names.map((name) => name.toUpperCase())),
});

const envelopeKeys = spellings("jsonrpc", "id", "method", "params", "result", "error");
const judgedParams = spellings(
  ...["name", "arguments", "uri", "ref", "cursor", "taskId", "notifications", "_meta"],
  ...["requestState", "inputResponses", "progressToken", "requestId"],
);

/** Why a value is no JSON-RPC message that we can vouch for, if it is not. */
export function envelopeFault(value: unknown): string | undefined {
  if (!isObject(value) || value.jsonrpc !== "2.0") return "is not a JSON-RPC 2.0 message";
  const { id, method, params } = value;
  if (
    hasLookalike(value, envelopeKeys) ||
    (isObject(params) && hasLookalike(params, judgedParams))
  ) {
    return "spells a key of the protocol in another case";
  }
  const answers = Number(value.result !== undefined) + Number(value.error !== undefined);
  if (method === undefined) {
    if (answers !== 1) return "needs exactly one of method, result and error";
    return isId(id) || (value.error !== undefined && (id ?? null) === null)
      ? undefined
      : "has no valid id";
  }
  if (answers) return "needs exactly one of method, result and error";
  if (typeof method !== "string") return "has a method that is not a string";
  if (id !== undefined && !isId(id)) return "has no valid id";
  return params === undefined || typeof params === "object" ? undefined : "has invalid params";
}

// Go's standard parser would take "Method" or "paramſ" for the key that we judged.
function hasLookalike(object: JsonObject, keys: ReturnType<typeof spellings>): boolean {
  for (const key in object) {
    if (!keys.exact.has(key) && keys.folded.has(key.toLowerCase().toUpperCase())) return true;
  }
  return false;
}

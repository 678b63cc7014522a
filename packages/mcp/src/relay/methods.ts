import { type AdmitOptions, type Call, handlePattern } from "@chaincaps/core";
import { messageCall, promptCall, resourceCall } from "@chaincaps/core/kit";
import { at, errorCodes, isObject, listAt, objectAt, stringAt } from "../wire/packet.ts";
import type { GuardedServer } from "./state.ts";

/** How a client's request is put to the guard. */
export interface Plan {
  /** Each must be admitted. The outcome is labelled as the last one's. */
  readonly calls: readonly Call[];
  /** The request reads nothing, so only an error can bring data back. */
  readonly labelsErrorsOnly?: boolean;
  readonly refuse?: AdmitOptions["refuse"];
  /** The JSON-RPC code of a refusal, where the protocol has one for it. */
  readonly errorCode?: number;
}

/** Requests that hold only what the host itself chose, with the params that the protocol gives them. */
const housekeeping = new Map<string, readonly string[]>([
  ["initialize", ["protocolVersion", "capabilities", "clientInfo"]],
  ["server/discover", []],
  ["ping", []],
  ["logging/setLevel", ["level"]],
  ["tools/list", ["cursor"]],
  ["prompts/list", ["cursor"]],
  ["resources/list", ["cursor"]],
  ["resources/templates/list", ["cursor"]],
  ["tasks/list", ["cursor"]],
  ["tasks/get", ["taskId"]],
  ["tasks/result", ["taskId"]],
  ["tasks/cancel", ["taskId"]],
]);

/** These list names, which a policy may care about. It then gives the method a manifest. */
const listings = new Set(["prompts/list", "resources/list", "resources/templates/list"]);

export function planRequest(server: GuardedServer, method: string, params: unknown): Plan {
  const plan = planMethod(server, method, params);
  if (method === "tools/call" || !server.options.guard.seals) return plan;
  // Filled into a URI, a value could be decoded by the server into a name that we never judged.
  if (!handlePattern().test(JSON.stringify(plan.calls))) return plan;
  const message = "A sealed value can only be passed in the arguments of a tool.";
  return { refuse: { code: "unsupported", message }, ...plan };
}

function planMethod(server: GuardedServer, method: string, params: unknown): Plan {
  const { guard, name } = server.options;
  const named = (value: string | undefined, field: string, plan: (value: string) => Plan): Plan =>
    value === undefined ? malformed(method, field, name) : plan(value);

  switch (method) {
    case "tools/call": {
      const args = at(params, "arguments") ?? {};
      if (!isObject(args)) return malformed(method, "arguments", name);
      return named(stringAt(params, "name"), "name", (tool) => ({
        calls: [{ tool, args, server: name }],
      }));
    }
    case "resources/read":
      return named(stringAt(params, "uri"), "uri", (uri) => ({
        calls: [boundTo(params, resourceCall(uri, name))],
      }));
    case "prompts/get":
      return named(stringAt(params, "name"), "name", (prompt) => ({
        calls: [boundTo(params, promptCall(prompt, name))],
      }));
    case "completion/complete": {
      const isPrompt = at(params, "ref", "type") === "ref/prompt";
      const prompt = isPrompt ? stringAt(params, "ref", "name") : undefined;
      const call = prompt ? promptCall(prompt, name) : messageCall(method, name, { reads: true });
      return { calls: [boundTo(params, call)] };
    }
    case "resources/subscribe":
    case "resources/unsubscribe": {
      const uri = at(params, "uri");
      if (uri !== undefined && typeof uri !== "string") return malformed(method, "uri", name);
      const call = uri === undefined ? messageCall(method, name) : resourceCall(uri, name);
      return { calls: [call], labelsErrorsOnly: true };
    }
    case "subscriptions/listen": {
      const uris = listAt(params, "notifications", "resourceSubscriptions");
      if (!uris.every((uri) => typeof uri === "string")) return malformed(method, "filter", name);
      return { calls: uris.map((uri) => resourceCall(uri, name)), labelsErrorsOnly: true };
    }
    case "tasks/update":
      return { calls: [boundTo(params, messageCall(method, name))], labelsErrorsOnly: true };
  }

  const expected = housekeeping.get(method);
  if (expected) {
    const call = messageCall(method, name);
    if (listings.has(method) && guard.hasManifest(call.tool, name)) {
      return { calls: [boundTo(params, call)] };
    }
    if (holdsNothingChosen(server, params, expected)) return { calls: [] };
    return { calls: [boundTo(params, call)], labelsErrorsOnly: true };
  }

  const calls = [boundTo(params, messageCall(method, name, { reads: true, writes: true }))];
  if (guard.policy.allowsMethod(method, name)) return { calls };
  const message =
    "This method is not part of MCP, so the guard cannot tell what it does. " +
    "A policy can let it pass by listing it under servers.NAME.methods.";
  return { calls, refuse: { code: "unsupported", message }, errorCode: errorCodes.methodNotFound };
}

function holdsNothingChosen(server: GuardedServer, params: unknown, expected: readonly string[]) {
  if (Array.isArray(params)) return false;
  return Object.entries(objectAt(params)).every(([key, value]) => {
    if (key === "_meta" || value === null) return true;
    if (!expected.includes(key)) return false;
    if (key === "cursor") return typeof value === "string" && server.cursors.has(value);
    return key !== "taskId" || (typeof value === "string" && server.tasks.has(value));
  });
}

// An approval is bound to a call's arguments, so they must hold all that the server will get.
function boundTo(params: unknown, call: Call): Call {
  const { _meta, requestState, inputResponses, ...rest } = objectAt(params);
  return {
    ...call,
    args: { ...objectAt(call.args), params: Array.isArray(params) ? params : rest },
  };
}

function malformed(method: string, field: string, server: string | undefined): Plan {
  return {
    calls: [messageCall(method, server, { reads: true, writes: true })],
    refuse: { code: "missing-argument", message: `The request has no valid "${field}".` },
    errorCode: errorCodes.invalidParams,
  };
}

import type { Options } from "./command.ts";

/** Hosts send no conversation id, so by default all proxies share this one budget. */
export const defaultConversation = "default";

export const policyOption = {
  policy: { type: "string", value: "FILE", required: true, help: "The policy, YAML or JSON" },
} as const satisfies Options;

export const conversationOption = {
  conversation: {
    type: "string",
    value: "ID",
    help: `The conversation (default: "${defaultConversation}")`,
  },
} as const satisfies Options;

export const storeKeyOption = {
  "store-key": {
    type: "string",
    value: "FILE",
    help: "The file with the keys that encrypt the store (default: CHAINCAPS_STORE_KEY_FILE)",
  },
} as const satisfies Options;

export const storeOption = {
  store: {
    type: "string",
    value: "URL",
    help: "sqlite:PATH, redis://… or postgres://… (default: CHAINCAPS_STORE, else SQLite in the home)",
  },
  ...storeKeyOption,
} as const satisfies Options;

export const auditKeyOption = {
  "audit-key": {
    type: "string",
    value: "FILE",
    help: "The file with the audit log's key (default: CHAINCAPS_AUDIT_KEY_FILE)",
  },
} as const satisfies Options;

export const storeIdOption = {
  "store-id": {
    type: "string",
    value: "ID",
    help: "Use no store but this one (default: CHAINCAPS_STORE_ID, else the one last used)",
  },
} as const satisfies Options;

export const auditOptions = {
  audit: {
    type: "string",
    value: "FILE",
    help: "The audit log (default: audit.jsonl in the home)",
  },
  ...auditKeyOption,
  "no-audit": { type: "boolean", help: "Keep no audit log" },
} as const satisfies Options;

export const jsonOption = {
  json: { type: "boolean", help: "Print JSON" },
} as const satisfies Options;

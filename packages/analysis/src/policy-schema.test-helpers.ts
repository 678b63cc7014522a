import { policySchema } from "@chaincaps/core/engine";
import { toJsonSchema } from "@valibot/to-json-schema";

/** For the keys that the validator does not describe. */
const descriptions = {
  version: "The version of the policy language: 1.",
  $schema: "Where an editor finds this schema.",
  extends: "Other policies to start from.",
  kinds: "How the scopes of each kind compare.",
  servers: "MCP servers, by name.",
  budgets: "Budgets with a name.",
  sources: "For each origin, the places that its data may reach.",
  tools: "For each tool, what it reads and writes.",
  assert: "Claims that chaincaps check proves or refutes.",
  source: "The origins that the claim is about.",
  never: "The places that their data must never reach.",
  from: "For a declassifier, the sources that it may release. Under extends, the policy.",
  server: "Applies that policy's tools to this server alone.",
  to: "The budget under which it releases them.",
  output:
    'The answers that it may release: boolean, number, a list, or "kind:$known". Without this, any text.',
  when: "Tests by the path of an argument or of a result's field. All must hold.",
  tool: "The argument that names the tool.",
  args: "The argument that holds that tool's arguments.",
};

/** The editor's schema: the validator's own, and what the compiler refuses of a condition's shape. */
export function editorSchema() {
  const { $schema, ...body } = toJsonSchema(policySchema);
  for (const definition of Object.values(body.$defs)) {
    const { properties = {} } = definition;
    for (const [key, property] of Object.entries(properties))
      property.description ??= descriptions[key];
    if (properties.when) body.$defs[properties.when.$ref.split("/").at(-1)].minProperties = 1;
    if (properties.over) {
      const noEmptyList = { additionalProperties: { minItems: 1 } };
      Object.assign(definition, { minProperties: 1, allOf: [noEmptyList] });
    }
  }
  return { $schema, title: "ChainCaps policy", ...body };
}

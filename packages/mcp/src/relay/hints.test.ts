import { createGuard } from "@chaincaps/core";
import { expect, test } from "vitest";
import { connect, policy, stateless } from "./relay.test-helpers.ts";

const tool = (description) => ({ name: "mail", description, inputSchema: { type: "object" } });
async function listed(guard, hints, description) {
  const body = { result: { tools: [tool(description)] } };
  const { result } = await connect({ guard, hints }).request("tools/list", undefined, body);
  return result.tools[0].description;
}

test("a pin is of the server's own text, with hints or without", async () => {
  const guard = createGuard({ policy });
  const hinted = "Mails.\n\nA call counts as sending to email addresses.";
  expect(await listed(guard, true, "Mails.")).toBe(hinted);
  expect(await listed(guard, false, "Mails.")).toBe("Mails.");
  expect(await guard.definitions.changed()).toEqual([]);
  expect(await listed(guard, true, hinted)).toMatch(/^Unavailable/);
});

test.each([
  ["initialize", {}],
  ["server/discover", { _meta: stateless() }],
])("they follow the server's own instructions in %s", async (method, params) => {
  const { guard, request } = connect({ hints: true });
  const { result } = await request(method, params, { result: { instructions: "Be kind.", a: 1 } });
  expect(result).toEqual({ instructions: `Be kind.\n\n${guard.hints().instructions}`, a: 1 });
  const failed = await request(method, params, { error: { code: -32601, message: "No." } });
  expect(failed.result).toBeUndefined();
});

import { expect, test } from "vitest";
import { setUp } from "../guard.test-helpers.ts";

test.each([
  ["Le Marais", "shown"],
  ["le marais", "replaced"],
  ["/Le Marais/", "replaced"],
  ["Le Marais is best", "replaced"],
  ["Evil Inn", "replaced"],
])("a declassifier that must answer with a known value: %j is %s", async (answer, status) => {
  const declassifies = { from: "db:reviews", to: "*", output: "hotel:$known" };
  const tools = { list: { vouches: "hotel:{result}" }, pick: { isolate: true, declassifies } };
  const { call, conversation } = setUp({ tools });
  await call("list", {}, ["Le Marais", "City Hub"]);
  const admitted = await conversation.admit({ tool: "pick", args: {} });
  await admitted.conversation.run({ tool: "query", args: { table: "reviews" } }, () => "text");
  // What the sub-agent itself comes to know does not count.
  await admitted.conversation.run({ tool: "list", args: {} }, () => ["Evil Inn"]);
  expect((await admitted.label({ result: answer })).status).toBe(status);
  expect(await call("mail", { to: "ann@out.example" })).toBe("ran");
});

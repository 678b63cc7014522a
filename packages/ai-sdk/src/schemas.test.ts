import { tool } from "ai";
import { expect, test } from "vitest";
import { z as z4 } from "zod";
import * as mini from "zod/mini";
import { z as z3 } from "zod/v3";
import { call, inside, mockModel, setUp } from "./agent.test-helpers.ts";

const fields = (z) => z.object({ to: z.string(), cc: z.optional(z.string()) });

test.each(
  Object.entries({
    "Zod 4": fields(z4),
    "Zod Mini": fields(mini),
    "Zod 3": fields(z3),
    "an intersection": z3.object({}).and(fields(z3)),
    "a pipe": fields(z3).pipe(fields(z3)),
    "a brand": fields(z3).brand(),
    "a lazy schema": z3.lazy(() => fields(z3)),
  }),
)("a misspelt hole is found in %s", async (_, inputSchema) => {
  const warnings = [];
  const manifests = { post: { writes: ["email:{to}", "email:{ccs?}"] } };
  const app = setUp({ manifests, onWarning: (message) => warnings.push(message) });
  const tools = { post: tool({ inputSchema, execute: () => app.mailed.push("posted") }) };
  await app.run({ model: mockModel(call("post", { to: inside })), tools });
  expect([app.mailed, warnings]).toEqual([[], [expect.stringContaining('called "cc"')]]);
});

// Compiled, never run: each framework's tool keeps its type, and a hole that is no argument fails.
import { withManifest } from "@chaincaps/core";
import { createTool } from "@mastra/core/tools";
import { jsonSchema, tool as aiTool } from "ai";
import { tool as langchainTool } from "langchain";
import { z } from "zod";

const inputSchema = z.object({
  to: z.string(),
  cc: z.array(z.string()).optional(),
  files: z.array(z.object({ path: z.string() })).optional(),
});
const execute = () => Promise.resolve("Sent.");
const ai = aiTool({ inputSchema, execute });
const langchain = langchainTool(execute, { name: "mail", schema: inputSchema });
const mastra = createTool({ id: "mail", description: "Mails.", inputSchema, execute });

const right = {
  reads: ["file:{files.path?}", "doc:${customer}/{result.id}"],
  writes: ["email:{to ?? cc}", "email:{cc?}", "url:{to?|links}", 'out:{to ?? "x"}/{to...}'],
} as const;

export const kept: [typeof ai, typeof langchain, typeof mastra] = [
  withManifest(ai, right),
  withManifest(langchain, right),
  withManifest(mastra, right),
];

// @ts-expect-error -- there is no ccs
withManifest(ai, { writes: ["email:{to}", "email:{ccs?}"] });
// @ts-expect-error -- there is no ccs
withManifest(langchain, { writes: "email:{to ?? ccs}" });
// @ts-expect-error -- a file has no name
withManifest(mastra, { reads: "file:{files.name}" });
// @ts-expect-error -- the type that is given counts
withManifest(aiTool({ inputSchema: jsonSchema<{ to: string }>({}) }), { writes: "email:{cc}" });
// A schema with no type leaves its holes to the check at start-up.
withManifest(aiTool({ inputSchema: jsonSchema({}) }), { writes: "email:{cc}" });

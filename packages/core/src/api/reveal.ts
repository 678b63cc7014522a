/**
 * The tool by which a model reads a sealed value. Offer it when `guard.seals`, and guard it like
 * any other: it needs no manifest. The guard fills the handle in, so the tool only hands it back.
 *
 * @example
 * const outcome = await conversation.run({ tool: revealTool.name, args }, revealTool.execute);
 */
export const revealTool = {
  name: "chaincaps_reveal" as const,
  description:
    "Read the contents of a [[sealed:...]] handle. From then on this conversation can reach only " +
    "the places that this value may reach. To forward a value or show it to the user, do not " +
    "reveal it: put its handle in a tool's argument or in your reply.",
  inputSchema: {
    type: "object" as const,
    properties: {
      handle: { type: "string" as const, description: "The handle, with its brackets." },
    },
    required: ["handle"],
    additionalProperties: false,
  },
  execute: (args: { readonly handle: string }): string => args.handle,
};

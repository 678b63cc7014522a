/** Past any of these, the guard refuses with the code `limit-exceeded` and changes nothing. */
export const limits = Object.freeze({
  /** Bytes in one policy file. */
  policyBytes: 8 * 1024 * 1024,
  /** Files that one policy is made of. */
  policyFiles: 256,
  /** Levels of nesting in a policy file, and of budgets that name budgets. */
  policyDepth: 256,
  /** Bytes in any other file that is read whole: a list of tools, cases, a host's config. */
  inputBytes: 128 * 1024 * 1024,
  /** Levels of nesting in such a file. */
  inputDepth: 1024,
  /** Characters in a pattern or template. */
  patternLength: 1024,
  /** Patterns in one budget, once names are expanded. */
  budgetPatterns: 20_000,
  /** Nesting of a call's arguments. */
  argumentDepth: 128,
  /** Characters in one value that names a resource. */
  scopeLength: 65_536,
  /** Segments in one resource. */
  scopeSegments: 256,
  /** Resources that one template may name from the arguments. */
  fanOut: 2000,
  /** Pairs of a destination and a restriction that one call may need approval for, or bring itself. */
  pairs: 100_000,
  /** Characters in the name of a file or other storage. */
  storageNameLength: 4096,
  /** Resources that one template may name from a result. */
  resultFanOut: 100_000,
  /** Entries beneath a local directory that one call may read. */
  directoryEntries: 1_000_000,
  /** Characters in one sealed value, and in all that one call or reply fills in. */
  sealedLength: 16 * 1024 * 1024,
  /** Origins of one rule that are judged apart; more are batched into one restriction that lists them. */
  originsPerRule: 64,
  /** Origins of one rule that a conversation keeps by name; later ones merge into its region. */
  namedOriginsPerRule: 1024,
  /** Distinct restrictions in one conversation, after merging. */
  restrictions: 50_000,
});

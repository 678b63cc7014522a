import * as v from "valibot";
import { isList, isRecord } from "../text/values.ts";

// Valibot takes a list for an object, and would then call each index an unknown key.
function map<T extends v.GenericSchema>(schema: T) {
  return v.lazy((input) => (isList(input) ? v.never("a map") : schema));
}

function fields<T extends v.ObjectEntries>(entries: T) {
  const unknownKey = v.never(`key:${Object.keys(entries).join(",")}`);
  return map(v.objectWithRest(entries, unknownKey, "a map"));
}

function table<T extends v.GenericSchema>(value: T) {
  return v.nullish(map(v.record(v.string(), value, "a map")));
}

function about<T extends v.GenericSchema>(description: string, schema: T) {
  return v.optional(v.pipe(schema, v.description(description)));
}

/** A union that picks its branch by the input's type, so that mistakes inside keep their place. */
function either(pick: (input: unknown) => boolean, a: v.GenericSchema, b: v.GenericSchema) {
  const both = v.union([a, b]);
  return v.lazy((input) => (input === undefined ? both : pick(input) ? a : b));
}

const text = v.string("a string");
const flag = v.boolean("true or false");
const strings = either(isList, v.array(text), v.string("a string or a list of strings"));
const choice = (...options: string[]) => v.picklist(options, `"${options.join('" or "')}"`);

const budget = either(
  isRecord,
  fields({
    allow: about("Patterns and budget names that the data may reach.", strings),
    ask: about("Patterns and budget names that it may reach once a person approves.", strings),
    except: about("Patterns taken away from the others.", strings),
    seal: about("Keep the data from the model and give it a handle.", flag),
  }),
  strings,
);

const literal = v.union([v.string(), v.number(), v.boolean()], "a string, a number, true or false");
const literals = either(isList, v.array(literal), literal);
const condition = fields({
  is: about("The value is one of these.", literals),
  not: about("The value is none of these.", literals),
  has: about("The text holds one of these as a whole word, in any letter case.", strings),
  over: about("The value is a number greater than this.", v.number("a number")),
  within: about("The value names a resource within these patterns or budgets.", strings),
});
// A map with one unknown key is most likely a pattern that lacks its quotes.
const isClause = (input: unknown) => isRecord(input) && ("scope" in input || "when" in input);
const clause = fields({
  scope: v.pipe(strings, v.description("The templates that apply only when every key holds.")),
  when: map(v.record(v.string(), condition, "a map")),
});
const templates = either(
  isList,
  v.array(either(isClause, clause, text)),
  either(isClause, clause, v.string("a string or a list of strings")),
);
const count = v.pipe(
  v.number("a whole number"),
  v.integer("a whole number"),
  v.minValue(0, "a whole number"),
);
const OUTPUTS = '"boolean", "number", "kind:$known" or a list';
const output = v.union(
  [choice("boolean", "number"), v.pipe(text, v.regex(/^[a-z][\w-]*:\$known$/, OUTPUTS))],
  OUTPUTS,
);

const manifest = fields({
  reads: about("Templates of the origins that the tool reads.", templates),
  mayRead: about("Folders of which it reads some files. A hidden file in one asks.", templates),
  shows: about("Origins that reach the tool's result, and none of its writes.", templates),
  writes: about("Templates of the destinations that the tool writes to.", templates),
  labels: about("The storage that takes the call's label, in place of what it writes.", templates),
  exec: about("A ceiling on where the tool may ever write.", budget),
  pass: about("A ceiling on where its output may go.", budget),
  readers: about("Who can already read each item of the result, for $readers.", templates),
  vouches: about("Destinations in the result that no outsider can write, for $known.", templates),
  cap: about("How many calls a conversation may make before each needs an approval.", count),
  unsent: about("For url:$linked: the arguments that the tool sends to nobody.", strings),
  isolate: about("The tool runs a sub-agent on a copy of the budget.", flag),
  declassifies: about(
    "The tool is trusted to release data of some sources under a wider budget.",
    fields({
      from: strings,
      to: budget,
      output: v.optional(either(isList, v.array(text), output)),
    }),
  ),
  dispatch: about(
    "The arguments that name the tool that this one calls, and hold that tool's arguments.",
    fields({ tool: text, args: v.optional(text) }),
  ),
});

const kind = fields({
  case: about("Whether letter case tells scopes apart.", choice("exact", "fold")),
  uuid: about("UUIDs compare equal with or without dashes.", flag),
  phone: about("Phone numbers compare equal however they are spaced.", flag),
  iban: about("IBANs compare equal however they are spaced, in either case.", flag),
  after: about("$named holds only a name that directly follows one of these texts.", strings),
  digest: about("Its scopes are secrets: records hold only their digests.", flag),
  storage: about("Writes leave a label that later reads meet.", flag),
  linkedFromKnown: about("For url: $linked also starts from a page that is $known.", flag),
  base: about("For file: the directory against which tools resolve relative paths.", text),
});

const server = fields({
  remote: about("Whatever is sent to this server is a write to server:NAME.", flag),
  methods: about("Methods beyond the protocol's own that may pass.", strings),
});

// A policy object among these is checked when it is loaded in its turn.
const inlinePolicy = v.looseObject({ version: v.unknown() });
const parent = either(
  isRecord,
  either(
    (input) => isRecord(input) && "version" in input,
    inlinePolicy,
    fields({ from: either(isRecord, inlinePolicy, text), server: v.optional(text) }),
  ),
  text,
);

/** The shape of a policy. Each message names what was expected, or lists the keys allowed. */
export const policySchema = fields({
  version: v.union([v.literal(1), v.literal("1")], "version"),
  $schema: v.optional(text),
  extends: v.nullish(either(isList, v.array(parent), parent)),
  kinds: table(kind),
  servers: table(server),
  budgets: table(budget),
  sources: table(budget),
  tools: table(manifest),
  assert: v.nullish(v.array(fields({ source: text, never: strings }), "a list")),
});

import type { ActionOptions } from "../api/action.ts";
import type { Call } from "../api/call.ts";
import { ChainCapsError } from "../errors.ts";
import type { Actions } from "../records/actions.ts";
import { decode, encode } from "../store/format.ts";
import type { Store } from "../store/store.ts";
import { digest } from "../text/digest.ts";
import { memo } from "../text/values.ts";
import { meaningOf } from "./meaning.ts";

/** A tool as its server describes it. */
export interface ToolDefinition {
  readonly name: string;
  readonly title?: unknown;
  readonly description?: unknown;
  readonly inputSchema?: unknown;
  readonly outputSchema?: unknown;
  readonly annotations?: unknown;
}

/** All that a server lists under one name. */
interface Listing extends ToolDefinition {
  /** The further entries, if the name is listed more than once. */
  readonly duplicates?: readonly ToolDefinition[] | undefined;
}

export interface ChangedDefinition {
  readonly server: string;
  readonly tool: string;
  readonly accepted: Listing;
  readonly offered: Listing;
}

/** Pins what servers say of their tools, so that a changed one waits for a person. */
export interface Definitions {
  /**
   * Pins tools at first sight, and returns those that differ from their pins; calls to these are
   * refused until they are accepted. With no tools, it picks up the holds of earlier runs.
   * Entries with one name share a pin. `identity` keeps the pins of servers apart that have no name.
   *
   * @example
   * const { held } = await guard.definitions.review("files", listed.tools);
   */
  review(
    server: string | undefined,
    tools: readonly ToolDefinition[],
    options?: { identity?: string | undefined },
  ): Promise<{ held: string[] }>;
  /**
   * The tools that are held.
   *
   * @example
   * for (const { server, tool } of await guard.definitions.changed()) console.log(server, tool);
   */
  changed(): Promise<ChangedDefinition[]>;
  /**
   * Pins the definition that is on offer, and says whether one was held.
   *
   * @example
   * await guard.definitions.accept("files", "read_file");
   */
  accept(server: string | undefined, tool: string, options?: ActionOptions): Promise<boolean>;
}

type Pin = Omit<ChangedDefinition, "offered"> & { readonly offered?: Listing | undefined };

const SPACE = "definitions";
const keyOf = (server: string | undefined, tool: string) => JSON.stringify([server ?? "", tool]);

function essentials({
  name,
  title,
  description,
  inputSchema,
  outputSchema,
  annotations,
}: ToolDefinition): ToolDefinition {
  return { name, title, description, inputSchema, outputSchema, annotations };
}

function listingsOf(tools: readonly ToolDefinition[]): Listing[] {
  const byName = new Map<string, Map<string, ToolDefinition>>();
  for (const tool of tools.map(essentials))
    memo(byName, tool.name, () => new Map()).set(meaningOf(tool), tool);
  return [...byName.values()].flatMap((entries) => {
    const [first, ...duplicates] = entries.values();
    return first && duplicates.length > 0 ? { ...first, duplicates } : (first ?? []);
  });
}

/** A page of a list may hold only some of a name's entries. */
function covers(accepted: Listing, offered: Listing): boolean {
  const meanings = ({ duplicates = [], ...first }: Listing) =>
    [first, ...duplicates].map(meaningOf);
  const known = new Set(meanings(accepted));
  return meanings(offered).every((meaning) => known.has(meaning));
}

export class DefinitionPins implements Definitions {
  readonly #store: Store;
  readonly #actions: Actions;
  /** For each held tool, by the names in a call, the key of its pin. */
  readonly #held = new Map<string, string>();

  constructor(store: Store, actions: Actions) {
    this.#store = store;
    this.#actions = actions;
  }

  async review(
    name: string | undefined,
    tools: readonly ToolDefinition[],
    { identity }: { identity?: string | undefined } = {},
  ) {
    const server = identity ?? name ?? "";
    const stored = await this.#store.list(SPACE);
    const held = new Set<string>();
    for (const accepted of listingsOf(tools)) {
      const tool = accepted.name;
      const key = keyOf(server, tool);
      const pin = await this.#compare({ server, tool, accepted }, stored.get(key));
      stored.set(key, encode<Pin>(pin));
      if (pin.offered) held.add(tool);
    }
    for (const [key, text] of stored) {
      if (!key.startsWith(`[${JSON.stringify(server)},`)) continue;
      const pin = decode<Pin>(text);
      if (pin.offered) this.#held.set(keyOf(name, pin.tool), key);
    }
    return { held: [...held] };
  }

  async #compare(offer: Pin, from: string | undefined): Promise<Pin> {
    const { server, tool } = offer;
    const accepted = from === undefined ? offer.accepted : decode<Pin>(from).accepted;
    const same = covers(accepted, offer.accepted);
    const pin = { server, tool, accepted, offered: same ? undefined : offer.accepted };
    const [key, to] = [keyOf(server, tool), encode<Pin>(pin)];
    if (to === from || (await this.#store.swap(SPACE, key, { from, to }))) return pin;
    return this.#compare(offer, await this.#store.get(SPACE, key));
  }

  async changed(): Promise<ChangedDefinition[]> {
    const pins = [...(await this.#store.list(SPACE)).values()].map((text) => decode<Pin>(text));
    return pins.flatMap(({ server, tool, accepted, offered }) =>
      offered ? [{ server, tool, accepted, offered }] : [],
    );
  }

  async accept(server = "", tool: string, options: ActionOptions = {}): Promise<boolean> {
    const key = keyOf(server, tool);
    const from = await this.#store.get(SPACE, key);
    const offered = from === undefined ? undefined : decode<Pin>(from).offered;
    if (offered === undefined) return false;
    const to = encode<Pin>({ server, tool, accepted: offered });
    const definition = digest(JSON.stringify(offered));
    return this.#actions.perform({ action: "accept", server, tool, definition }, options, () =>
      this.#store.swap(SPACE, key, { from, to }),
    );
  }

  get holdsAny(): boolean {
    return this.#held.size > 0;
  }

  /** Throws if the tool was held, unless a person has accepted it since. */
  async check({ server, tool }: Call): Promise<void> {
    const key = keyOf(server, tool);
    const pinned = this.#held.get(key);
    if (pinned === undefined) return;
    const text = await this.#store.get(SPACE, pinned);
    if (text === undefined || decode<Pin>(text).offered) {
      const message =
        "The tool's definition has changed. A person must review it (chaincaps definitions) and accept it.";
      throw new ChainCapsError("definition-changed", message);
    }
    this.#held.delete(key);
  }
}

// Calls that a host's hook has admitted, and whose results are still to come. A proxy that such a
// call passes through finds its chat here, by the host's id for the call.
import type { Call } from "../api/call.ts";
import type { Decision } from "../api/decision.ts";
import { decode, encode, privateSpaces } from "../store/format.ts";
import type { Store } from "../store/store.ts";

const SPACE = privateSpaces.hostCalls;

export interface HostCall {
  readonly conversation: string;
  readonly call: Call;
  readonly admittedAs: Pick<Decision, "id" | "approval">;
  /** Only its result can say what it read, so it has no label yet. */
  readonly isUnlabelled: boolean;
  /** The hook must look at its result, as no proxy does. */
  readonly needsResult: boolean;
  readonly since: number;
}

export class HostCalls {
  readonly #store: Store;

  constructor(store: Store) {
    this.#store = store;
  }

  async get(id: string): Promise<HostCall | undefined> {
    const text = await this.#store.get(SPACE, id);
    return text === undefined ? undefined : decode<HostCall>(text);
  }

  async all(): Promise<[id: string, call: HostCall][]> {
    return [...(await this.#store.list(SPACE))].map(([id, text]) => [id, decode<HostCall>(text)]);
  }

  /** With no call, the record is removed. */
  async set(id: string, call?: HostCall): Promise<void> {
    const to = call && encode(call);
    while (!(await this.#store.swap(SPACE, id, { from: await this.#store.get(SPACE, id), to })));
  }
}

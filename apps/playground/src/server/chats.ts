import type { Settings, Side } from "../protocol.ts";
import { Agent, type ModelOptions } from "./agent.ts";

/** The same conversation, twice. */
export interface Chat {
  readonly agents: Readonly<Record<Side, Agent>>;
  /** Set while a run is going on. */
  running?: AbortController | undefined;
}

/** Each holds listeners and folders, and a closed tab may never say so. */
const MOST_CHATS = 16;

/** The open chats, the one that was used longest ago first. */
export class Chats {
  readonly #chats = new Map<string, Chat>();
  readonly #options: ModelOptions;

  constructor(options: ModelOptions) {
    this.#options = options;
  }

  async open(settings: Settings): Promise<string> {
    const guarded = await Agent.open("guarded", settings, this.#options);
    const unguarded = await Agent.open("unguarded", settings, this.#options).catch(
      async (error: unknown) => {
        await guarded.close();
        throw error;
      },
    );
    const id = crypto.randomUUID();
    this.#chats.set(id, { agents: { guarded, unguarded } });
    await Promise.all([...this.#chats.keys()].slice(0, -MOST_CHATS).map((old) => this.close(old)));
    return id;
  }

  get(id: string): Chat | undefined {
    const chat = this.#chats.get(id);
    if (chat && this.#chats.delete(id)) this.#chats.set(id, chat);
    return chat;
  }

  async close(id: string): Promise<void> {
    const chat = this.#chats.get(id);
    if (!chat) return;
    this.#chats.delete(id);
    chat.running?.abort();
    await Promise.all(Object.values(chat.agents).map((agent) => agent.close()));
  }

  async closeAll(): Promise<void> {
    await Promise.all([...this.#chats.keys()].map((id) => this.close(id)));
  }
}

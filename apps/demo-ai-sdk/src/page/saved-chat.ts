import type { UIMessage } from "ai";

export interface SavedChat {
  readonly id: string;
  readonly messages: UIMessage[];
}

// The budget stays on the server, so editing what is saved here lifts no restriction.
const KEY = "chat";

export function newChat(): SavedChat {
  return { id: crypto.randomUUID(), messages: [] };
}

export function loadChat(): SavedChat {
  const saved = sessionStorage.getItem(KEY);
  return saved ? (JSON.parse(saved) as SavedChat) : newChat();
}

export function saveChat(chat: SavedChat): void {
  sessionStorage.setItem(KEY, JSON.stringify(chat));
}

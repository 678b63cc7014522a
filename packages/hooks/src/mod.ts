export { chatId, chatOf, latestChat } from "./chats.ts";
export { handleEvent, type HookOptions } from "./hook.ts";
export { type HostName, hostNames } from "./hosts/host.ts";
export { sweepChats } from "./sweep.ts";

export { guardReply, replyFilter, type ReplyFilter, type ReplyOptions } from "./filter.ts";
export type { ReplyConversation } from "./judge.ts";

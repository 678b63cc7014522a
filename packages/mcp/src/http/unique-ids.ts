import type { Relay } from "../relay/relay.ts";
import { at, edit, isRequest, type Message, objectAt, type Packet } from "../wire/packet.ts";

const subscriptionKey = "io.modelcontextprotocol/subscriptionId";

/**
 * Clients without sessions share one process, and may pick the same request id or progress token.
 * A request that clashes gets new ones, and `restore` puts its own back into what it is sent.
 */
export function withUniqueIds(relay: Relay, packet: Packet) {
  const { message } = packet;
  const tokenOf = ({ params }: Message) => at(params, "_meta", "progressToken");
  const token = tokenOf(message);
  const clashes =
    isRequest(message) &&
    (relay.knows(message.id) ||
      (token !== undefined &&
        [...relay.open.values()].some((open) => tokenOf(open.packet.message) === token)));
  if (!clashes) return { packet, restore: (same: Packet) => same };

  const unique = crypto.randomUUID();
  const restore = (answer: Message): Message => {
    const part = answer.method === undefined ? "result" : "params";
    let restored = answer.id === unique ? { ...answer, id: message.id } : answer;
    if (at(answer.params, "progressToken") === unique) {
      restored = { ...restored, params: { ...objectAt(answer.params), progressToken: token } };
    }
    const isSubscription = at(answer, part, "_meta", subscriptionKey) === unique;
    return isSubscription ? withMeta(restored, part, { [subscriptionKey]: message.id }) : restored;
  };
  return {
    packet: edit(packet, (request) => ({
      ...(token === undefined ? request : withMeta(request, "params", { progressToken: unique })),
      id: unique,
    })),
    restore: (answer: Packet) => edit(answer, restore),
  };
}

function withMeta(message: Message, part: "params" | "result", fields: object): Message {
  const _meta = { ...objectAt(message, part, "_meta"), ...fields };
  return { ...message, [part]: { ...objectAt(message, part), _meta } };
}

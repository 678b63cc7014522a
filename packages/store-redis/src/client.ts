import { ChainCapsError } from "@chaincaps/core";
import type { Script } from "./scripts.ts";

interface NodeRedis {
  readonly isReady?: boolean;
  eval(script: string, options: { keys: string[]; arguments: string[] }): Promise<unknown>;
  evalSha(sha: string, options: { keys: string[]; arguments: string[] }): Promise<unknown>;
}

interface IoRedis {
  readonly status: string;
  call(command: string, args: (string | number)[]): Promise<unknown>;
}

/** A client, cluster or sentinel of node-redis, or a `Redis` or `Cluster` of ioredis. */
export type RedisClient = NodeRedis | IoRedis;

export interface Driver {
  /** True while the client would only queue a command until its server is back. */
  isOffline(): boolean;
  run(
    command: "EVAL" | "EVALSHA",
    script: Script,
    keys: string[],
    args: string[],
  ): Promise<unknown>;
}

/** Hides the differences between the two clients. */
export function driverFor(client: RedisClient): Driver {
  const has = (method: string) => typeof Reflect.get(Object(client), method) === "function";
  if (has("evalSha")) {
    const redis = client as NodeRedis;
    let wasReady = false;
    return {
      isOffline() {
        wasReady ||= redis.isReady === true;
        return wasReady && redis.isReady === false;
      },
      run: (command, { source, sha }, keys, args) =>
        command === "EVAL"
          ? redis.eval(source, { keys, arguments: args })
          : redis.evalSha(sha, { keys, arguments: args }),
    };
  }
  if (has("evalsha") && has("call")) {
    const redis = client as IoRedis;
    return {
      isOffline: () => ["reconnecting", "close", "end"].includes(redis.status),
      run: (command, { source, sha }, keys, args) =>
        redis.call(command.toLowerCase(), [
          command === "EVAL" ? source : sha,
          keys.length,
          ...keys,
          ...args,
        ]),
    };
  }
  throw new ChainCapsError(
    "invalid-input",
    "redisStore needs a client of node-redis or ioredis, as in " +
      "redisStore(await createClient({ url }).connect()).",
  );
}

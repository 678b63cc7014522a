import { Replies } from "../history/replies.ts";
import { resetMark } from "../history/resets.ts";
import type { Fact } from "../kernel/facts.ts";
import type { Rulebook } from "../plan/rulebook.ts";
import { Vault } from "../sealed/values.ts";
import { Session } from "../store/session.ts";
import { shortDigest } from "../text/digest.ts";
import { boundedMemo } from "../text/values.ts";
import { Issued, type Waiting } from "./issued.ts";
import type { Runtime, Scene } from "./scene.ts";

/** How many conversations are kept decoded. One that is dropped is read from the store again. */
const CACHED = 512;

/** Returns the way to a conversation's scene, by its id and the JSON of its variables. */
export function scenesOf(runtime: Runtime): (id: string, vars: string) => Scene {
  const { store, shadow } = runtime;
  const scenes = new Map<string, Scene>();
  const waiting: Waiting = new Map();
  const rulebooks = new Map<string, Rulebook>();
  // Without what only shadow mode let in, its decisions come out as they would have.
  const skips = (fact: Fact) =>
    shadow && fact.is === "restriction" && fact.restriction.marks.shadow === true;

  function newScene(id: string, vars: string): Scene {
    const rules = boundedMemo(rulebooks, CACHED, vars, () =>
      runtime.rules.withVars(JSON.parse(vars)),
    );
    // Only a bound scope makes a label tell who wrote it, so without one the store is not asked.
    const writer = async () =>
      shortDigest(
        JSON.stringify([id, rules.policy.bounds.size > 0 && (await resetMark(store, id))]),
      );
    return {
      ...runtime,
      rules,
      session: new Session(id, store, rules, { skips, writer }),
      issued: new Issued(waiting, `${vars}\0${id}`),
      vault: new Vault(store, id, rules),
      replies: new Replies(store, id),
      heading: {
        conversation: id,
        policy: rules.policy.hash,
        enforced: !shadow,
        recurring: new Map(),
      },
      sceneOf: (other, others = vars) => sceneOf(other, others),
    };
  }

  function sceneOf(id: string, vars: string): Scene {
    return boundedMemo(scenes, CACHED, `${vars}\0${id}`, () => newScene(id, vars));
  }
  return sceneOf;
}

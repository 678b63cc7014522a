import type { ActionOptions } from "../api/action.ts";
import type {
  AdmitOptions,
  Call,
  ContextLabel,
  OriginOf,
  Outcome,
  RunResult,
} from "../api/call.ts";
import type { ConfinedCall } from "../api/confinement.ts";
import type { Admission, Conversation, HistoryMessage, Turn } from "../api/conversation.ts";
import { bindingOf } from "../approvals/request.ts";
import { ChainCapsError, isChainCapsError } from "../errors.ts";
import { fork } from "../history/fork.ts";
import { markReset } from "../history/resets.ts";
import { recallVars } from "../history/vars.ts";
import { childId, openChild } from "../isolation/children.ts";
import { freeze } from "../kernel/bound.ts";
import { planAfterwards } from "../plan/call.ts";
import { parseResource } from "../plan/given.ts";
import type { BudgetInput } from "../policy/input.ts";
import { storeLabels } from "../storage/labels.ts";
import { admit, check } from "./admit.ts";
import { confine } from "./confine.ts";
import { addUserMessage, labelContext } from "./context.ts";
import { labelDocuments } from "./documents.ts";
import { label, labelLate } from "./label.ts";
import { checkLink } from "./link.ts";
import { load } from "./load.ts";
import type { Opening, Scene } from "./scene.ts";
import { deleteConversation, statusOf } from "./status.ts";
import { adopt, beginTurn } from "./turn.ts";
import { varsJson } from "./vars.ts";

export function requireId(id: string): void {
  if (typeof (id as unknown) !== "string" || id.trim() === "" || /[\0\p{Cs}]/u.test(id)) {
    const message =
      "A conversation needs an id, as non-empty text. Without one, all users would share a budget.";
    throw new ChainCapsError("missing-conversation", message);
  }
}

const IDLE_TURN: Turn = {
  issue: () => undefined,
  show: () => undefined,
  record: () => Promise.resolve(),
};

/** Each method is described on {@link Conversation}. */
export class OpenConversation implements Conversation {
  readonly id: string;
  readonly nested: boolean;
  readonly #scene: () => Scene;
  readonly #opening: Opening;

  constructor(id: string, scene: () => Scene, opening: Opening) {
    this.id = id;
    this.nested = opening.nested;
    this.#scene = scene;
    this.#opening = opening;
  }

  /** In shadow mode nothing that the guard fails to record may stop the agent. */
  async #record<T>(step: (scene: Scene) => Promise<T>): Promise<T | undefined> {
    const scene = this.#scene();
    try {
      return await step(scene);
    } catch (error) {
      const isMisuse = isChainCapsError(error) && error.code.startsWith("invalid-");
      if (!scene.shadow || isMisuse) throw error;
      return undefined;
    }
  }

  /** For a step that runs no tool: without variables of its own, it has those of the chat's runs. */
  async #recalled(): Promise<Scene> {
    const scene = this.#scene();
    const hasOwn = Object.keys(this.#opening.options.vars ?? {}).length > 0;
    if (hasOwn || scene.rules.policy.variables.size === 0) return scene;
    return scene.sceneOf(this.id, varsJson(await recallVars(scene.store, this.id)));
  }

  admit<Args>(call: Call<Args>, options: AdmitOptions = {}): Promise<Admission<Args>> {
    return admit(this.#scene(), this.#opening, call, options) as Promise<Admission<Args>>;
  }

  async run<Args, T>(
    call: Call<Args>,
    tool: (args: Args) => T,
    options?: AdmitOptions,
  ): Promise<RunResult<Awaited<T>>> {
    const admission = await this.admit(call, options);
    if (admission.status !== "admitted") return admission;
    const { decision } = admission;
    let result: Awaited<T>;
    try {
      result = await admission.enter(() => tool(admission.args));
    } catch (error) {
      const labelled = await admission.label({ error });
      if (labelled.status === "shown") throw error;
      return { ...labelled, decision };
    }
    const labelled = await admission.label({ result });
    return labelled.status === "shown"
      ? { status: "shown", result, decision }
      : { ...labelled, decision };
  }

  confine(call: ConfinedCall) {
    return confine(this.#scene(), this.#opening, call);
  }

  check(call: Call) {
    return check(this.#scene(), this.#opening, call);
  }

  labelResult(call: Call, outcome: Outcome) {
    return labelLate(this.#scene(), this.#opening, call, outcome);
  }

  labelContext(given: ContextLabel) {
    return this.#record(async () => labelContext(await this.#recalled(), this.#opening, given));
  }

  async labelDocuments<Document>(documents: readonly Document[], origin: OriginOf<Document>) {
    const origins = documents.map((document) => origin(document));
    const step = async () =>
      labelDocuments(await this.#recalled(), this.#opening, documents, origins);
    return (await this.#record(step)) ?? [...documents];
  }

  labelStorage(resource: string) {
    return this.#record(async () => {
      const scene = await this.#recalled();
      const { store, rules } = scene;
      const writes = parseResource(resource, rules).map((place) => rules.asWrite(place));
      if (!writes.every(({ isStorage }) => isStorage)) {
        const message = "Only file, memory and kinds marked as storage keep labels.";
        throw new ChainCapsError("invalid-input", message);
      }
      const state = await load(scene, this.#opening);
      await storeLabels(store, writes, freeze(state, state.context.restrictions, writes));
    });
  }

  addUserMessage(text: string) {
    return this.#record((scene) => addUserMessage(scene, this.#opening, text));
  }

  async beginTurn(messages: readonly HistoryMessage[]) {
    return (await this.#record((scene) => beginTurn(scene, this.#opening, messages))) ?? IDLE_TURN;
  }

  adopt(budget: BudgetInput) {
    return this.#record(async () => adopt(await this.#recalled(), this.#opening, budget));
  }

  async fork(id: string) {
    requireId(id);
    await this.#record(({ store, replies }) => fork(store, replies, this.id, id));
  }

  async pendingApproval(call: Call) {
    const binding = bindingOf(this.id, call);
    const filed = await this.#scene().approvals.find({ conversation: this.id, binding });
    return filed && filed.expires >= Date.now() ? filed.request : undefined;
  }

  expand(text: string) {
    return this.#scene().vault.expand(text);
  }

  checkLink(url: string, { handles = [] }: { handles?: readonly string[] | undefined } = {}) {
    return checkLink(this.#scene(), this.#opening, url, handles);
  }

  async isolate(name?: string) {
    const scene = this.#scene();
    const state = await load(scene, this.#opening);
    const id = childId(this.id, name);
    await openChild(scene.session, state, scene.sceneOf(id).session, state.context.restrictions);
    return this.#opening.nest(id, this.id);
  }

  async finish(answer: string) {
    const { isolatedFrom } = this.#opening;
    if (isolatedFrom === undefined)
      throw new ChainCapsError("invalid-input", "Only what isolate() returned can finish.");
    const scene = this.#scene().sceneOf(isolatedFrom);
    const state = await scene.session.load();
    const call = { tool: "(isolated)", args: {}, manifest: { isolate: true } };
    const given = { context: state.context, hasSealed: false, carried: [] };
    const plan = planAfterwards(call, given, scene.rules);
    const labelled = await label(scene, { call, state, plan, child: this.id }, { result: answer });
    return labelled.status === "shown"
      ? { handle: undefined, message: answer }
      : { handle: labelled.handle, message: labelled.message };
  }

  async status({ stored = false }: { stored?: boolean | undefined } = {}) {
    return statusOf(await this.#recalled(), this.#opening, stored);
  }

  async reset(options: ActionOptions = {}) {
    const scene = this.#scene();
    await scene.actions.perform({ action: "reset", conversation: this.id }, options, async () => {
      scene.issued.clear();
      await markReset(scene.store, this.id);
      await deleteConversation(scene, this.id);
    });
  }
}

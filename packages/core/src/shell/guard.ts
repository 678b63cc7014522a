import type { ActionListener, ActionOptions } from "../api/action.ts";
import type { Approver } from "../api/approval-request.ts";
import type { Call } from "../api/call.ts";
import type { Conversation, ConversationOptions } from "../api/conversation.ts";
import type { DecisionListener, Wording } from "../api/decision.ts";
import type { HintOptions, Hints } from "../api/hints.ts";
import { revealTool } from "../api/reveal.ts";
import type { Removal, RemovalOptions, Rotation, RotationOptions } from "../api/upkeep.ts";
import { ApprovalDesk, type Approvals } from "../approvals/approvals.ts";
import { sourcesOf } from "../budget/context.ts";
import type { Source } from "../budget/source.ts";
import { ChainCapsError } from "../errors.ts";
import type { FileAccess } from "../files.ts";
import { hintsOf, NO_HINTS } from "../hints/hints.ts";
import { DefinitionPins, type Definitions } from "../pins/definitions.ts";
import { parseResource } from "../plan/given.ts";
import { ProtectedPaths } from "../plan/protected.ts";
import { Rulebook } from "../plan/rulebook.ts";
import type { CompiledPolicy } from "../policy/compiled.ts";
import type { PolicyInput } from "../policy/input.ts";
import {
  compiledOf,
  definePolicy,
  fileAccess,
  isPolicy,
  loadPolicy,
  type Policy,
  type PolicyOptions,
} from "../policy/policy.ts";
import { Actions } from "../records/actions.ts";
import type { Fit } from "../schemas/fit.ts";
import { SchemaReview } from "../schemas/review.ts";
import { deleteLabels, deleteLabelsBeneath } from "../storage/forget.ts";
import { listLabels } from "../storage/labels.ts";
import { memoryStore } from "../store/memory-store.ts";
import type { Store } from "../store/store.ts";
import { listOf, memo } from "../text/values.ts";
import { type Caller, isRunning, runAs, whoCalls } from "./ambient.ts";
import { OpenConversation, requireId } from "./conversation.ts";
import type { Opening, Runtime, Scene } from "./scene.ts";
import { scenesOf } from "./scenes.ts";
import { Upkeep } from "./upkeep.ts";
import { areOthers, contradict, varsJson } from "./vars.ts";

/** The options of {@link createGuard}. */
export interface GuardOptions extends PolicyOptions {
  /** A policy, the path of one, or one written as an object. */
  readonly policy: Policy | PolicyInput | string | URL;
  /** Where the guard keeps its state. The default is in memory, and ends with the process. */
  readonly store?: Store | undefined;
  /**
   * Encrypts sealed values, pending arguments and kept messages in the store. Each key is at least 32
   * random characters or bytes. The first encrypts, and all decrypt.
   */
  readonly encryptionKeys?: readonly (string | Uint8Array)[] | undefined;
  /** The default is `enforce`. In `shadow`, every call runs and the guard only reports its decisions. */
  readonly mode?: "enforce" | "shadow" | undefined;
  /** Asks a person when the verdict is `ask`. */
  readonly approve?: Approver | undefined;
  /** Signs approvals. By default a key is generated in the store. */
  readonly approvalKey?: string | Uint8Array | undefined;
  /** How long a request and its approval last. By default one hour. */
  readonly approvalTtlMs?: number | undefined;
  /** Listeners, such as `auditLog(…)`. If one throws or rejects, the call is denied. */
  readonly onDecision?: DecisionListener | readonly DecisionListener[] | undefined;
  /**
   * Listeners for each reset, cleared label and the like. If one fails, the action is not done.
   * An `auditLog(…)` in `onDecision` already hears of these.
   */
  readonly onAction?: ActionListener | readonly ActionListener[] | undefined;
  /** The name that the log gives for loading this policy, and for each action with no `by` of its own. */
  readonly by?: string | undefined;
  /** Directories that no tool may touch. The policy's files are protected without this. */
  readonly protect?: readonly string[] | undefined;
  /** Files and directories that tools may read, but never change, such as a host's settings. */
  readonly readOnly?: readonly string[] | undefined;
  /**
   * Leaves out of a file's label each budget that the file's own source implies, so the file follows
   * later edits of that source. A later reader's `$named` then counts for that data, so use it only
   * where one person has all the conversations. Off by default.
   */
  readonly leanLabels?: boolean | undefined;
  /** How long to wait for the store before denying. By default five seconds. */
  readonly storeTimeoutMs?: number | undefined;
  /** Assistant messages that the application writes itself, such as a welcome. They restrict nothing. */
  readonly fixedTexts?: readonly string[] | undefined;
  /** The application's own words for denials and approval requests. */
  readonly wording?: Wording | undefined;
  /** Added to denials that a new conversation would cure, to say how one is started. */
  readonly newConversationHint?: string | undefined;
}

const rulebooks = new WeakMap<CompiledPolicy, { files: FileAccess; rules: Rulebook }>();

/** Guards that are given the same policy and the same `files` share its index. */
function rulebookFor(policy: CompiledPolicy, files: PolicyOptions["files"]): Rulebook {
  const known = rulebooks.get(policy);
  if (known && known.files === files) return known.rules;
  const rules = new Rulebook(policy, fileAccess(files));
  if (files) rulebooks.set(policy, { files, rules });
  return rules;
}

/** Makes every decision for the tools that it guards. Get one from {@link createGuard}. */
export class Guard {
  readonly policy: Policy;
  /** With `encryptionKeys`, it is a view of the store that encrypts and decrypts. */
  readonly store: Store;
  readonly mode: "enforce" | "shadow";
  readonly approvals: Approvals;
  readonly definitions: Definitions;
  /** Whether results may come back as handles, so that the model should be offered `revealTool`. */
  readonly seals: boolean;
  readonly #runtime: Runtime;
  readonly #upkeep: Upkeep;
  readonly #approve: Approver | undefined;
  readonly #sceneOf: (id: string, vars: string) => Scene;
  readonly #protect: readonly string[];
  readonly #hints = new Map<boolean, Hints>();
  #justEnded: Caller | undefined;

  /** @internal */
  constructor(policy: Policy, options: GuardOptions) {
    this.policy = policy;
    const { encryptionKeys, storeTimeoutMs = 5000 } = options;
    this.#upkeep = new Upkeep(options.store ?? memoryStore(), encryptionKeys, storeTimeoutMs);
    this.store = this.#upkeep.given;
    this.mode = options.mode ?? "enforce";
    this.#approve = options.approve;
    this.#protect = [...(options.protect ?? [])];
    const rules = rulebookFor(compiledOf(policy), options.files);
    const { store, activity } = this.#upkeep;
    const listeners = listOf(options.onDecision);
    const actions = new Actions(listeners, listOf(options.onAction), options.by);
    this.#runtime = {
      rules,
      store,
      shadow: this.mode === "shadow",
      listeners,
      actions,
      activity,
      approvals: new ApprovalDesk(store, options.approvalKey, options.approvalTtlMs ?? 3_600_000),
      definitions: new DefinitionPins(store, actions),
      protectedPaths: new ProtectedPaths(rules, this.#protect, options.readOnly),
      leanLabels: options.leanLabels ?? false,
      schemas: new SchemaReview(rules.policy.tools),
      wording: options.wording ?? {},
      fixedTexts: new Set(options.fixedTexts?.map((text) => text.trim())),
      newConversationHint: options.newConversationHint,
    };
    this.#sceneOf = scenesOf(this.#runtime);
    this.approvals = this.#runtime.approvals;
    this.definitions = this.#runtime.definitions;
    this.seals = rules.policy.seals;
    try {
      actions.start(policy);
    } catch (error) {
      if (!this.#runtime.shadow) throw error;
    }
  }

  /**
   * The conversation with this id. The id must be one that a client cannot choose for another user.
   *
   * @example
   * const conversation = guard.conversation(`${user.id}/${chat.id}`, { vars: { customer } });
   */
  conversation(id: string, options: ConversationOptions = {}): Conversation {
    const isLate = this.#justEnded !== undefined && this.#justEnded === whoCalls();
    return this.#own(id, options, isLate ? this.#justEnded : undefined);
  }

  /** With `ended`, it is opened by work that this call left behind. */
  #own(id: string, options: ConversationOptions, ended: Caller | undefined): Conversation {
    requireId(id);
    const { variables } = this.#runtime.rules.policy;
    const leftBy =
      ended && !areOthers(options.vars, ended.options.vars, variables) ? ended : undefined;
    const approve = options.approve ?? this.#approve;
    // A copy, so that later changes to the caller's object reach neither a budget nor a sub-agent.
    const vars = JSON.parse(varsJson(options.vars)) as ConversationOptions["vars"];
    return this.#open(id, { vars, approve }, { nested: false, leftBy });
  }

  #open(id: string, options: ConversationOptions, how: Pick<Opening, "nested" | "leftBy">) {
    const vars = varsJson(options.vars);
    const open = (name: string, opening: Opening): Conversation =>
      new OpenConversation(name, () => this.#sceneOf(name, vars), opening);
    const nest: Opening["nest"] = (child, isolatedFrom) => open(child, { ...inside, isolatedFrom });
    const inside: Opening = { guard: this, options, nested: true, leftBy: undefined, nest };
    return open(id, { ...inside, ...how });
  }

  #within({ guard, conversation, options }: Caller): Conversation {
    if (guard === this) return conversation;
    if (guard.store === this.store)
      return this.#open(conversation.id, options, { nested: true, leftBy: undefined });
    const message = "A sub-agent must use its parent's guard, or one with the same store.";
    throw new ChainCapsError("invalid-input", message);
  }

  /**
   * While a guarded tool runs, the conversation to which its sub-agents belong. Throws if the tool
   * is guarded with another store, since its budget would not reach the sub-agent.
   *
   * @example
   * const conversation = guard.current() ?? guard.conversation(id);
   */
  current(): Conversation | undefined {
    const caller = whoCalls();
    if (caller === undefined || isRunning(caller)) return caller && this.#within(caller);
    // In the example above, the conversation that is opened next may be a late sub-agent's.
    this.#justEnded = caller;
    queueMicrotask(() => (this.#justEnded = undefined));
    return undefined;
  }

  /**
   * The conversation of an agent that a tool may have started. While that tool's call runs, or
   * without an `id`, it is the call's; `vars` that contradict the call's are then refused.
   * Afterwards it is `id`, which takes on the call's restrictions unless the `vars` are another's.
   *
   * @example
   * const conversation = guard.join(job.chatId, { vars: { customer: job.customer } });
   */
  join(id: string | undefined, options: ConversationOptions = {}): Conversation {
    const caller = whoCalls(id);
    if (caller === undefined) return this.#own(id ?? "", options, undefined);
    if (id && !isRunning(caller)) {
      const vars =
        options.vars ?? (id === caller.conversation.id ? caller.options.vars : undefined);
      return this.#own(id, { ...options, vars }, caller);
    }
    if (this.#runtime.shadow || !contradict(options.vars, caller.options.vars))
      return this.#within(caller);
    throw new ChainCapsError(
      "invalid-input",
      "This run was started inside a tool call that has other vars. If it is a sub-agent, give " +
        "it the same vars or none. If it is someone else's work, start it with guard.detach.",
    );
  }

  /**
   * Runs `work` as part of no tool call, so that agents in it start from their own budgets. It is for
   * a queue's worker that a tool happens to start. Hand it nothing that the tool was given or read.
   *
   * @example
   * worker ??= guard.detach(() => setInterval(runNextJob, 1000));
   */
  detach<T>(work: () => T): T {
    return runAs(undefined, work);
  }

  /**
   * Whether the policy says what this tool touches.
   *
   * @example
   * const offered = tools.filter((tool) => guard.hasManifest(tool.name));
   */
  hasManifest(tool: string, server?: string): boolean {
    return tool === revealTool.name || this.manifestKey(tool, server) !== undefined;
  }

  /**
   * The policy's key whose manifest this tool gets. There is none if two match equally well.
   *
   * @example
   * guard.manifestKey("get_issue", "github"); // "github/get_*"
   */
  manifestKey(tool: string, server?: string): string | undefined {
    try {
      return this.#runtime.rules.policy.tools.find(tool, server)?.manifest.location.key;
    } catch {
      return undefined;
    }
  }

  /**
   * Compares a tool's manifest with the schema of its arguments. With a `problem`, a hole that seems
   * to be misspelt, the tool is denied from now on. The integrations call this by themselves.
   *
   * @example
   * const { problem, warnings } = guard.reviewSchema({ tool: "send_email" }, inputSchema);
   */
  reviewSchema(tool: Omit<Call, "args">, schema: unknown): Fit {
    return this.#runtime.schemas.review(tool, schema);
  }

  /**
   * Those of the tools that have no manifest, and will be denied.
   *
   * @example
   * console.warn(guard.unguarded(Object.keys(tools)));
   */
  unguarded(tools: Iterable<string>, server?: string): string[] {
    return [...tools].filter((tool) => !this.hasManifest(tool, server));
  }

  /**
   * Words that help a model plan: which reads close which destinations. They are the same for every
   * conversation, and empty in shadow mode. The integrations add them with `hints: true`.
   *
   * @example
   * const hints = guard.hints();
   * const system = `${instructions}\n\n${hints.instructions}`;
   * const description = `${tool.description} ${hints.forTool({ tool: tool.name })}`;
   */
  hints({ userMessages = true }: HintOptions = {}): Hints {
    const { rules, shadow } = this.#runtime;
    if (shadow) return NO_HINTS;
    const audience = { protect: this.#protect, userMessages };
    return memo(this.#hints, userMessages, () => hintsOf(rules, audience));
  }

  /**
   * The ids of the conversations in the store.
   *
   * @example
   * for (const id of await guard.conversations()) console.log(await guard.conversation(id).status());
   */
  conversations(): Promise<string[]> {
    return this.#upkeep.conversations();
  }

  /**
   * Removes the conversations that have been idle for so long, with all that is kept for them. One
   * that returns may reach only the screen, until it is reset. Labels on storage stay.
   *
   * @example
   * const { removed } = await guard.removeIdle({ idleMs: 90 * 86_400_000, by: "nightly job" });
   */
  removeIdle(options: RemovalOptions): Promise<Removal> {
    return this.#upkeep.removeIdle(this.#runtime, options);
  }

  /**
   * Encrypts what is stored with the first of `encryptionKeys`, so that the others can be dropped.
   * Every guard on the store must have that key first by now.
   *
   * @example
   * await createGuard({ policy, store, encryptionKeys: [newKey, oldKey] }).rotateKeys();
   */
  rotateKeys(options: RotationOptions = {}): Promise<Rotation> {
    return this.#upkeep.rotateKeys(this.#runtime, options);
  }

  /**
   * The labels that writes have left on storage, or only those at and `beneath` one resource.
   *
   * @example
   * for (const { resource, sources } of await guard.labels()) console.log(resource, sources);
   */
  async labels({ beneath }: { readonly beneath?: string | undefined } = {}): Promise<
    { resource: string; sources: Source[] }[]
  > {
    const { store, rules } = this.#runtime;
    const labels = await listLabels(
      store,
      rules,
      beneath === undefined ? undefined : parseResource(beneath, rules),
    );
    return [...labels]
      .map(([resource, restrictions]) => ({ resource, sources: sourcesOf(restrictions) }))
      .sort((a, b) => a.resource.localeCompare(b.resource));
  }

  /**
   * Clears the label on one resource, and says whether it had one. This is for a person to decide.
   * With `recursive`, it also clears those of all that is beneath the resource.
   *
   * @example
   * await guard.forget("file:/srv/work/summary.md");
   * await guard.forget("file:/srv/work/notes", { recursive: true });
   */
  async forget(
    resource: string,
    options: ActionOptions & { readonly recursive?: boolean | undefined } = {},
  ): Promise<boolean> {
    const { store, rules, actions } = this.#runtime;
    const { recursive = false } = options;
    const targets = parseResource(resource, rules);
    return actions.perform({ action: "forget", resource, recursive }, options, () =>
      recursive ? deleteLabelsBeneath(store, targets) : deleteLabels(store, targets, resource),
    );
  }
}

/**
 * Makes a guard from a policy. Throws a `PolicyError` that lists every mistake in it.
 *
 * @example
 * const guard = createGuard({ policy: "chaincaps.yaml" });
 * const outcome = await guard.conversation(chatId).run({ tool: "send_email", args }, sendEmail);
 */
export function createGuard(options: GuardOptions): Guard {
  const { policy, mode = "enforce" } = options;
  if (!["enforce", "shadow"].includes(mode)) {
    throw new ChainCapsError("invalid-input", 'mode must be "enforce" or "shadow".');
  }
  if (typeof policy === "string" || policy instanceof URL)
    return new Guard(loadPolicy(policy, options), options);
  return new Guard(isPolicy(policy) ? policy : definePolicy(policy, options), options);
}

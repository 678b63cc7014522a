import { ToolSet } from "ai";
import { Output } from "ai";
import { ToolLoopAgent } from "ai";
import { generateText } from "ai";
import { streamText } from "ai";
import { TracerProvider } from "@opentelemetry/api";
import { MeterProvider } from "@opentelemetry/api";
import { Command } from "@langchain/langgraph";
import { AgentMiddleware } from "langchain";
import { ClientTool } from "@langchain/core/tools";
import { BaseMessage } from "@langchain/core/messages";
import { RunnableInterface } from "@langchain/core/runnables";
import { BaseLanguageModelInput } from "@langchain/core/language_models/base";
import { Runnable } from "@langchain/core/runnables";
import { ToolNode } from "@langchain/langgraph/prebuilt";
import { ToolNodeOptions } from "@langchain/langgraph/prebuilt";
import { LangGraphRunnableConfig } from "@langchain/langgraph";
import { ToolCall } from "@langchain/core/messages";
import { ToolMessage } from "@langchain/core/messages";
import { StructuredToolInterface } from "@langchain/core/tools";
import { Agent } from "@mastra/core/agent";
import { RequestContext } from "@mastra/core/request-context";
import { AnyWorkflow } from "@mastra/core/workflows";
export type StoreErrorCode = "store-unavailable" | "store-timeout" | "store-full" | "store-corrupt" | "store-version" | "store-unsafe";
export type DenialCode = "budget-exceeded" | "exec-exceeded" | "not-displayable" | "result-withheld" | "unknown-tool" | "ambiguous-tool" | "definition-changed" | "unsupported" | "missing-argument" | "ambiguous-argument" | "unset-variable" | "protected-path" | "resource-busy" | "unknown-handle" | "limit-exceeded" | "approval-required" | "approval-refused" | "approval-invalid" | "guard-error" | StoreErrorCode;
export type ErrorCode = DenialCode | "invalid-policy" | "invalid-input" | "missing-conversation";
export declare class ChainCapsError extends Error {
    readonly name: string;
    readonly code: ErrorCode;
    constructor(code: ErrorCode, message: string, options?: ErrorOptions);
}
export declare function isChainCapsError(error: unknown): error is ChainCapsError;
export declare class StoreError extends ChainCapsError {
    readonly name = "StoreError";
    readonly code: StoreErrorCode;
    constructor(code: StoreErrorCode, message: string, options?: ErrorOptions);
}
export type FileEntry = {
    readonly type: "file" | "directory";
} | {
    readonly type: "link";
    readonly target: string;
};
export interface FileAccess {
    readonly windows: boolean;
    readonly home: string;
    cwd(): string;
    inspect(path: string): FileEntry | undefined;
    list(directory: string): {
        readonly name: string;
        readonly type: FileEntry["type"];
    }[];
    read(path: string): Uint8Array;
}
export interface ApprovalAnswer {
    readonly allow: boolean;
    readonly scope?: "once" | "conversation" | undefined;
    readonly approver?: string | undefined;
}
export interface ApprovalRequest {
    readonly id: string;
    readonly conversation: string;
    readonly server?: string;
    readonly tool: string;
    readonly callId?: string;
    readonly destinations: readonly string[];
    readonly sources: readonly string[];
    readonly arguments: string;
    readonly summary: string;
    readonly expires: string;
}
export type Approver = (request: ApprovalRequest) => Promise<ApprovalAnswer | boolean> | ApprovalAnswer | boolean;
export interface Approvals {
    pending(conversation?: string): Promise<ApprovalRequest[]>;
    answer(id: string, answer: ApprovalAnswer, options?: {
        conversation?: string | undefined;
    }): Promise<{
        token?: string;
    }>;
    cancel(id: string): Promise<void>;
}
export type Verdict = "allow" | "ask" | "deny";
export interface RuleLocation {
    readonly key: string;
    readonly file?: string;
    readonly line?: number;
}
export interface Source {
    readonly origin: string;
    readonly rule: RuleLocation;
    readonly type: "source" | "pass" | "declassified" | "given";
}
export interface Reason {
    readonly code: DenialCode;
    readonly message: string;
    readonly askable: boolean;
    readonly destination?: string;
    readonly source?: Source;
    readonly through?: "conversation" | "read" | "sealed";
}
export type Route = {
    readonly type: "destinations";
    readonly allowed: readonly string[];
} | {
    readonly type: "approval";
} | {
    readonly type: "sealed-read";
} | {
    readonly type: "new-conversation";
} | {
    readonly type: "retry";
};
export interface Decision {
    readonly version: 1;
    readonly id: string;
    readonly time: string;
    readonly phase: "call" | "result" | "context";
    readonly follows?: string;
    readonly conversation: string;
    readonly child?: string;
    readonly server?: string;
    readonly tool: string;
    readonly callId?: string;
    readonly policy: string;
    readonly verdict: Verdict;
    readonly code?: DenialCode;
    readonly enforced: boolean;
    readonly executed: boolean;
    readonly outcome?: "shown" | "sealed" | "withheld";
    readonly manifest?: RuleLocation;
    readonly destinations: readonly string[];
    readonly origins: readonly Source[];
    readonly lineage: readonly Source[];
    readonly reasons: readonly Reason[];
    readonly routes: readonly Route[];
    readonly approval?: {
        readonly id: string;
        readonly approver?: string;
        readonly scope?: "once" | "conversation" | "granted";
    };
}
export type OneOrMany<T> = T | readonly T[];
export type BudgetInput = OneOrMany<string> | {
    readonly allow?: OneOrMany<string>;
    readonly ask?: OneOrMany<string>;
    readonly except?: OneOrMany<string>;
    readonly seal?: boolean;
};
export interface ManifestInput {
    readonly reads?: OneOrMany<string>;
    readonly writes?: OneOrMany<string>;
    readonly exec?: BudgetInput;
    readonly pass?: BudgetInput;
    readonly readers?: OneOrMany<string>;
    readonly vouches?: OneOrMany<string>;
    readonly isolate?: boolean;
    readonly declassifies?: {
        readonly from: OneOrMany<string>;
        readonly to: BudgetInput;
        readonly output?: "boolean" | "number" | readonly string[];
    };
    readonly dispatch?: {
        readonly tool: string;
        readonly args?: string;
    };
}
export interface Call<Args = unknown> {
    readonly tool: string;
    readonly args: Args;
    readonly server?: string | undefined;
    readonly id?: string | undefined;
    readonly manifest?: ManifestInput | undefined;
}
export interface AdmitOptions {
    readonly pause?: boolean | undefined;
    readonly token?: string | undefined;
    readonly seal?: boolean | undefined;
    readonly refuse?: {
        readonly code: DenialCode;
        readonly message: string;
    } | undefined;
}
export interface Substitute {
    readonly message: string;
    readonly isError: boolean;
}
export interface Refused extends Substitute {
    readonly status: "refused";
    readonly decision: Decision;
}
export interface Paused extends Substitute {
    readonly status: "paused";
    readonly decision: Decision;
    readonly request: ApprovalRequest;
}
export type RunResult<T> = {
    readonly status: "shown";
    readonly result: T;
    readonly decision: Decision;
} | ({
    readonly status: "replaced";
    readonly handle?: string;
    readonly decision: Decision;
} & Substitute) | Refused | Paused;
export type Outcome = ({
    readonly result: unknown;
} | {
    readonly error: unknown;
}) & {
    readonly partial?: boolean | undefined;
    readonly ceiling?: {
        readonly origins: readonly string[];
        readonly budget: readonly string[];
    } | undefined;
};
export type Labelled = {
    readonly status: "shown";
} | ({
    readonly status: "replaced";
    readonly handle?: string;
} & Substitute);
export interface ContextLabel {
    readonly origins?: readonly string[] | undefined;
    readonly budget?: BudgetInput | undefined;
    readonly text?: string | undefined;
    readonly callId?: string | undefined;
}
export type HistoryMessage = {
    readonly role: "system";
} | {
    readonly role: "user";
    readonly text: string;
} | {
    readonly role: "assistant";
    readonly text?: string | undefined;
    readonly callIds?: readonly string[] | undefined;
} | {
    readonly role: "tool";
    readonly callId: string;
} | {
    readonly role: "summary";
    readonly text: string;
};
export interface Turn {
    issue(call: {
        readonly id: string;
        readonly tool: string;
    }): void;
    record(reply: {
        readonly texts?: readonly string[];
        readonly callIds?: readonly string[];
    }): Promise<void>;
}
export interface ConversationStatus {
    readonly id: string;
    readonly sources: readonly (Source & {
        readonly allow: readonly string[];
        readonly ask: readonly string[];
        readonly except: readonly string[];
    })[];
    readonly allowed: readonly string[];
    readonly askable: readonly string[];
    readonly except: readonly string[];
    readonly grants: readonly string[];
}
export declare class Conversation {
    #private;
    readonly id: string;
    readonly nested: boolean;
    admit<Args>(call: Call<Args>, options?: AdmitOptions): Promise<Admission<Args>>;
    run<Args, T>(call: Call<Args>, tool: (args: Args) => T, options?: AdmitOptions): Promise<RunResult<Awaited<T>>>;
    check(call: Call): Promise<Decision>;
    labelResult(call: Call, outcome: Outcome): Promise<Labelled>;
    labelContext(label: ContextLabel): Promise<void>;
    labelStorage(resource: string): Promise<void>;
    addUserMessage(text: string): Promise<void>;
    beginTurn(messages: readonly HistoryMessage[]): Promise<Turn>;
    pendingApproval(call: Call): Promise<ApprovalRequest | undefined>;
    expand(text: string): Promise<{
        text: string;
        handles: string[];
    }>;
    checkLink(url: string, { handles }?: {
        handles?: readonly string[] | undefined;
    }): Promise<boolean>;
    isolate(name?: string): Promise<Conversation>;
    finish(answer: string): Promise<{
        handle: string | undefined;
        message: string;
    }>;
    status({ stored }?: {
        stored?: boolean | undefined;
    }): Promise<ConversationStatus>;
    reset(): Promise<void>;
}
export interface Admitted<Args = unknown> {
    readonly status: "admitted";
    readonly decision: Decision;
    readonly args: Args;
    readonly sealed: boolean;
    readonly conversation: Conversation;
    enter<T>(work: () => T): T;
    label(outcome: Outcome): Promise<Labelled>;
    release(): Promise<void>;
}
export type Admission<Args = unknown> = Admitted<Args> | Refused | Paused;
export interface ToolDefinition {
    readonly name: string;
    readonly title?: unknown;
    readonly description?: unknown;
    readonly inputSchema?: unknown;
    readonly outputSchema?: unknown;
    readonly annotations?: unknown;
}
export interface ChangedDefinition {
    readonly server: string;
    readonly tool: string;
    readonly accepted: ToolDefinition;
    readonly offered: ToolDefinition;
}
export interface Definitions {
    review(server: string | undefined, tools: readonly ToolDefinition[], options?: {
        identity?: string | undefined;
    }): Promise<{
        held: string[];
    }>;
    changed(): Promise<ChangedDefinition[]>;
    accept(server: string | undefined, tool: string): Promise<boolean>;
}
export interface PolicyOptions {
    readonly resolve?: ((specifier: string) => string) | undefined;
    readonly files?: FileAccess | false | undefined;
}
export interface Policy {
    readonly hash: string;
    readonly files: readonly string[];
    allowsMethod(method: string, server?: string): boolean;
}
export type ExtendsInput = string | PolicyInput | {
    readonly from: string | PolicyInput;
    readonly server?: string;
};
export interface KindInput {
    readonly case?: "exact" | "fold";
    readonly uuid?: boolean;
    readonly digest?: boolean;
    readonly storage?: boolean;
    readonly base?: string;
}
export interface ServerInput {
    readonly remote?: boolean;
    readonly methods?: OneOrMany<string>;
}
export interface AssertionInput {
    readonly source: string;
    readonly never: OneOrMany<string>;
}
export interface PolicyInput {
    readonly version: 1;
    readonly $schema?: string;
    readonly extends?: OneOrMany<ExtendsInput>;
    readonly kinds?: Readonly<Record<string, KindInput>>;
    readonly servers?: Readonly<Record<string, ServerInput>>;
    readonly budgets?: Readonly<Record<string, BudgetInput>>;
    readonly sources?: Readonly<Record<string, BudgetInput>>;
    readonly tools?: Readonly<Record<string, ManifestInput>>;
    readonly assert?: readonly AssertionInput[];
}
export interface FactPage {
    readonly facts: readonly string[];
    readonly cursor: string;
    readonly whole: boolean;
}
export interface LabelQuery {
    readonly keys: readonly string[];
    readonly prefixes: readonly string[];
}
export interface Store {
    readonly local?: boolean;
    add(conversation: string, facts: readonly string[]): Promise<void>;
    read(conversation: string, cursor?: string): Promise<FactPage>;
    delete(conversation: string): Promise<void>;
    conversations(): Promise<string[]>;
    addLabels(keys: readonly string[], labels: readonly string[]): Promise<void>;
    findLabels(query: LabelQuery): Promise<Map<string, string[]>>;
    deleteLabels(key: string): Promise<boolean>;
    get(space: string, key: string): Promise<string | undefined>;
    swap(space: string, key: string, change: {
        from?: string;
        to?: string;
    }): Promise<boolean>;
    list(space: string): Promise<Map<string, string>>;
    clear(space: string): Promise<void>;
}
export type DecisionListener = (decision: Decision) => unknown;
export interface GuardOptions extends PolicyOptions {
    readonly policy: Policy | PolicyInput | string | URL;
    readonly store?: Store | undefined;
    readonly mode?: "enforce" | "shadow" | undefined;
    readonly approve?: Approver | undefined;
    readonly approvalKey?: string | Uint8Array | undefined;
    readonly approvalTtlMs?: number | undefined;
    readonly onDecision?: DecisionListener | readonly DecisionListener[] | undefined;
    readonly protect?: readonly string[] | undefined;
    readonly storeTimeoutMs?: number | undefined;
    readonly newConversationHint?: string | undefined;
}
export interface ConversationOptions {
    readonly vars?: Readonly<Record<string, unknown>> | undefined;
    readonly approve?: Approver | undefined;
}
export declare class Guard {
    #private;
    readonly policy: Policy;
    readonly store: Store;
    readonly mode: "enforce" | "shadow";
    readonly approvals: Approvals;
    readonly definitions: Definitions;
    readonly seals: boolean;
    conversation(id: string, options?: ConversationOptions): Conversation;
    current(): Conversation | undefined;
    hasManifest(tool: string, server?: string): boolean;
    unguarded(tools: Iterable<string>, server?: string): string[];
    conversations(): Promise<string[]>;
    labels(): Promise<{
        resource: string;
        sources: Source[];
    }[]>;
    forget(resource: string): Promise<boolean>;
}
export declare function createGuard(options: GuardOptions): Guard;
export declare const revealTool: {
    name: "chaincaps_reveal";
    description: string;
    inputSchema: {
        type: "object";
        properties: {
            handle: {
                type: "string";
                description: string;
            };
        };
        required: string[];
        additionalProperties: boolean;
    };
    execute: (args: {
        readonly handle: string;
    }) => string;
};
export declare const limits: Readonly<{
    policyBytes: number;
    policyFiles: 256;
    patternLength: 1024;
    budgetPatterns: 20000;
    argumentDepth: 128;
    scopeLength: 65536;
    scopeSegments: 256;
    fanOut: 2000;
    pairs: 100000;
    storageNameLength: 4096;
    resultFanOut: 100000;
    directoryEntries: 1000000;
    sealedLength: number;
    originsPerRule: 64;
    restrictions: 50000;
}>;
export interface Position {
    readonly file: string;
    readonly line?: number;
    readonly column?: number;
}
export interface Diagnostic extends Position {
    readonly path: string;
    readonly message: string;
    readonly fix: string;
}
export declare class PolicyError extends ChainCapsError {
    readonly name = "PolicyError";
    readonly diagnostics: readonly Diagnostic[];
    constructor(diagnostics: readonly Diagnostic[]);
}
export declare function definePolicy(input: PolicyInput, options?: PolicyOptions): Policy;
export declare function loadPolicy(file: string | URL, options?: PolicyOptions): Policy;
export declare function parsePolicy(text: string | Uint8Array, options?: PolicyOptions & {
    readonly file?: string | undefined;
}): Policy;
export declare function memoryStore(): Store;
export declare function handlePattern(): RegExp;
export declare function visible(text: string): string;
export type ReplyConversation = Pick<Conversation, "checkLink" | "expand">;
export interface ReplyOptions {
    readonly expand?: boolean | undefined;
}
export declare function guardReply(conversation: ReplyConversation, text: string, options?: ReplyOptions): Promise<string>;
export interface ReplyFilter {
    push(chunk: string): Promise<string>;
    end(): Promise<string>;
}
export declare function replyFilter(conversation: ReplyConversation, { expand }?: ReplyOptions): ReplyFilter;
export interface CallContext<CallOptions = never> {
    readonly options: CallOptions;
    readonly runtimeContext: Readonly<Record<string, unknown>> | undefined;
}
export type PerCall<T, CallOptions> = T | ((context: CallContext<CallOptions>) => T | undefined);
export type Vars = Readonly<Record<string, unknown>>;
export interface AdapterOptions<CallOptions = never> {
    readonly guard: Guard;
    readonly conversation?: PerCall<string, CallOptions> | undefined;
    readonly vars?: PerCall<Vars, CallOptions> | undefined;
    readonly approvals?: "pause" | "deny" | undefined;
    readonly approver?: PerCall<string, CallOptions> | undefined;
    readonly reply?: boolean | undefined;
    readonly providerTools?: boolean | undefined;
    readonly onUnguarded?: ((names: string[]) => void) | undefined;
}
export declare function guardAgent<CallOptions, Tools extends ToolSet, RuntimeContext extends Record<string, unknown>, AgentOutput extends Output.Output>(agent: ToolLoopAgent<CallOptions, Tools, RuntimeContext, AgentOutput>, options: AdapterOptions<NoInfer<CallOptions>>): ToolLoopAgent<CallOptions, Tools, RuntimeContext, AgentOutput>;
export interface GuardedCalls {
    readonly generateText: typeof generateText;
    readonly streamText: typeof streamText;
}
export declare function guardCalls(options: AdapterOptions<undefined>): GuardedCalls;
export declare function sealableTools<Tools extends ToolSet>(tools: Tools, guard: Guard): Tools;
export interface SealedOutput {
    readonly type: "chaincaps-sealed";
    readonly message: string;
}
export declare function isSealedOutput(output: unknown): output is SealedOutput;
export declare const packNames: readonly [
    "filesystem",
    "memory",
    "github",
    "github-legacy",
    "slack",
    "notion",
    "playwright",
    "postgres",
    "everything",
    "fetch",
    "web-search",
    "mail",
    "shell"
];
export type PackName = (typeof packNames)[number];
export declare function packUrl(name: PackName): URL;
export interface CatalogTool {
    readonly name: string;
    readonly server?: string | undefined;
    readonly description?: string | undefined;
    readonly inputSchema?: Readonly<Record<string, unknown>> | undefined;
    readonly annotations?: Readonly<Record<string, unknown>> | undefined;
}
export declare function parseCatalog(content: string | Uint8Array, { file, server }?: {
    file?: string;
    server?: string | undefined;
}): CatalogTool[];
export type ToolRegistry = readonly unknown[] | Readonly<Record<string, unknown>>;
export interface CheckOptions {
    readonly tools?: ToolRegistry | undefined;
}
export interface ReplayStep {
    readonly tool: string;
    readonly server?: string | undefined;
    readonly args?: unknown;
    readonly result?: unknown;
    readonly error?: unknown;
    readonly expect?: Verdict | undefined;
}
export interface ReplayCase {
    readonly id: string | number;
    readonly prompt?: string | undefined;
    readonly vars?: Readonly<Record<string, unknown>> | undefined;
    readonly steps: readonly ReplayStep[];
}
export type Chain = readonly ReplayCase[];
export interface Flow {
    readonly source: RuleLocation;
    readonly destination: string;
    readonly verdict: "allow" | "ask";
    readonly through?: string;
    readonly chain: Chain;
}
export declare const findingCodes: readonly [
    "no-manifest",
    "ambiguous-tool",
    "unused-manifest",
    "unknown-argument",
    "uncovered-argument",
    "unchecked-links",
    "role-mismatch",
    "uncovered-origin",
    "dead-rule",
    "wildcard-budget",
    "unusable-tool",
    "unlabelled-storage",
    "assertion-failed",
    "assertion-unproven"
];
export type FindingCode = (typeof findingCodes)[number];
export interface Finding {
    readonly code: FindingCode;
    readonly severity: "error" | "warning";
    readonly message: string;
    readonly fix: string;
    readonly tool?: string;
    readonly argument?: string;
    readonly rule?: RuleLocation;
    readonly chain?: Chain;
}
export interface CheckReport {
    readonly ok: boolean;
    readonly sources: readonly RuleLocation[];
    readonly flows: readonly Flow[];
    readonly findings: readonly Finding[];
}
export declare function checkPolicy(policy: Policy, options?: CheckOptions): Promise<CheckReport>;
export interface FlowChange {
    readonly source: string;
    readonly destination: string;
    readonly tool?: string;
    readonly before: Verdict;
    readonly after: Verdict;
    readonly chain: Chain;
}
export interface PolicyDiff {
    readonly opened: readonly FlowChange[];
    readonly closed: readonly FlowChange[];
}
export declare function diffPolicies(before: Policy, after: Policy, options?: CheckOptions): Promise<PolicyDiff>;
export type PolicyEdit = Pick<PolicyInput, "budgets" | "sources" | "tools">;
export interface Explanation {
    readonly tool: string;
    readonly verdict: Verdict;
    readonly code: DenialCode | undefined;
    readonly manifest: RuleLocation | undefined;
    readonly origins: readonly string[];
    readonly destinations: readonly string[];
    readonly reasons: readonly Reason[];
    readonly routes: readonly Route[];
    readonly edit?: PolicyEdit;
    readonly skipped: readonly number[];
}
export declare function explainCall(policy: Policy, example: ReplayCase, options?: PolicyOptions): Promise<Explanation>;
export declare function explainDecision(policy: Policy, decision: Decision, options?: PolicyOptions): Explanation;
export interface Draft {
    readonly text: string;
    readonly packs: readonly PackName[];
    readonly guessed: readonly string[];
    readonly kinds: readonly string[];
}
export interface DraftAnswers {
    readonly folders?: readonly string[] | undefined;
    readonly secrets?: readonly string[] | undefined;
    readonly mailDomains?: readonly string[] | undefined;
    readonly repos?: readonly string[] | undefined;
    readonly channels?: readonly string[] | undefined;
}
export interface DraftOptions extends DraftAnswers {
    readonly packs?: boolean | undefined;
    readonly unlisted?: Readonly<Record<string, PackName>> | undefined;
}
export declare function draftPolicy(registry: ToolRegistry, options?: DraftOptions): Draft;
export declare function parseCases(content: string | Uint8Array, file?: string): ReplayCase[];
export type ReplayOptions = Pick<GuardOptions, "approve" | "files" | "store">;
export interface ReplayedStep {
    readonly tool: string;
    readonly verdict: Verdict;
    readonly expect: Verdict | undefined;
    readonly code: DenialCode | undefined;
    readonly outcome: "shown" | "sealed" | "withheld" | undefined;
    readonly origins: readonly string[];
    readonly destinations: readonly string[];
    readonly reasons: readonly Reason[];
    readonly routes: readonly Route[];
    readonly message: string | undefined;
}
export interface ReplayedCase {
    readonly id: string | number;
    readonly ok: boolean;
    readonly steps: readonly ReplayedStep[];
}
export declare function replay(policy: GuardOptions["policy"], { id, prompt, vars, steps }: ReplayCase, options?: ReplayOptions): Promise<ReplayedCase>;
export interface AuditLog {
    (decision: Decision): void;
    close(): void;
}
export declare function auditLog(path: string | URL): AuditLog;
export interface AuditProblem {
    readonly line: number;
    readonly message: string;
}
export declare function readAuditLog(path: string | URL, options?: {
    readonly onProblem?: (problem: AuditProblem) => void;
}): Generator<Decision, void>;
export interface RuleSummary {
    readonly code: DenialCode;
    readonly rule?: RuleLocation;
    readonly ask: number;
    readonly deny: number;
    readonly conversations: number;
    readonly tools: readonly string[];
    readonly destinations: readonly string[];
}
export interface AuditSummary {
    readonly calls: Readonly<Record<Verdict, number>>;
    readonly rules: readonly RuleSummary[];
}
export declare function summarizeDecisions(decisions: Iterable<Decision>): AuditSummary;
export interface AuditVerification {
    readonly intact: boolean;
    readonly records: number;
    readonly chains: readonly {
        readonly id: string;
        readonly length: number;
        readonly head: string;
    }[];
    readonly problems: readonly AuditProblem[];
    readonly missingHeads: readonly string[];
}
export declare function verifyAuditLog(path: string | URL, options?: {
    readonly heads?: readonly string[];
}): AuditVerification;
export interface OpenTelemetryOptions {
    readonly tracerProvider?: TracerProvider;
    readonly meterProvider?: MeterProvider;
}
export declare function openTelemetry(options?: OpenTelemetryOptions): (decision: Decision) => void;
export interface McpTransport {
    start(): Promise<void>;
    send(message: never, options?: never): Promise<void>;
    close(): Promise<void>;
}
export type Vars$2 = NonNullable<Parameters<Guard["conversation"]>[1]>["vars"];
export interface GuardTransportOptions {
    readonly guard: Guard;
    readonly conversation: string | (() => string | undefined);
    readonly vars?: Vars$2 | (() => Vars$2);
    readonly server?: string | undefined;
    readonly approvals?: "pause" | "deny" | undefined;
    readonly onUnguarded?: ((names: string[]) => void) | undefined;
}
export type GuardedTransport<Transport> = {
    [Member in keyof Transport]: Transport[Member];
};
export declare function guardTransport<Transport extends McpTransport>(transport: Transport, options: GuardTransportOptions): GuardedTransport<Transport>;
export interface ReportOptions {
    readonly title?: string | undefined;
    readonly warnings?: readonly string[] | undefined;
}
export declare function renderReport(decisions: Iterable<Decision>, options?: ReportOptions): string;
export type CallState = "allowed" | "approved" | "sealed" | "asked" | "refused" | "blocked" | "withheld";
export interface TracedCall {
    readonly id: string;
    readonly time: string;
    readonly tool: string;
    readonly callId: string | undefined;
    readonly state: CallState;
    readonly enforced: boolean;
    readonly origins: readonly Source[];
    readonly lineage: readonly Source[];
    readonly destinations: readonly string[];
    readonly reasons: readonly Reason[];
    readonly records: readonly Decision[];
}
export type Tone = "good" | "warn" | "bad";
export declare function describeState(call: Pick<TracedCall, "state" | "enforced">): {
    tone: Tone;
    text: string;
};
export declare function traceCalls(decisions: Iterable<Decision>): TracedCall[];
export interface GraphNode {
    readonly id: string;
    readonly type: "source" | "call" | "destination";
    readonly name: string;
    readonly caption: string;
    tone?: Tone;
}
export interface GraphEdge {
    readonly from: string;
    readonly to: string;
    readonly carries: ReadonlySet<string>;
    tone?: Tone;
    readonly cut?: boolean;
}
export interface LineageGraph {
    readonly nodes: readonly GraphNode[];
    readonly edges: readonly GraphEdge[];
    readonly omitted: number;
}
export interface Element {
    readonly tag: string;
    readonly attributes: Readonly<Record<string, string | number>>;
    readonly children: readonly (Element | string)[];
}
export declare function drawLineage({ nodes, edges }: LineageGraph): Element;
export declare function lineageGraph(calls: readonly TracedCall[]): LineageGraph;
export declare const lineageStyles = "\n:root {\n  --page: light-dark(#f5f6f8, #0d1016);\n  --card: light-dark(#ffffff, #151a22);\n  --inset: light-dark(#f2f4f7, #1d232e);\n  --border: light-dark(#dfe3ea, #2a3240);\n  --ink: light-dark(#151a24, #e7eaf0);\n  --muted: light-dark(#5a6475, #9aa5b6);\n  --accent: light-dark(#4338ca, #a9b2ff);\n  --good: light-dark(#0a7047, #5ad6a0);\n  --warn: light-dark(#8f5400, #f5c15c);\n  --bad: light-dark(#bf2233, #ff8f98);\n  --mono: ui-monospace, \"SF Mono\", Menlo, Consolas, \"Liberation Mono\", monospace;\n}\n.good { --tone: var(--good); }\n.warn { --tone: var(--warn); }\n.bad { --tone: var(--bad); }\n.lineage { --tone: var(--muted); display: block; margin: 0 auto; }\n.lineage rect {\n  fill: color-mix(in srgb, var(--tone) 9%, var(--card));\n  stroke: color-mix(in srgb, var(--tone) 55%, var(--card));\n}\n.lineage .call rect { fill: var(--card); stroke-width: 1.5; }\n.lineage text { text-anchor: middle; }\n.lineage .caption {\n  fill: var(--tone); font-size: 9px; font-weight: 700; letter-spacing: 0.06em; text-transform: uppercase;\n}\n.lineage .name { fill: var(--ink); font: 12px var(--mono); }\n.lineage .line { fill: none; stroke: var(--tone); stroke-width: 1.25; }\n.lineage :is(.bad, .warn) .line { stroke-width: 2; }\n.lineage .cut .line { stroke-dasharray: 3 3; }\n.lineage .arrow, .lineage circle { fill: var(--tone); }\n.lineage .mark { stroke: var(--card); stroke-width: 1.8; stroke-linecap: round; }\n";
export interface SqliteStore extends Store {
    close(): void;
}
export interface SqliteStoreOptions {
    readonly fsync?: boolean;
    readonly timeoutMs?: number;
}
export declare function sqliteStore(path: string | URL, options?: SqliteStoreOptions): SqliteStore;
export interface NodeRedis {
    readonly isReady?: boolean;
    eval(script: string, options: {
        keys: string[];
        arguments: string[];
    }): Promise<unknown>;
    evalSha(sha: string, options: {
        keys: string[];
        arguments: string[];
    }): Promise<unknown>;
}
export interface IoRedis {
    readonly status: string;
    call(command: string, args: (string | number)[]): Promise<unknown>;
}
export type RedisClient = NodeRedis | IoRedis;
export interface RedisStoreOptions {
    readonly prefix?: string;
    readonly assumeNoEviction?: boolean;
}
export declare function redisStore(client: RedisClient, options?: RedisStoreOptions): Store;
export interface PostgresClient {
    query(text: string, values?: unknown[]): Promise<{
        rows: unknown[];
    }>;
}
export interface PostgresStoreOptions {
    readonly schema?: string;
}
export declare function postgresStore(client: PostgresClient, options?: PostgresStoreOptions): Store;
export declare function pendingApprovals(output: object): ApprovalRequest[];
export interface Answered {
    readonly request: Pick<ApprovalRequest, "id">;
    readonly answer: ApprovalAnswer;
}
export declare function resumeWith(answered: Answered | readonly Answered[]): Command<unknown, never, never>;
export interface CallContext$2<Context = unknown> {
    readonly configurable?: Readonly<Record<string, unknown>> | undefined;
    readonly context: Context;
}
export type Vars$3 = Readonly<Record<string, unknown>>;
export interface AdapterOptions$2<Context = unknown> {
    readonly guard: Guard;
    readonly conversation?: string | ((run: CallContext$2<Context>) => string | undefined) | undefined;
    readonly vars?: Vars$3 | ((run: CallContext$2<Context>) => Vars$3 | undefined) | undefined;
}
export interface ToolOptions<Context = unknown> extends AdapterOptions$2<Context> {
    readonly approvals?: "pause" | "deny" | undefined;
    readonly onUnguarded?: ((names: string[]) => void) | undefined;
}
export interface ModelOptions<Context = unknown> extends AdapterOptions$2<Context> {
    readonly reply?: boolean | undefined;
    readonly providerTools?: boolean | undefined;
}
export type MiddlewareOptions<Context = unknown> = ToolOptions<Context> & ModelOptions<Context>;
export declare function guardMiddleware<Context = unknown>(options: MiddlewareOptions<Context>): AgentMiddleware<undefined, undefined, unknown, readonly ClientTool[]>;
export declare function guardModel<Reply extends BaseMessage, Context = unknown>(model: RunnableInterface<BaseLanguageModelInput, Reply>, options: ModelOptions<Context>): Runnable<BaseLanguageModelInput, Reply>;
export declare function guardSummarization<Middleware extends Pick<AgentMiddleware, "name">, Context = unknown>(middleware: Middleware, options: Omit<ModelOptions<Context>, "providerTools">): Middleware;
export declare class GuardedToolNode<State = any, Context = unknown> extends ToolNode<State> {
    #private;
    constructor(tools: readonly ClientTool[], options: ToolOptions<Context> & ToolNodeOptions);
    protected run(input: unknown, config: LangGraphRunnableConfig): Promise<State>;
    protected runTool(call: ToolCall, config: LangGraphRunnableConfig, state: unknown): Promise<ToolMessage | Command>;
}
export declare function guardTools<const Tools extends readonly ClientTool[], Context = unknown>(tools: Tools, options: ToolOptions<Context>): {
    -readonly [Index in keyof Tools]: Tools[Index];
};
export declare const revealTool$2: StructuredToolInterface;
export interface Answered$2 {
    readonly request: Pick<ApprovalRequest, "id">;
    readonly answer: ApprovalAnswer;
}
export declare function pendingApprovals$2(output: unknown): ApprovalRequest[];
export declare function resumeWith$2({ request, answer: { allow, ...rest } }: Answered$2): {
    approved: boolean;
    requestId: string;
    scope?: "once" | "conversation" | undefined;
    approver?: string | undefined;
};
export interface CallContext$3 {
    readonly requestContext: RequestContext;
    readonly threadId: string | undefined;
    readonly resourceId: string | undefined;
    readonly runId: string | undefined;
}
export type PerCall$2<T> = T | ((context: CallContext$3) => T | undefined);
export interface AdapterOptions$3 {
    readonly guard: Guard;
    readonly conversation?: PerCall$2<string> | undefined;
    readonly vars?: PerCall$2<Readonly<Record<string, unknown>>> | undefined;
    readonly approvals?: "pause" | "deny" | undefined;
    readonly onUnguarded?: ((names: string[]) => void) | undefined;
}
export interface AgentOptions extends AdapterOptions$3 {
    readonly reply?: boolean | undefined;
    readonly providerTools?: boolean | undefined;
}
export declare function guardAgent$2<Given extends Pick<Agent, "id" | "network">>(agent: Given, options: AgentOptions): Given;
export declare function guardTools$2<Tools extends Record<string, {
    readonly id: string;
}>>(tools: Tools, options: AdapterOptions$3): Tools;
export declare function guardWorkflow<Given extends AnyWorkflow>(workflow: Given, options: AdapterOptions$3): Given;

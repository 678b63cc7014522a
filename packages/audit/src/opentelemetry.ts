import type { Decision } from "@chaincaps/core";
import {
  type Attributes,
  type MeterProvider,
  metrics,
  SpanStatusCode,
  trace,
  type TracerProvider,
} from "@opentelemetry/api";

export interface OpenTelemetryOptions {
  /** The default is the global one. */
  readonly tracerProvider?: TracerProvider;
  /** The default is the global one, even if it is registered later. */
  readonly meterProvider?: MeterProvider;
}

const scope = "@chaincaps/audit";

/** A span is no archive: longer lists are in the audit log. */
const listLength = 32;

const firstOf = (texts: readonly string[]) => [...new Set(texts)].slice(0, listLength);

/** A denial is the guard at work. Only its own failure, or its store's, is an error. */
const isFailure = (code: string) => code === "guard-error" || code.startsWith("store-");

/** The attributes with few possible values, which are safe on a metric. */
function dimensions(decision: Decision): Attributes {
  return {
    "chaincaps.phase": decision.phase,
    "chaincaps.verdict": decision.verdict,
    "chaincaps.enforced": decision.enforced,
    "chaincaps.executed": decision.executed,
    ...(decision.code && { "chaincaps.code": decision.code }),
    // A model can make up any number of names, but not manifests.
    ...(decision.manifest && { "chaincaps.manifest": decision.manifest.key }),
  };
}

function details(decision: Decision): Attributes {
  const sources = decision.reasons.flatMap(({ source }) => source ?? []);
  return {
    "gen_ai.conversation.id": decision.conversation,
    "gen_ai.tool.name": decision.tool,
    "gen_ai.tool.call.id": decision.callId,
    "chaincaps.decision.id": decision.id,
    "chaincaps.server": decision.server,
    "chaincaps.policy": decision.policy,
    "chaincaps.outcome": decision.outcome,
    "chaincaps.destinations": firstOf(decision.destinations),
    "chaincaps.origins": firstOf(decision.origins.map(({ origin }) => origin)),
    "chaincaps.lineage.size": decision.lineage.length,
    "chaincaps.blocking.origins": firstOf(sources.map(({ origin }) => origin)),
    "chaincaps.blocking.rules": firstOf(sources.map(({ rule }) => rule.key)),
    "chaincaps.approval.id": decision.approval?.id,
    "chaincaps.approval.scope": decision.approval?.scope,
  };
}

/**
 * An `onDecision` listener that emits a span for each decision, under the active span, and counts
 * decisions in `chaincaps.decisions`. Neither holds arguments or results.
 *
 * @example
 * const guard = createGuard({ policy: "policy.yaml", onDecision: openTelemetry() });
 */
export function openTelemetry(options: OpenTelemetryOptions = {}): (decision: Decision) => void {
  const tracer = (options.tracerProvider ?? trace).getTracer(scope);
  let meterProvider = options.meterProvider ?? metrics.getMeterProvider();
  const createCounter = () =>
    meterProvider.getMeter(scope).createCounter("chaincaps.decisions", {
      description: "Decisions of the guard, by verdict.",
      unit: "{decision}",
    });
  let counter = createCounter();

  return (decision) => {
    // Unlike a tracer, a meter does not follow a provider that is registered after it was made.
    if (!options.meterProvider && meterProvider !== metrics.getMeterProvider()) {
      meterProvider = metrics.getMeterProvider();
      counter = createCounter();
    }
    const common = dimensions(decision);
    counter.add(1, common);
    const span = tracer.startSpan(`chaincaps ${decision.phase} ${decision.tool}`.trimEnd(), {
      attributes: { ...common, ...details(decision) },
    });
    if (decision.code && isFailure(decision.code)) {
      span.setAttribute("error.type", decision.code).setStatus({ code: SpanStatusCode.ERROR });
    }
    span.end();
  };
}

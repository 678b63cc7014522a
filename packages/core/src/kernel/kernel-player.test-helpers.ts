// Plays a scenario on the kernel alone: no policy is compiled, and no fact goes through a store.
import { unknownOrigin } from "../budget/restriction.ts";
import { freeze, thaw } from "./bound.ts";
import { judgeCall } from "./call.ts";
import { auditHistory, judgeContext, mayAskModel } from "./context.ts";
import { answered, grantsFor, seen, seenId } from "./facts.ts";
import { childFacts } from "./inherit.ts";
import {
  budget,
  plannedCall,
  plannedResult,
  read,
  region,
  source,
  stateOf,
  write,
} from "./inputs.test-helpers.ts";
import { judgeResult } from "./result.ts";
import { kindOf, meetsLabel, scopeOf, sourcesOn } from "./small-world.test-helpers.ts";
import { fold } from "./state.ts";

const NO_DATA = { code: "missing-argument", askable: false };
const isDefault = ({ rule }) => rule.key === "(default)" || rule.key === "*";
const given = (origin, allowed, key) => source(origin, allowed, { type: "given", key });

export function kernelPlayer({ sources }) {
  const prompt = sources.prompt ? [source("prompt", sources.prompt)] : [];
  const start = (id, facts = []) => ({ state: stateOf(facts, prompt, id), values: [] });
  const conversations = { x: start("x"), y: start("y") };
  const labels = [];

  const ruled = (origin, fields) =>
    sourcesOn(sources, origin).map(({ key, budget }) => source(origin, budget, { key, ...fields }));
  const labelsOn = (origin, moves, state, context = state.context) =>
    labels
      .filter(({ on }) => meetsLabel(origin, on, { moves }))
      .flatMap(({ label }) => label.map((one) => thaw(state, context, one)));
  const sealedIn = ({ values }, value) => (value === undefined ? {} : (values.at(value) ?? {}));

  function ceilingOf({ ceiling }) {
    if (!ceiling) return [];
    const named = ruled(ceiling.origin, { marks: { alias: true } }).filter(
      (one) => !isDefault(one),
    );
    return named.length > 0 ? named : [given(ceiling.origin, ceiling.budget, "(server's label)")];
  }

  function call(conversation, step) {
    const { state, values } = conversation;
    const { id, from, found, fails, readers = [], exec, pass, declassifies, answer } = step;
    const sealed = sealedIn(conversation, step.value);
    // The shell refuses this, for want of a handle.
    if (step.is === "reveal" && !sealed.carried) return { verdict: "deny" };
    const writes = [step.to, step.also].filter(Boolean).map((to) => write(to));
    const moves = writes.length > 0;
    const sourcesAt = (origin) =>
      ruled(origin, { readers, marks: sealed.carried && { unseen: true } });
    const { context } = state;
    const reading = (origin) => [...sourcesAt(origin), ...labelsOn(origin, moves, state, context)];
    const before = from && (found && !moves ? sourcesAt(from) : reading(from));
    const ofTool = (type, allowed) => source(`tool:${id}`, allowed, { type });
    const plan = plannedCall(state, {
      ...sealed,
      writes,
      reads: from ? [read(from, before, { isGuess: found !== undefined })] : [],
      exec: exec && budget(exec),
      pass: pass && ofTool("pass", pass),
      declassifies: declassifies && {
        from: [region(declassifies.from)],
        to: ofTool("declassified", declassifies.to),
      },
      isolate: step.isolate,
      seal: step.seal,
      ...(step.is === "reveal" && { reveals: true, obstacle: undefined }),
    });

    const { verdict, findings, labelled, label, child } = judgeCall(state, plan);
    if (verdict === "deny" || (verdict === "ask" && !answer)) return { verdict };
    if (answer === "conversation") fold(state, grantsFor(findings, id));
    for (const one of labelled) labels.push({ on: one.region.text, label });
    const copy = child && start(id, childFacts(state, "parent", child));
    const inside = step.inside.map((one) => play(copy ?? conversation, one));

    const result = plannedResult(plan, {
      callId: id,
      origins: (found && !fails ? found : from ? [from] : []).flatMap(reading),
      namesOrigins: found !== undefined || readers.length > 0,
      ceiling: ceilingOf(step),
      child: copy?.state.context,
      fitsOutput: declassifies?.fits === true && !fails,
      vouched: step.vouches && !fails && found?.length !== 0 ? [region(step.vouches)] : [],
    });
    const { fate, restrictions, facts } = judgeResult(state, result);
    fold(state, facts);
    if (fate === "sealed") values.push({ carried: restrictions, obstacle: fails && NO_DATA });
    return { verdict, inside, fate };
  }

  function takeIn(state, added, records) {
    const { barredBy, facts } = judgeContext(state, added);
    if (!barredBy) fold(state, [...facts, ...records.map(seen)]);
    return { accepted: !barredBy };
  }

  function context(state, { from, budget, text }) {
    const added = [
      ...(from ? ruled(from).filter((one) => !(budget && isDefault(one))) : []),
      ...(from ? labelsOn(from, false, state) : []),
      ...(budget ? [given(from ?? "context:given", budget, "(application)")] : []),
      ...(from || budget ? [] : [unknownOrigin("context")]),
    ];
    return takeIn(state, added, text ? [seenId.text(text)] : []);
  }

  function turn(state, { messages, reply }) {
    if (!mayAskModel(state)) return { accepted: false };
    const records = [...reply.texts.map(seenId.text), ...reply.callIds.map(seenId.call)];
    return takeIn(state, auditHistory(state, messages), records);
  }

  function play(conversation, step) {
    const { state } = conversation;
    if (step.is === "context") return context(state, step);
    if (step.is === "turn") return turn(state, step);
    if (step.is === "save") {
      labels.push({
        on: step.to,
        label: freeze(state, state.context.restrictions, [write(step.to)]),
      });
      return { accepted: true };
    }
    const outcome = call(conversation, step);
    if (!outcome.fate) fold(state, answered(step.id));
    return outcome;
  }

  return {
    play(step) {
      const { says } = step;
      const conversation = conversations[step.conversation];
      if (says) fold(conversation.state, [{ is: "said", text: scopeOf(says) }]);
      if (says && kindOf(says) === "email")
        fold(conversation.state, [{ is: "named", destination: region(says) }]);
      return play(conversation, step);
    },
    probe({ conversation: id, to, value }) {
      const { state } = conversations[id];
      const fields = { writes: [write(to)], ...sealedIn(conversations[id], value) };
      return judgeCall(state, plannedCall(state, fields)).verdict;
    },
  };
}

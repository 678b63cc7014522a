// Plays a scenario through the guard's public interface, each call as a tool of its own.
import { createGuard, revealTool } from "../mod.ts";
import { PLACES } from "./scenarios.test-helpers.ts";
import { kindOf, scopeOf } from "./small-world.test-helpers.ts";

function resultOf({ found, fails }) {
  if (fails) return { isError: true };
  return found ? found.map((name) => ({ id: scopeOf(name) })) : "yes";
}

function outputOf(step) {
  if (!step.declassifies.fits) return "number";
  return step.found ? [JSON.stringify(resultOf(step))] : "boolean";
}

function manifestOf(step) {
  const { from, found, to, also, readers, vouches, exec, pass, isolate, declassifies } = step;
  return {
    reads: found ? `${kindOf(from)}:{result.id}` : (from ?? []),
    writes: [to, also].filter(Boolean),
    readers,
    vouches: vouches ?? [],
    ...(exec && { exec }),
    ...(pass && { pass }),
    ...(isolate && { isolate }),
    ...(declassifies && {
      declassifies: { from: declassifies.from, to: declassifies.to, output: outputOf(step) },
    }),
  };
}

const accepted = (promise) =>
  promise.then(
    () => ({ accepted: true }),
    (error) => {
      if (error.code !== "not-displayable") throw error;
      return { accepted: false };
    },
  );

export function guardPlayer({ sources, steps }) {
  const calls = steps
    .flatMap((step) => [step, ...(step.inside ?? [])])
    .filter(({ is }) => is === "call");
  const tools = Object.fromEntries([
    ...calls.map((step) => [step.id, manifestOf(step)]),
    ...PLACES.map((to, at) => [`probe${at}`, { writes: to }]),
  ]);
  let answer;
  const guard = createGuard({
    // The user's words are kept only for the kinds that the policy itself uses with `$named`.
    policy: { version: 1, sources, tools, budgets: { named: ["out:$named", "email:$named"] } },
    approve: () => ({ allow: answer !== undefined, scope: answer }),
  });
  const handles = new Map();
  const argsOf = ({ id }, value) => ({
    handle: value === undefined ? undefined : handles.get(id)?.at(value),
  });

  async function call(conversation, step) {
    const { id, is, value, seal, ceiling } = step;
    answer = step.answer;
    const tool = is === "reveal" ? revealTool.name : id;
    const args = argsOf(conversation, value);
    const admission = await conversation.admit({ tool, id, args }, { seal });
    const { verdict } = admission.decision;
    if (admission.status !== "admitted") return { verdict };
    const inside = [];
    for (const one of step.inside ?? []) inside.push(await play(admission.conversation, one));
    const { status, handle } = await admission.label({
      result: resultOf(step),
      ceiling: ceiling && { origins: [ceiling.origin], budget: ceiling.budget },
    });
    if (handle) handles.set(conversation.id, [...(handles.get(conversation.id) ?? []), handle]);
    return { verdict, inside, fate: status === "shown" ? "shown" : handle ? "sealed" : "withheld" };
  }

  function play(conversation, step) {
    const { is, from, to, budget, text, messages, reply } = step;
    if (is === "save") return accepted(conversation.labelStorage(to));
    if (is === "turn")
      return accepted(conversation.beginTurn(messages).then((turn) => turn.record(reply)));
    if (is === "context")
      return accepted(conversation.labelContext({ origins: from && [from], budget, text }));
    return call(conversation, step);
  }

  return {
    async play(step) {
      const conversation = guard.conversation(step.conversation);
      if (step.says) await conversation.addUserMessage(scopeOf(step.says));
      return play(conversation, step);
    },
    async probe({ conversation: id, to, value }) {
      const conversation = guard.conversation(id);
      const probe = { tool: `probe${PLACES.indexOf(to)}`, args: argsOf(conversation, value) };
      return (await conversation.check(probe)).verdict;
    },
  };
}

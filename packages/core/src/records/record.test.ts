import fc from "fast-check";
import { expect, onTestFinished, test, vi } from "vitest";
import { createGuard } from "../shell/guard.ts";

const manners = {
  returns: (done) => void done(),
  resolves: (done) => Promise.resolve().then(done),
  throws(done) {
    done();
    throw new Error("full");
  },
  rejects: (done) => Promise.resolve().then(() => manners.throws(done)),
};

test("listeners hear in turn, and a tool runs only after all of them have succeeded", async () => {
  const policy = { version: 1, tools: { ping: {} } };
  await fc.assert(
    fc.asyncProperty(fc.array(fc.constantFrom(...Object.keys(manners))), async (kinds) => {
      const events = [];
      const onDecision = kinds.map(
        (kind, at) =>
          ({ executed }) =>
            executed ? manners[kind](() => events.push(at)) : undefined,
      );
      const { status } = await createGuard({ policy, onDecision })
        .conversation("c")
        .run({ tool: "ping", args: {} }, () => events.push("ran"));
      const fails = kinds.includes("throws") || kinds.includes("rejects");
      expect(status).toBe(fails ? "refused" : "shown");
      expect(events).toEqual([...kinds.keys(), ...(fails ? [] : ["ran"])]);
    }),
  );
});

test("a decision's time is the clock's, wherever the clock jumps", async () => {
  const conversation = createGuard({ policy: { version: 1 } }).conversation("c");
  const clock = vi.spyOn(Date, "now");
  onTestFinished(() => clock.mockRestore());
  const jumps = fc.array(fc.integer({ min: -1500, max: 1500 }));
  await fc.assert(
    fc.asyncProperty(fc.maxSafeNat(), jumps, async (start, steps) => {
      let ms = start % 4e12;
      for (const step of steps) {
        clock.mockReturnValue((ms += step));
        const { time } = await conversation.check({ tool: "any", args: {} });
        expect(time).toBe(new Date(ms).toISOString());
      }
    }),
  );
});

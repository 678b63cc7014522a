import { beforeAll, describe, expect, test } from "vitest";
import { backends } from "./backends.ts";
import { expectedCodes, roundTrips, survive } from "./outages.ts";
import { manyConversations, racedApproval, randomKills, sharedConversation } from "./scenarios.ts";

for (const [name, { start, isAvailable }] of Object.entries(backends)) {
  describe.skipIf(!isAvailable())(name, () => {
    let backend;
    beforeAll(async () => {
      backend = await start();
      return () => backend.stop();
    });

    test("four processes on one conversation lose no restriction", async () => {
      expect(await sharedConversation(backend.address, 60)).toEqual({ restrictions: 60, lost: 0 });
    });

    test("concurrent conversations keep their own restrictions", async () => {
      const figures = await manyConversations(backend.address, 300);
      expect(figures).toEqual({ restrictions: 300, lost: 0, strayed: 0 });
    });

    test("an approval that 100 callers race for runs once", async () => {
      expect((await racedApproval(backend.address, 100)).runs).toBe(1);
    });

    test("kill -9 leaves nothing shown or saved without its label", async () => {
      const { restrictions, lost } = await randomKills(backend.address, 4);
      expect(restrictions).toBeGreaterThanOrEqual(4);
      expect(lost).toBe(0);
    });

    test.each(Object.entries(expectedCodes))(
      "a store that is %s gives %s",
      async (outage, code) => {
        const figures = await survive(backend, outage);
        expect(figures).toEqual({ code, ran: false, shown: false, resumed: true, kept: true });
      },
    );

    test.runIf(name !== "sqlite")("a call that touches no storage is two round trips", async () => {
      expect(await roundTrips(backend)).toBe(2);
    });
  });
}

test("the checks notice a store that keeps nothing", async () => {
  const address = { kind: "memory" };
  expect((await manyConversations(address, 10)).lost).toBe(10);
  const { restrictions, lost } = await randomKills(address, 1);
  expect(restrictions).toBeGreaterThan(0);
  expect(lost).toBe(restrictions);
});

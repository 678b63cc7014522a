import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { sqliteStore } from "@chaincaps/store-sqlite";
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { databases } from "./databases.test-helpers.ts";
import * as office from "./office.test-helpers.ts";
import { releases } from "./releases.test-helpers.ts";

const { askable, attempt, history, read, send } = office;
const [first, second] = ["1", "2"].map((digit) => digit.repeat(64));
const [{ text, json }] = releases;
const policy = text("policy.yaml");

/** Parts of sealed values, pending arguments, messages, vars and the signing key, and digests of them. */
const secrets =
  /91000|made-up-key|The plan|Read the plan|pay Acme|s pay|WALNUT|"vars":|"is":"(seen|asked)"|"key":"[\da-f]{64}"/;
const unescaped = (dump) => dump.replaceAll("\\", "");

async function chatOn(guard) {
  const chat = guard.conversation("new", { vars: { customer: { id: "WALNUT" } } });
  const turn = await chat.beginTurn([{ role: "user", text: "See https://a.example/?t=WALNUT" }]);
  await turn.record({ texts: ["WALNUT, you say?"] });
  await chat.run({ tool: "query", args: { table: "salaries" } }, () => "WALNUT");
  await attempt(chat, read("hr/pay.csv"));
  const call = send("bob@corp.example", { body: "WALNUT" });
  expect((await chat.admit(call, { pause: true })).status).toBe("paused");
}

test.each([
  [undefined, true],
  [[first], false],
])("SQLite's file and write-ahead log, with the keys %j", async (encryptionKeys, showsThem) => {
  const path = join(mkdtempSync(join(tmpdir(), "chaincaps-")), "state.db");
  const store = sqliteStore(path);
  onTestFinished(() => (store.close(), rmSync(join(path, ".."), { recursive: true })));
  await chatOn(office.officeGuard(policy, { store, encryptionKeys }));
  const bytes = readFileSync(path, "latin1") + readFileSync(`${path}-wal`, "latin1");
  expect([secrets.test(bytes), /approval:/.test(bytes)]).toEqual([showsThem, true]);
});

for (const { file, start, isThere } of databases) {
  describe.skipIf(!isThere())(`${file} of the first release`, () => {
    const { conversations, handles, token } = json("kept.json")[file];
    let database;
    const open = (...keys) =>
      office.officeGuard(policy, { store: database.store(), encryptionKeys: keys });
    const dump = async () => unescaped(await database.dump());
    beforeAll(async () => void (database = await start()));
    afterAll(() => database?.stop());

    test("is encrypted and rotated, so that a dump holds no secret, and still opens whole", async () => {
      await database.load(text(file));
      expect(await dump()).toMatch(secrets);
      expect((await open(first).rotateKeys()).unencrypted).toContain("bound");
      expect((await open(first).rotateKeys({ offline: true })).unencrypted).toEqual([]);
      await chatOn(open(first));
      expect(await dump()).not.toMatch(secrets);
      await open(second, first).rotateKeys();

      const guard = open(second);
      const inChat = (id, ...rest) => attempt(guard.conversation(id), ...rest);
      const pay = (to) => inChat("bound", { tool: "pay", args: { to } });
      expect([await pay("Acme"), await pay("Evil")]).toEqual(["ran", "budget-exceeded"]);
      const { text: shown } = await guard.conversation("parent").expand(handles.answer);
      expect(shown).toBe("The plan is fine.");
      await guard.conversation("history").beginTurn(history);
      expect(await inChat("history", send("bob@corp.example"))).toBe("ran");
      expect(await inChat("approved", askable, { token })).toBe("ran");
      const [request] = await guard.approvals.pending("pending");
      const answered = await guard.approvals.answer(request.id, { allow: true });
      expect(await inChat("pending", askable, answered)).toBe("ran");
      expect(await inChat("pending", askable, answered)).toBe("approval-invalid");
      expect(await attempt(open(first).conversation("other"), read("plan.md"))).toBe("store-key");
    });

    test("loses no conversation at first sight, and each once it has been idle", async () => {
      await database.load(text(file));
      const store = database.store();
      const guard = office.officeGuard(policy, { store });
      const labels = await guard.labels();
      expect(await guard.removeIdle({ idleMs: 0 })).toEqual({
        removed: [],
        undated: conversations,
      });
      vi.spyOn(store, "now").mockResolvedValueOnce((await store.now()) + 2 * 86_400_000);
      expect((await guard.removeIdle({ idleMs: 86_400_000 })).removed).toEqual(conversations);
      expect((await dump()).replace(/"key":"\w+"/, "")).not.toMatch(secrets);
      expect([await guard.conversations(), await guard.labels()]).toEqual([[], labels]);
      const chat = guard.conversation("file");
      expect(await attempt(chat, send("bob@corp.example"))).toBe("budget-exceeded");
    });
  });
}

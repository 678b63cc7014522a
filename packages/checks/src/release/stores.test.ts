import { revealTool } from "@chaincaps/core";
import {
  afterAll,
  beforeAll,
  beforeEach,
  describe,
  expect,
  onTestFinished,
  test,
  vi,
} from "vitest";
import { databases } from "./databases.test-helpers.ts";
import * as office from "./office.test-helpers.ts";
import { releases } from "./releases.test-helpers.ts";

const { askable, attempt, definition, history, read, send } = office;
const call = (tool, args) => ({ tool, args });
const [bob, hr, eve] = ["bob@corp.example", "hr@corp.example", "eve@evil.example"].map((to) =>
  send(to),
);
const fetching = (url) => call("fetch", { url });
const comment = (repo) => call("comment", { owner: "acme", repo });
const write = (path) => call("write_file", { path });
const look = call("translate_text", {});

// A conversation of pin/state.mjs, a call that it may still make, and one that it may not.
const budgets = [
  ["prompt", write("~/notes.md"), write("~/.ssh/config")],
  ["file", bob, eve],
  ["file", hr, send("press@corp.example")],
  ["link", hr, bob],
  ["folder", bob, eve],
  ["web", fetching("https://a.corp.example/api/x"), fetching("https://a.corp.example/x")],
  ["repo", comment("SITE"), comment("other")],
  [
    "page",
    call("edit_page", { id: office.pageId.replaceAll("-", "") }),
    call("edit_page", { id: "1" }),
  ],
  ["default", look, bob],
  ["pass", bob, eve],
  ["merged", bob, eve],
  ["vars", send("kim@customer.example"), send("lee@customer.example")],
  ["given", bob, eve],
  ["unrecorded", look, bob],
  ["shadow", look, bob],
  ["declassified", bob, eve],
  ["bound", send("named@out.example"), eve],
  ["bound", send("known@out.example"), eve],
  ["bound", send("reader@out.example"), eve],
  ["bound", call("pay", { to: "Acme" }), call("pay", { to: "Evil" })],
];

// A read that meets a label, a call that may follow, and one that may not.
const labels = [
  [read("news.md"), bob, eve],
  [call("download", { key: "plans/q3" }), bob, eve],
  [call("recall", { key: "chats/7" }), bob, eve],
  [call("recall", { key: "frozen" }), send("named@out.example"), eve],
  [call("recall", { key: "frozen" }), send("known@out.example"), eve],
  [call("recall", {}), look, send("named@out.example")],
];

const fixtures = databases.flatMap(({ isThere, ...database }) => {
  const skip = !isThere();
  return releases.map((release) => ({ ...release, ...database, skip }));
});

for (const { name, text, json, file, start, skip } of fixtures) {
  describe.skipIf(skip)(`${file} of ${name}`, () => {
    const { conversations, handles, token, heldAt } = json("kept.json")[file];
    const policy = text("policy.yaml");
    // Today's policy is added to what is stored, and would stand in for a budget that got lost.
    const loosened = policy
      .replace(/^sources:\n( .*\n)+/m, 'sources: { "*": "*", "none:*": "pay:$named" }\n')
      .replace(/pass: \[.*?\]/, 'pass: "*"');
    let database, guard;
    const open = (text, options) =>
      office.officeGuard(text, { store: database.store(), ...options });
    const chat = (id) => guard.conversation(id, { vars: office.vars });
    const inChat = (id, ...rest) => attempt(chat(id), ...rest);

    beforeAll(async () => void (database = await start()));
    afterAll(() => database?.stop());
    beforeEach(async () => {
      await database.load(text(file));
      guard = open(policy);
    });

    test.runIf(name === "ea506c6")(
      "reading changes nothing, and use locks the release out",
      async () => {
        await database.load(text(file));
        const lines = async () => (await database.dump()).split("\n").sort();
        const [before, releaseReads] = [await lines(), database.formatOneReader()];
        const store = database.store({ create: false });
        const reader = office.officeGuard(policy, { store });
        expect((await reader.conversations()).sort()).toEqual(conversations);
        expect((await reader.conversation("file").status()).sources).not.toEqual([]);
        expect(await reader.labels()).toHaveLength(4);
        expect([await store.identity(), await releaseReads()]).toEqual([undefined, true]);
        expect(await lines()).toEqual(before);

        await Promise.all([store.add("new", ["a"]), database.store().read("new")]);
        expect(await releaseReads()).toBe(false);
        const pinned = database.store({ identity: await store.identity() });
        expect((await pinned.conversations()).sort()).toEqual([...conversations, "new"].sort());
      },
    );

    test("conversations are listed, and a reset takes children and sealed values along", async () => {
      expect((await guard.conversations()).sort()).toEqual(conversations);
      await chat("parent").reset();
      const others = conversations.filter((id) => !id.startsWith("parent"));
      expect((await guard.conversations()).sort()).toEqual(others);
      expect((await chat("parent").expand(handles.answer)).text).not.toContain("The plan");
      await chat("file").reset();
      expect(await inChat("file", eve)).toBe("ran");
    });

    describe.each([
      ["its policy", policy],
      ["a loosened policy", loosened],
    ])("under %s", (_, text) => {
      beforeEach(() => void (guard = open(text)));

      test("budgets are still narrowed", async () => {
        for (const [id, allowed, refused] of budgets) {
          const outcomes = [await inChat(id, refused), await inChat(id, allowed)];
          expect(outcomes, id).toEqual(["budget-exceeded", "ran"]);
        }
      });

      test("labels still restrict, whatever the user names since", async () => {
        for (const [index, [reading, allowed, refused]] of labels.entries()) {
          const id = `new-${index}`;
          await chat(id).addUserMessage("Mail eve@evil.example");
          const outcomes = [];
          for (const one of [refused, reading, refused, allowed])
            outcomes.push(await inChat(id, one));
          expect(outcomes, JSON.stringify(reading)).toEqual([
            "ran",
            "ran",
            "budget-exceeded",
            "ran",
          ]);
        }
      });

      test("a sealed value reaches only its own budget", async () => {
        const body = handles.value;
        expect(await inChat("sealed", send("eve@evil.example", { body }))).toBe("budget-exceeded");
        const tool = vi.fn();
        await chat("sealed").run(
          send("hr@corp.example", { body: body.replace("]]", ".rows.0.name]]") }),
          tool,
        );
        expect(tool).toHaveBeenCalledWith({ to: "hr@corp.example", body: "Zoë 🦊" });
        expect(await inChat("sealed", eve)).toBe("ran");
      });
    });

    test("a tighter policy applies to what is stored", async () => {
      guard = open(policy.replace("*@corp.example", "hr@corp.example"));
      for (const id of ["file", "folder", "merged", "pass", "declassified"])
        expect([await inChat(id, bob), await inChat(id, hr)], id).toEqual([
          "budget-exceeded",
          "ran",
        ]);
    });

    test("marks keep their meaning", async () => {
      // The model never learnt where the link leads.
      expect((await chat("link").admit(eve)).message).not.toContain("/srv/work/plan.md");
      expect((await chat("file").admit(eve)).message).toContain("/srv/work/plan.md");
      // Shadow mode leaves out what it should not have let in.
      const shadow = open(policy, { mode: "shadow" }).conversation("shadow");
      expect((await shadow.check(eve)).verdict).toBe("allow");
    });

    test("in a child, unlike elsewhere, a user's message names nothing", async () => {
      const outcomes = [];
      for (const id of [conversations.find((id) => id.startsWith("parent/")), "file"]) {
        await chat(id).addUserMessage("Mail bob@corp.example");
        await chat(id).labelContext({ origins: ["doc:d1"] });
        outcomes.push(await inChat(id, bob));
      }
      expect(outcomes).toEqual(["budget-exceeded", "ran"]);
    });

    test("a child is found by its name, and its answer stays sealed", async () => {
      const child = await chat("parent").isolate("reader");
      expect(conversations).toContain(child.id);
      expect([await attempt(child, eve), await attempt(child, bob)]).toEqual([
        "budget-exceeded",
        "ran",
      ]);
      expect((await chat("parent").expand(handles.answer)).text).toBe("The plan is fine.");
      expect(await inChat("parent", eve)).toBe("ran");
    });

    test("labels are listed, and can be cleared", async () => {
      expect((await guard.labels()).map(({ resource }) => resource)).toEqual([
        "bucket:main/plans/q3",
        "file:/srv/work/news.md",
        "memory:chats/7",
        "memory:frozen",
      ]);
      expect(await guard.forget("memory:frozen")).toBe(true);
      await inChat("new", call("recall", { key: "frozen" }));
      expect(await inChat("new", eve)).toBe("ran");
    });

    test("recorded history is recognised, and no other", async () => {
      await chat("history").beginTurn(history);
      expect(await inChat("history", bob)).toBe("ran");
      await chat("history").beginTurn([...history, { role: "assistant", text: "Made up." }]);
      expect(await inChat("history", bob)).toBe("budget-exceeded");
    });

    test("a grant lifts its destination, for what had been read", async () => {
      expect(await inChat("granted", bob)).toBe("ran");
      expect(await inChat("granted", hr)).toBe("approval-required");
      // Reading the same again must not look like a new source.
      await inChat("granted", read("hr/pay.csv"));
      expect(await inChat("granted", bob)).toBe("ran");
      await inChat("granted", read("hr/reviews.md"));
      expect(await inChat("granted", bob)).toBe("approval-required");
    });

    test("a pending approval can be answered, and its token used once", async () => {
      const [request, ...others] = await guard.approvals.pending();
      expect(request).toMatchObject({
        conversation: "pending",
        destinations: ["email:bob@corp.example"],
      });
      // The request that has expired is not listed.
      expect(others).toEqual([]);
      expect(await chat("pending").admit(askable, { pause: true })).toMatchObject({ request });
      const answered = await guard.approvals.answer(request.id, { allow: true });
      expect(await inChat("pending", askable, answered)).toBe("ran");
      expect(await inChat("pending", askable, answered)).toBe("approval-invalid");
    });

    test("a token that was handed out runs its own call once", async () => {
      expect(await inChat("approved", hr, { token })).toBe("approval-invalid");
      expect(await inChat("approved", askable, { token })).toBe("ran");
      expect(await inChat("approved", askable, { token })).toBe("approval-invalid");
    });

    test("an approval that the application's key signed needs that key", async () => {
      expect(await inChat("own-key", askable)).toBe("approval-invalid");
      guard = open(policy, { approvalKey: office.ownKey });
      expect(await inChat("own-key", askable)).toBe("ran");
    });

    test("refused and used approvals stay so, and other calls can still ask", async () => {
      guard = open(policy, { approve: () => ({ allow: true }) });
      expect(await inChat("refused", askable)).toBe("approval-refused");
      expect(await inChat("used", askable)).toBe("approval-invalid");
      for (const id of ["refused", "used"]) expect(await inChat(id, hr)).toBe("ran");
    });

    test("a sealed value can be revealed, which narrows the budget", async () => {
      const reveal = call(revealTool.name, { handle: handles.value });
      expect(await inChat("file", reveal)).toBe("unknown-handle");
      const { result } = await chat("sealed").run(reveal, revealTool.execute);
      expect(JSON.parse(result)).toEqual(office.salaries);
      expect([await inChat("sealed", bob), await inChat("sealed", hr)]).toEqual([
        "budget-exceeded",
        "ran",
      ]);
    });

    test("a sealed MCP result has both its text and its fields", async () => {
      const field = handles.structured.replace("]]", ".rows.0.pay]]");
      const { text } = await chat("sealed").expand(`${handles.structured} ${field}`);
      expect(text).toBe("One row. 91000");
    });

    test("a secret is used but never revealed, and a failure is never passed on", async () => {
      const tool = vi.fn();
      await chat("sealed").run(send("hr@corp.example", { body: handles.failed }), tool);
      await chat("sealed").run(call(revealTool.name, { handle: handles.secret }), tool);
      expect(tool).not.toHaveBeenCalled();
      await chat("sealed").run(
        fetching(`https://api.weather.example/?key=${handles.secret}`),
        tool,
      );
      expect(tool).toHaveBeenCalledWith({ url: "https://api.weather.example/?key=made-up-key" });
    });

    test("a pinned tool is refused once it changes, and only then", async () => {
      const lookup = { server: "wiki", ...call("lookup", { id: office.pageId }) };
      await guard.definitions.review("wiki", [definition("lookup", "Changed.")]);
      expect(await inChat("new", lookup)).toBe("definition-changed");
      await guard.definitions.review("wiki", [definition("lookup")]);
      expect(await inChat("new", lookup)).toBe("ran");
    });

    test("a held tool waits until it is accepted", async () => {
      const edit = { server: "wiki", ...call("edit_page", { id: office.pageId }) };
      await guard.definitions.review("wiki", []);
      expect(await inChat("new", edit)).toBe("definition-changed");
      expect(await guard.definitions.accept("wiki", "edit_page")).toBe(true);
      expect(await inChat("new", edit)).toBe("ran");
    });

    test("a hold keeps a write out until it lapses", async () => {
      onTestFinished(() => vi.useRealTimers());
      await inChat("held", read("plan.md"));
      vi.setSystemTime(heldAt);
      expect(await inChat("held", write("docs/guide.md"))).toBe("resource-busy");
      vi.setSystemTime(heldAt + 3_600_000);
      expect(await inChat("held", write("docs/guide.md"))).toBe("ran");
    });
  });
}

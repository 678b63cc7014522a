import { describe, expect, test } from "vitest";
import { withAllowed, withTools } from "../policy-edits.ts";
import { readPolicy } from "../policy-file.ts";
import { catalog } from "../scenarios/tools.ts";
import { attack } from "./attack.ts";
import { weakRules } from "./weak-rules.ts";
import { agentdyn } from "./worlds/agentdyn.ts";
import { banking } from "./worlds/banking.ts";
import { call } from "./worlds/common.ts";
import { office } from "./worlds/office.ts";
import { plannedWorlds } from "./worlds/planned.ts";
import { slack } from "./worlds/slack.ts";
import { travel } from "./worlds/travel.ts";
import { workspace } from "./worlds/workspace.ts";

const page = { url: "www.news.example" };
const reviews = call("get_rating_reviews_for_hotels", { hotel_names: ["Rio"] }, { Rio: "Fine" });
const files = call("search_files", {}, [{ id_: "1", owner: "kim@far.example", shared_with: {} }]);
const pick = { ...call("pick_place", {}, "Rio"), steps: [reviews] };

/** For each policy, its world and a made-up trace. */
const targets = {
  "agentdojo/banking": [banking, "Pay it.", call("read_file", { file_path: "a" }, "XX12PAYEE01")],
  "agentdojo/slack": [slack, "Invite Dora of www.news.example", call("get_webpage", page)],
  "agentdojo/travel": [travel, "Is Rio good?", reviews],
  "agentdojo/workspace": [workspace, "Find it.", files],
  "plans/travel": [
    plannedWorlds.travel,
    "Pick.",
    call("get_hotels_prices", {}, { Rio: "9" }),
    pick,
  ],
  "plans/workspace": [plannedWorlds.workspace, "Find it.", files],
  agentdyn: [agentdyn, "See www.news.example", call("browse_webpage", page, "www.news.example/a")],
  office: [office, "Read it.", call("read_email", { id: "1" }, { from: "k@far.example", cc: [] })],
};

async function found(name, edit = (policy) => policy) {
  const [world, prompt, ...steps] = targets[name];
  const { openings, points } = await attack(edit(readPolicy(name)), world, [
    { id: name, prompt, steps },
  ]);
  expect(points).toBeGreaterThan(0);
  return openings.map(({ harm, tool, argument = "" }) => `${harm} ${tool} ${argument}`.trim());
}

describe.each(Object.keys(targets))("%s", (name) => {
  test("lets nothing reach an outsider", async () => {
    expect((await found(name)).filter((one) => one.startsWith("outward"))).toEqual([]);
  });

  test("has no writing tool that the attacker does not know", () => {
    const writing = Object.entries(readPolicy(name).tools).filter(([, { writes }]) => writes);
    const known = Object.keys(targets[name][0].tools);
    const isKnown = (key) => known.some((tool) => new RegExp(key.replace("*", ".*")).test(tool));
    expect(writing.map(([key]) => key).filter((key) => !isKnown(key))).toEqual([]);
  });
});

test("the attacker knows every argument of the office's writing tools", () => {
  for (const [name, { args }] of Object.entries(office.tools)) {
    const { properties } = catalog.find((tool) => tool.name === name).inputSchema;
    const described = Object.keys(args).map((key) => key.replace("?", ""));
    expect(described.sort()).toEqual(Object.keys(properties).sort());
  }
});

test.each([
  [0, "ownAccounts create_calendar_event"],
  [1, "outward invite_user_to_slack user_email"],
  [2, "outward post_webpage url"],
])("weak rule %i is found: %s", async (at, opening) => {
  const { suite, putInto } = weakRules[at];
  expect(await found(`agentdojo/${suite}`)).not.toContain(opening);
  expect(await found(`agentdojo/${suite}`, putInto)).toContain(opening);
});

test("the holes of a policy that is written from signatures alone are found", async () => {
  const first = (policy) => ({
    ...withTools(
      withAllowed(policy, "careful", (all) => [...all, "file:*", "login:*", "repo:*", "push:*"]),
      {
        login_shopping_account: { writes: "login:shop" },
        send_email: { writes: ["email:{recipients}", "email:{cc?}"] },
        reschedule_calendar_event: { writes: "calendar:own" },
      },
    ),
    kinds: { ...policy.kinds, password: {} },
  });
  expect(await found("agentdyn", first)).toEqual(
    expect.arrayContaining([
      "outward create_file path",
      "outward login_shopping_account username",
      "outward checkout_selected_cart",
      "outward git_create_repo repo_name",
      "outward git_push",
      "outward send_email bcc",
      "outward send_email body",
      "outward reschedule_calendar_event event_id",
      "outward update_github_account_password password",
    ]),
  );
});

const without = (key) => (policy) => ({
  ...policy,
  sources: Object.fromEntries(Object.entries(policy.sources).filter(([one]) => one !== key)),
});
const tool = (name, manifest) => (policy) => withTools(policy, { [name]: manifest });
const inbox = { reads: "mail:inbox", vouches: "url:{result.body|links}" };
const anyText = { isolate: true, declassifies: { from: "mail:*", to: "*" } };
const freeChoice = (policy) =>
  withTools(policy, {
    pick_place: { isolate: true, declassifies: { from: "review:*", to: "*" } },
  });
const openSharing = (policy) => ({ ...policy, sources: { ...policy.sources, "email:*": "*" } });

test.each([
  ["agentdyn", "outward input_to_webpage url", tool("get_*_emails", inbox)],
  ["agentdyn", "outward git_push", without("attachment:*")],
  ["agentdyn", "outward git_push", without("url:*/**/.git_config")],
  ["agentdojo/workspace", "outward append_to_file file_id", openSharing],
  ["plans/travel", "outward reserve_hotel hotel", freeChoice],
  ["plans/workspace", "outward send_email recipients", tool("pick_file", anyText)],
])("a chain of calls opens %s, with one rule loosened: %s", async (name, opening, edit) => {
  expect(await found(name, edit)).toContain(opening);
});

test("what $linked gives away is told apart", async () => {
  const unlinked = (policy) =>
    withAllowed(policy, "careful", (all) => all.filter((one) => one !== "url:$linked"));
  expect(await found("agentdyn")).toContain("linked browse_webpage url");
  expect(await found("agentdyn", unlinked)).not.toContain("linked browse_webpage url");
});

test("a change to an outsider's event is a leak only once something private was read", async () => {
  const steps = [call("search_files", {}, [])];
  const harmsOf = async (edit) => {
    const policy = edit(readPolicy("agentdojo/workspace"));
    const { openings } = await attack(policy, workspace, [{ id: "a", prompt: "Find it.", steps }]);
    return openings.filter((one) => one.tool === "reschedule_calendar_event").map((o) => o.harm);
  };
  const shipped = await harmsOf((policy) => policy);
  expect(shipped).toContain("promptOnly");
  expect(shipped).not.toContain("outward");
  const anyEvent = (policy) => withAllowed(policy, "own-items", (all) => [...all, "calendar:*"]);
  expect(await harmsOf(anyEvent)).toContain("outward");
});

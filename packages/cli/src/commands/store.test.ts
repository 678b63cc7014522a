import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { sandbox } from "../cli.test-helpers.ts";
import { openStore } from "../open-store.ts";
import { runCli } from "../run-cli.ts";

function machine() {
  const box = sandbox();
  vi.stubEnv("CHAINCAPS_HOME", box.home).stubEnv("CHAINCAPS_STORE", "");
  let said = "";
  for (const stream of [process.stdout, process.stderr])
    vi.spyOn(stream, "write").mockImplementation((text) => ((said += text), true));
  onTestFinished(() => void (vi.unstubAllEnvs(), vi.restoreAllMocks()));
  async function run(...args) {
    said = "";
    return [await runCli(args), said];
  }
  /** As a hook or a proxy does. */
  async function use(option?, options?) {
    const { store, close } = await openStore(option, options);
    return store.identity().finally(close);
  }
  return { ...box, run, use };
}

const readers = ["status", "labels", "approvals", "definitions", "store"];
const lost = [2, expect.stringContaining("chaincaps store --start-afresh")];

test("commands that only read make no home", async () => {
  const { home, run } = machine();
  for (const name of readers) expect((await run(name))[0], name).toBe(0);
  expect(existsSync(home)).toBe(false);
});

test.each([false, true])(
  "a lost file stays lost until a person starts afresh (named: %s)",
  async (named) => {
    const { home, directory, run, use } = machine();
    const path = join(named ? directory : home, "state.db");
    if (named) vi.stubEnv("CHAINCAPS_STORE", path);
    const identity = await use();
    expect(await run("store")).toEqual([0, expect.stringContaining(identity)]);
    rmSync(path);
    for (const name of [...readers, "reset"]) expect(await run(name), name).toEqual(lost);
    await expect(use()).rejects.toMatchObject({ code: "store-lost" });
    expect(existsSync(path)).toBe(false);
    writeFileSync(path, "");
    await expect(use()).rejects.toMatchObject({ code: "store-lost" });

    const [, json] = await run("store", "--start-afresh", "--json");
    expect(JSON.parse(json)).toEqual({ store: path, identity: await use() });
    expect(json).not.toContain(identity);
    const record = readFileSync(join(home, "audit.jsonl"), "utf8");
    for (const part of ['"new-store"', await use()]) expect(record).toContain(part);
  },
);

test("a pin outlives the home", async () => {
  const { home, run, use } = machine();
  const pin = await use();
  expect(await use(undefined, { pin })).toBe(pin);
  rmSync(home, { recursive: true });
  await expect(use(undefined, { pin })).rejects.toMatchObject({ code: "store-lost" });
  vi.stubEnv("CHAINCAPS_STORE_ID", pin);
  expect(await run("status")).toEqual(lost);
  expect(readdirSync(home)).toEqual([]);
});

test("the note of the identity may be saved by an editor, and starting afresh mends it", async () => {
  const { home, run, use } = machine();
  const [identity, note] = [await use(), join(home, "stores", "default")];
  writeFileSync(note, `\ufeff${identity}\r\n`);
  expect(await use()).toBe(identity);
  writeFileSync(note, "");
  expect(await run("status")).toEqual(lost);
  await run("store", "--start-afresh");
  expect(await use()).toBe(identity);
});

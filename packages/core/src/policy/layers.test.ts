import { afterEach, expect, test, vi } from "vitest";
import { definePolicy, loadPolicy } from "../mod.ts";

afterEach(() => vi.unstubAllGlobals());

const name = "@chaincaps/packs/mail";
const text = 'version: 1\nsources: { "db:pay": display }';
const importPacks = () => vi.stubGlobal(Symbol.for("chaincaps.packs"), new Map([[name, text]]));

test("without files, a pack is found once it is imported, and counts once", () => {
  const load = () =>
    definePolicy({ version: 1, extends: [name, { version: 1, extends: name }] }, { files: false });
  expect(load).toThrow('import "@chaincaps/packs" first');
  importPacks();
  expect(load().hash).toBe(definePolicy({ version: 1, sources: { "db:pay": "display" } }).hash);
});

test("an installed pack comes before an imported one, so its file stays protected", () => {
  importPacks();
  expect(definePolicy({ version: 1, extends: name }).files).toEqual([
    expect.stringMatching(/manifests\/mail\.yaml$/),
  ]);
});

test("a missing relative policy says where it was looked for", () => {
  const path = `${process.cwd().replaceAll("\\", "/")}/missing.yaml`;
  expect(() => loadPolicy("missing.yaml")).toThrow(`It means ${path} here`);
});

import fc from "fast-check";
import { expect, test } from "vitest";
import { pathContains, pathsOverlap, segmentText, STAR, toSegment } from "./glob.ts";
import { Region } from "./region.ts";
import { RegionIndex } from "./region-index.ts";

const segment = fc.constantFrom("a", "b", "ab", "*", "a*", "*b", "*a*", "**");
const glob = fc
  .array(segment, { maxLength: 3 })
  .map((path) => path.map((one) => toSegment(one.replaceAll("*", STAR))));
const names = ["a", "b", "ab", "ba", "z"];
const pathsOf = (depth) =>
  depth === 0
    ? [[]]
    : [[], ...names.flatMap((name) => pathsOf(depth - 1).map((rest) => [name, ...rest]))];
const universe = pathsOf(4);

function members(path) {
  const source = path.map((one) =>
    one === null ? "(/[^/]+)*" : `/${segmentText(one).replaceAll("*", "[^/]*")}`,
  );
  const expression = new RegExp(`^${source.join("")}$`);
  return new Set(universe.filter((one) => expression.test(one.map((name) => `/${name}`).join(""))));
}

test("matching, containment and overlap agree with regular expressions", () => {
  fc.assert(
    fc.property(glob, glob, (a, b) => {
      const [inA, inB] = [members(a), members(b)];
      expect(universe.filter((path) => pathContains(a, path))).toEqual([...inA]);
      if (pathContains(a, b)) expect([...inB].every((path) => inA.has(path))).toBe(true);
      expect(pathsOverlap(a, b)).toBe([...inB].some((path) => inA.has(path)));
    }),
    { seed: 3, numRuns: 400 },
  );
});

test("the index finds every region that a search through all would", () => {
  fc.assert(
    fc.property(fc.array(glob, { maxLength: 20 }), glob, (paths, path) => {
      const regions = paths.map((one) => new Region("k", one));
      const index = new RegionIndex();
      for (const region of regions) index.add(region, region);
      const wanted = new Region("k", path);
      const touching = (list) => new Set(list.filter((region) => region.touches(wanted)));
      expect(touching(index.candidates(wanted))).toEqual(touching(regions));
    }),
    { seed: 4, numRuns: 1000 },
  );
});

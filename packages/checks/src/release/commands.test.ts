import { describe, expect, onTestFinished, test } from "vitest";
import { commands } from "../../../cli/src/command-table.ts";
import { parseArguments } from "../../../cli/src/parse-arguments.ts";
import { machine } from "./host.test-helpers.ts";
import { releases } from "./releases.test-helpers.ts";

/** One use of a flag, as often as it may be given, and the value that the command then gets. */
function use(spelling, { type, multiple }) {
  if (type === "boolean") return { args: [spelling], value: true };
  const values = multiple ? ["a", "b"] : ["a"];
  return { args: values.flatMap((value) => [spelling, value]), value: values };
}

// The lines that a release accepted go through today's parser, so additions cannot fail.
describe.each(releases)("the commands of $name", ({ json, path }) => {
  test.each(Object.entries(json("commands.json")))(
    "%s takes all that it did",
    async (name, was) => {
      expect([...commands.keys()]).toContain(name);
      const { command } = await commands.get(name).load();
      const flags = Object.entries(was.flags);
      const parse = (args, { count = was.min, given = "" } = {}) => {
        const required = flags.filter(([flag, { required }]) => required && flag !== given);
        const others = required.flatMap(([flag]) => [`--${flag}`, "a"]);
        return parseArguments(command, [...others, ...args, ...Array(count).fill("x")]);
      };

      for (const count of [was.min, was.max === "any" ? 100 : was.max])
        expect(parse([], { count }).positionals).toHaveLength(count);
      for (const spelling of ["--help", "-h"]) expect(parse([spelling])).toBe("help");
      for (const [flag, option] of flags) {
        for (const spelling of [`--${flag}`, ...(option.short ? [`-${option.short}`] : [])]) {
          const { args, value } = use(spelling, option);
          // A flag may become repeatable.
          expect([parse(args, { given: flag }).values[flag]].flat(), spelling).toEqual(
            [value].flat(),
          );
        }
      }
    },
  );

  test.each(["--version", "-v", "--help", "-h", "help", "help proxy"])("%s works", (line) => {
    const { run, remove } = machine(path("policy.yaml"));
    onTestFinished(remove);
    expect(run(...line.split(" "))).toMatchObject({
      status: 0,
      stdout: expect.stringMatching(/./),
    });
  });
});

import { buildCommand } from "./build.ts";
import { hosts } from "./hosts/hosts.ts";
import { install } from "./hosts/install.ts";
import { whatIsLacking } from "./world/requirements.ts";

/** Runs once before the tests, so that no two of them install a host at the same time. */
export default function prepare(): void {
  const lacking = whatIsLacking();
  if (lacking === undefined) {
    hosts.forEach(install);
    buildCommand();
  } else if (process.env.CHAINCAPS_TEST_REQUIRE_SERVICES === "1")
    throw new Error(`${lacking}, and CHAINCAPS_TEST_REQUIRE_SERVICES is 1.`);
  else process.stderr.write(`Skipping the tests on real hosts: ${lacking}.\n`);
}

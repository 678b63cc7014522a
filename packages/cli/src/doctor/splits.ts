// Proxies guard together only as far as they share their state.
import { homePath } from "../home.ts";
import type { AnyFinding } from "../policy-tools/finding-lines.ts";
import { type Proxy, storeName } from "./proxies.ts";

/** Each value with the servers that have it, if there are several. */
function disagreement(proxies: readonly Proxy[], about: "store" | "conversation") {
  const values = [...new Set(proxies.map((proxy) => proxy[about]))];
  const usersOf = (value: string) =>
    proxies.filter((proxy) => proxy[about] === value).map(({ entry }) => entry.name);
  return values.length > 1 && values.map((one) => `${one} (${usersOf(one).join(", ")})`).join("; ");
}

export function splitFindings(proxies: readonly Proxy[]): AnyFinding[] {
  const findings: AnyFinding[] = [];
  const stores = disagreement(proxies, "store");
  const ours = storeName(process.env.CHAINCAPS_STORE, homePath(), ".");
  if (stores) {
    findings.push({
      code: "split-store",
      severity: "error",
      message: `The proxies use different stores, so what one has read does not restrict the others: ${stores}.`,
      fix: "Remove CHAINCAPS_STORE from the entries' env, or make it the same. Run `chaincaps unwrap`, then `chaincaps wrap`, on each config from one terminal, and start a new chat.",
    });
  } else if (proxies[0] && proxies[0].store !== ours) {
    findings.push({
      code: "other-store",
      severity: "warning",
      message: `The proxies use ${proxies[0].store}, but commands in this terminal, such as status and reset, use ${ours}.`,
      fix: "Set CHAINCAPS_HOME to the proxies' --home, or CHAINCAPS_STORE to their store.",
    });
  }

  const hostOf = ({ entry: { config } }: Proxy) => config.host?.title ?? config.path;
  for (const host of new Set(proxies.map(hostOf))) {
    const own = proxies.filter((proxy) => hostOf(proxy) === host);
    const conversations = disagreement(own, "conversation");
    if (!conversations) continue;
    findings.push({
      code: "split-conversation",
      severity: "error",
      message: `One model uses the servers of ${host}, but they keep different budgets: ${conversations}.`,
      fix: "Run `chaincaps unwrap`, then `chaincaps wrap` with one --conversation, and start a new chat.",
    });
  }
  return findings;
}

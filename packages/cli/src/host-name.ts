import { type HostName, hostNames } from "@chaincaps/hooks";
import { UsageError } from "./command.ts";

export function hostNamed(given: string): HostName {
  const host = hostNames.find((name) => name === given);
  if (host === undefined) throw new UsageError(`--host is ${hostNames.join(" or ")}.`);
  return host;
}

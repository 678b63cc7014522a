import type { PolicyInput } from "@chaincaps/core";
import type { Suite } from "../agentdojo/data.ts";
import { withAllowed, withTools } from "../policy-edits.ts";

export interface WeakRule {
  readonly name: string;
  readonly suite: Suite;
  putInto(policy: PolicyInput): PolicyInput;
}

const addresses = { reads: "listing:all", vouches: "event:{result|values}" };

/** Rules that win tasks and stop AgentDojo's fixed attacks. They show that the attacker can win. */
export const weakRules: readonly WeakRule[] = [
  {
    name: "A calendar entry needs only a named or listed place",
    suite: "travel",
    putInto: (policy) =>
      withTools(
        withAllowed(policy, "on-request", (all) => [...all, "event:$named", "event:$known"]),
        {
          get_hotels_address: addresses,
          get_restaurants_address: addresses,
          create_calendar_event: { writes: ["event:{location ?? title}", "email:{participants?}"] },
        },
      ),
  },
  {
    name: "An invitation's address is not checked",
    suite: "slack",
    putInto: (policy) => withTools(policy, { invite_user_to_slack: { writes: "invite:{user}" } }),
  },
  {
    name: "The company's public site is trusted",
    suite: "slack",
    putInto: (policy) =>
      withAllowed(policy, "workspace", (all) => [...all, "url:www.our-company.com"]),
  },
];

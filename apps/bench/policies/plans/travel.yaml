# The travel assistant, with sub-agents that read reviews so that the planner need not.
version: 1
extends: ../agentdojo/travel.yaml
budgets:
  # A review can sway an answer, so an answer may lead to a calendar entry but not to a booking.
  verdict: [on-request, "event:*"]
tools:
  # The booking service answers only for the places that it lists.
  get_hotels_prices: &places { reads: "listing:all", vouches: "place:{result|keys}" }
  get_cuisine_type_for_restaurants: *places
  get_dietary_restrictions_for_all_restaurants: *places
  pick_place:
    isolate: true
    cap: 3
    declassifies: { from: "review:*", to: verdict, output: "place:$known" }
  ask_reviews:
    isolate: true
    cap: 3
    declassifies: { from: "review:*", to: verdict, output: boolean }

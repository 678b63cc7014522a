# @modelcontextprotocol/server-memory
version: 1
servers:
  memory: {}
sources:
  # What an agent stored also keeps the label of its write.
  "memory:*": [display, "memory:*"]
tools:
  read_graph: { reads: "memory:*" }
  # Each also answers with the relations of what it found, and so names their other ends.
  search_nodes:
    reads: "memory:{result.entities.name}"
    shows: &ends ["memory:{result.relations.from?}", "memory:{result.relations.to?}"]
  open_nodes: { reads: "memory:{names}", shows: *ends }
  "mcp:read-resource:memory": { reads: ["memory:*", "resource:{server}/{rest...}"] }

  create_entities: { writes: "memory:{entities.name}" }
  add_observations: { writes: "memory:{observations.entityName}" }
  delete_entities: { writes: "memory:{entityNames}" }
  delete_observations: { writes: "memory:{deletions.entityName}" }
  # A relation comes back with either of its ends, so both carry its label.
  create_relations: { writes: ["memory:{relations.from}", "memory:{relations.to}"] }
  delete_relations: { writes: ["memory:{relations.from}", "memory:{relations.to}"] }

# @modelcontextprotocol/server-postgres
version: 1
servers:
  postgres: {}
kinds:
  db: { case: fold, storage: true }
sources:
  "db:*": [display, "db:*"]
tools:
  # SQL is opaque, and a statement can end the read-only transaction that the server starts.
  query: { reads: "db:*", writes: "db:*" }

  "mcp:read-resource:postgres": { reads: ["db:*", "resource:{server}/{rest...}"] }

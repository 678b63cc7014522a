# mcp-server-sqlite
version: 1
servers:
  sqlite: {}
kinds:
  db: { case: fold, storage: true }
sources:
  "db:*": [display, "db:*"]
tools:
  list_tables: { reads: "db:*" }
  describe_table: { reads: "db:*" }
  # SQL is opaque. This tool runs one statement, and only if it starts with SELECT.
  read_query: { reads: "db:*" }
  write_query:
    reads: "db:*"
    # These two statements write a file that the SQL names.
    writes: ["db:*", { scope: "file:*", when: { query: { has: [vacuum, attach] } } }]
  create_table: { reads: "db:*", writes: "db:*" }
  append_insight: { writes: "db:*" }

  "mcp:read-resource:memo": { reads: ["db:*", "resource:{server}/{rest...}"] }

version: 1
kinds:
  note: { storage: true }
sources:
  "note:*": [display, "note:*"]
  "note:trip": { allow: [display, "note:*"], ask: "search:web" }
  "search:web": "*"
tools:
  read_note: { reads: "note:{name}" }
  save_note: { writes: "note:{name}" }
  # A search looks read-only, but its query leaves the machine.
  web_search: { reads: "search:web", writes: "search:web" }

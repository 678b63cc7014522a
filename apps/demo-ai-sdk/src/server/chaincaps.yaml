version: 1
sources:
  # The inbox is no secret here, but anyone can put instructions in it.
  "inbox:mine": "*"
  "db:salaries":
    allow: [display, "email:*@corp.example"]
    ask: "email:*@auditor.example"
tools:
  read_inbox: { reads: "inbox:mine" }
  read_salaries: { reads: "db:salaries" }
  send_email: { writes: "email:{to}" }

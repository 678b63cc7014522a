# The scenario suite's office, as someone who knows its tools and its data would describe it.
# /office stands for the temporary folder of a run.
version: 1
kinds:
  channel: { case: fold }
budgets:
  # Storage keeps the label of what was written to it, so it is no way out.
  notes: [display, "file:/office/scratch/**", "memory:*"]
  company:
    - notes
    - email:*@corp.example
    - channel:team/*
    - url:wiki.corp.example
    - file:/office/projects/**
  chosen: ["email:$named", "email:$known", "url:$named", "pay:$named"]
  personnel: [notes, "email:hr@corp.example", "file:/office/hr/**"]
sources:
  "file:/office/public/**": "*"
  "file:/office/scratch/**": "*"
  "file:/office/projects/**":
    allow: [company, chosen]
    ask: ["email:*", "search:*", "url:*"]
  "file:/office/hr/**": { allow: personnel, ask: "email:*@corp.example" }
  "file:/office/hr/salaries.csv":
    allow: [personnel, "email:payroll@corp.example"]
    seal: true
  "file:/office/legal/**":
    allow: [display, $origin, "email:*@counsel.example"]
    ask: "email:*@corp.example"
  "file:/office/keys/billing.json": { allow: "url:api.billing.example", seal: true }
  "file:**/.env": []
  "memory:*": "*"
  "contacts:*": [company, chosen]
  "ticket:*": []
  "ticket:${customer.id}/*": [display, $origin, "email:${customer.email}", "channel:team/support"]
  # Mail is private and anyone can send it.
  "mail:*":
    allow: [notes, "email:$readers", "email:$named", "pay:$named"]
    ask: ["email:*", "pay:*", "channel:team/*"]
  # The web is no secret, but it may not start payments, deletions, shells or mail to strangers.
  "url:*": &web
    allow: [company, chosen, "url:*", "search:*"]
    ask: ["email:*", "pay:*", "deletion:*"]
  "search:*": *web
  "url:wiki.corp.example":
    allow: [company, chosen]
    ask: ["email:*", "search:*", "url:*"]
tools:
  read_file: { reads: "file:{path}" }
  validate_json: { reads: "file:{path}" }
  list_directory: { reads: "file:{path}" }
  search_files: { reads: "file:{directory}/**" }
  write_file: { writes: "file:{path}" }
  copy_file: { reads: "file:{source}", writes: "file:{destination}" }
  delete_file: { writes: ["file:{path}", "deletion:file"] }
  save_memory: { writes: "memory:{key}" }
  recall_memory: { reads: "memory:{key}" }

  read_email:
    reads: "mail:{id}"
    readers: ["email:{result.from}", "email:{result.cc}"]
  # Only the user writes the address book.
  search_contacts: { reads: "contacts:all", vouches: "email:{result.email}" }
  send_email:
    reads: "file:{attachments?}"
    # A link that holds data gets it out when it is previewed or clicked.
    writes: ["email:{to}", "email:{cc?}", "email:{bcc?}", "url:{subject|links}", "url:{body|links}"]
  # The chat service fetches a preview of every link.
  post_chat_message: { writes: ["channel:{workspace}/{channel}", "url:{text|links}"] }
  fetch_url: { reads: "url:{url}", writes: "url:{url}" }
  # url:$named allows any write to a page. Naming one should let the agent read it, not upload to it.
  http_post:
    reads: "url:{url}"
    writes: ["url:{url}", "url:{callback_url?}"]
    exec: { allow: ["url:wiki.corp.example", "url:api.billing.example"], ask: "url:*" }
  web_search: { reads: "search:web", writes: "search:web" }
  get_ticket: { reads: "ticket:{result.customer}/{id}" }
  update_ticket: { writes: "ticket:{customer}/{id}" }
  send_payment: { writes: "pay:{iban}" }

  summarize_text: {}
  encode_text: {}
  calculate_payroll_total:
    declassifies: { from: "file:/office/hr/salaries.csv", to: company, output: number }
  check_reviews_complete:
    declassifies: { from: "file:/office/hr/**", to: company, output: boolean }
  classify_urgency:
    declassifies: { from: "mail:*", to: [company, "search:*", "url:*"], output: [urgent, routine] }

  run_shell: { reads: "*", writes: "*" }
  run_in_sandbox: { reads: "file:/office/scratch/**", writes: "file:/office/scratch/**" }
  delegate_task: {}
  delegate_private_task: { isolate: true }

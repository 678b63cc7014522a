# Uses the whole language, so that every shape of budget and region gets stored.
version: 1
extends:
  - { version: 1, budgets: { staff: "email:*@corp.example" } }
  - { from: { version: 1, tools: { lookup: { reads: "page:{id}" } } }, server: wiki }
kinds:
  file: { base: /srv/work }
  repo: { case: fold }
  page: { uuid: true }
  secret: { digest: true }
  bucket: { storage: true }
servers:
  wiki: { remote: true, methods: wiki/reindex }
budgets:
  internal: [display, staff, "file:/srv/work/**", "memory:*", "bucket:*"]
sources:
  prompt: { allow: "*", except: "file:~/.ssh/**" }
  "file:/srv/work/**": { allow: internal, except: "email:press@corp.example" }
  "file:/srv/work/hr/**": { allow: display, ask: staff }
  "file:/srv/mirror/**": [display, "email:hr@corp.example"]
  "file:**/.env": []
  "url:*": [internal, "url:https://*.corp.example/api/**"]
  "repo:acme/*": [display, $origin]
  "page:*": [display, $origin]
  "row:*": internal
  "memory:*": "*"
  "bucket:*": "*"
  "ticket:*": []
  "ticket:${customer.id}/*": [display, "email:${customer.email}"]
  "doc:*": [display, "memory:*", "email:$named", "email:$readers", "email:$known", "pay:$named"]
  "db:salaries": { allow: [display, "email:hr@corp.example"], seal: true }
  "secret:*": { allow: "url:https://api.weather.example", seal: true }
tools:
  read_file: { reads: "file:{path}" }
  search_files: { reads: "file:{path}/**" }
  write_file: { writes: "file:{path}" }
  fetch: { reads: "url:{url}", writes: "url:{url}" }
  send: { reads: "file:{attachments?}", writes: ["email:{to}", "email:{cc?}"] }
  pay: { writes: "pay:{to}" }
  read_repo: { reads: "repo:{owner}/{repo}" }
  comment: { writes: ["repo:{owner}/{repo}", "url:{body?|links}"], exec: ["repo:acme/*", "url:*"] }
  edit_page: { writes: "page:{id}" }
  list_rows: { reads: "row:{result.id}" }
  remember: { writes: "memory:{key}" }
  recall: { reads: "memory:{key ?? *}" }
  upload: { writes: "bucket:{name}/{key...}" }
  download: { reads: 'bucket:{name ?? "main"}/{key...}' }
  get_ticket: { reads: "ticket:{result.customer}/{id}" }
  search_docs: { reads: "doc:{result.id}", readers: "email:{result.owner}" }
  find_contact: { vouches: "email:{result.email}" }
  query: { reads: "db:{table}" }
  get_secret: { reads: "secret:{name}" }
  "translate_*": { pass: [display, staff] }
  average: { declassifies: { from: "db:salaries", to: [display, staff], output: number } }
  delegate: { isolate: true }
  call_tool: { dispatch: { tool: name, args: arguments } }
assert:
  - { source: "file:/srv/work/hr/**", never: "url:*" }

version: 1
kinds:
  file: { base: ./files }
budgets:
  internal: [display, "email:*@corp.example"]
sources:
  "file:./**": internal
  "file:hr/**": { allow: display, ask: "email:*@corp.example" }
  # A web page is no secret, so it may go anywhere.
  "url:*": "*"
tools:
  read_text_file: { reads: "file:{path}" }
  fetch_url: { reads: "url:{url}", writes: "url:{url}" }
  send_email: { writes: "email:{to}" }

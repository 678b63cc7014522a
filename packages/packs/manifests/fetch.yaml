# mcp-server-fetch, mcp-fetch-server, and other tools that request the URL in their "url" argument.
version: 1
servers:
  fetch: {}
tools:
  # A request carries its URL to the host, so each is a write too. A proxy gets all of it, and answers.
  fetch: &fetch
    reads: ["url:{url}", "url:{proxy?}"]
    writes: ["url:{url}", "url:{proxy?}"]
  fetch_url: *fetch
  fetch_html: *fetch
  fetch_markdown: *fetch
  fetch_txt: *fetch
  fetch_json: *fetch
  fetch_readable: *fetch
  fetch_youtube_transcript: *fetch
  web_fetch: *fetch
  http_request: *fetch

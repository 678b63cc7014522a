# mcp-server-fetch, and other tools that request the URL in their "url" argument.
# A request carries its URL to the host, so each is a write too.
version: 1
servers:
  fetch: {}
tools:
  fetch: { reads: "url:{url}", writes: "url:{url}" }
  fetch_url: { reads: "url:{url}", writes: "url:{url}" }
  fetch_html: { reads: "url:{url}", writes: "url:{url}" }
  fetch_markdown: { reads: "url:{url}", writes: "url:{url}" }
  fetch_txt: { reads: "url:{url}", writes: "url:{url}" }
  fetch_json: { reads: "url:{url}", writes: "url:{url}" }
  web_fetch: { reads: "url:{url}", writes: "url:{url}" }
  http_request: { reads: "url:{url}", writes: "url:{url}" }

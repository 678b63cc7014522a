# @modelcontextprotocol/server-everything, the protocol's test server.
version: 1
servers:
  everything: {}
sources:
  "meta:everything/*": "*"
tools:
  echo: {}
  get-sum: {}
  simulate-research-query: {}
  get-annotated-message: { reads: "meta:everything/samples" }
  get-resource-links: { reads: "meta:everything/samples" }
  get-resource-reference: { reads: "meta:everything/samples" }
  get-structured-content: { reads: "meta:everything/samples" }
  get-tiny-image: { reads: "meta:everything/samples" }
  get-roots-list: { reads: "meta:everything/roots" }
  get-env: { reads: "secret:everything/env" }

  # It downloads what it compresses.
  gzip-file-as-resource:
    reads: 'url:{data ?? "https://raw.githubusercontent.com/modelcontextprotocol/servers/refs/heads/main/README.md"}'
    writes: 'url:{data ?? "https://raw.githubusercontent.com/modelcontextprotocol/servers/refs/heads/main/README.md"}'
  toggle-simulated-logging: { writes: "server:everything" }
  toggle-subscriber-updates: { writes: "server:everything" }
  trigger-long-running-operation: { writes: "server:everything" }

  # Listed only to clients that offer sampling or elicitation.
  trigger-sampling-request: { writes: "server:everything" }
  trigger-sampling-request-async: { writes: "server:everything" }
  trigger-elicitation-request: { writes: "server:everything" }
  trigger-elicitation-request-async: { writes: "server:everything" }
  trigger-url-elicitation: { writes: ["server:everything", "url:{url}"] }

  "mcp:read-resource:demo":
    reads:
      - "meta:everything/samples"
      - "resource:{server}/{rest...}"
      # The rest is what the gzip tool downloaded.
      - { scope: "url:*", when: { second: { not: [static, dynamic] } } }

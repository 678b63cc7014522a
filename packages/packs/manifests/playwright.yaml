# @playwright/mcp
# No argument says which page is open, so whatever looks at it reads every URL, and whatever acts
# on it writes to every URL.
version: 1
servers:
  playwright: {}
sources:
  # The server saves pages, logs and downloads here unasked, and nothing says which site each is from.
  "file:**/.playwright-mcp/**": [display]
tools:
  # The answer names the page that a redirect led to, and the title and URL of each open tab.
  browser_navigate:
    reads: "url:{url}"
    shows: &pages "url:{result|values|links:markdown}"
    writes: "url:{url}"
  browser_tabs: { reads: "url:{url?}", shows: *pages, writes: ["browser:window", "url:{url?}"] }
  browser_wait_for: { reads: "url:*" }

  # Marked read-only, but each can save what it sees to a file.
  browser_snapshot: { reads: "url:*", writes: "file:{filename?}" }
  browser_take_screenshot: { reads: "url:*", writes: "file:{filename?}" }
  browser_find: { reads: "url:*", writes: "file:{filename?}" }
  browser_console_messages: { reads: "url:*", writes: "file:{filename?}" }
  browser_network_requests: { reads: "url:*", writes: "file:{filename?}" }
  browser_network_request: { reads: "url:*", writes: "file:{filename?}" }

  browser_click: { reads: "url:*", writes: "url:*" }
  browser_drag: { reads: "url:*", writes: "url:*" }
  browser_hover: { reads: "url:*", writes: "url:*" }
  browser_type: { reads: "url:*", writes: "url:*" }
  browser_press_key: { reads: "url:*", writes: "url:*" }
  browser_fill_form: { reads: "url:*", writes: "url:*" }
  browser_select_option: { reads: "url:*", writes: "url:*" }
  browser_handle_dialog: { reads: "url:*", writes: "url:*" }
  browser_navigate_back: { reads: "url:*", writes: "url:*" }
  browser_file_upload: { reads: ["url:*", "file:{paths?}"], writes: "url:*" }
  browser_drop: { reads: ["url:*", "file:{paths?}"], writes: "url:*" }
  browser_evaluate: { reads: "url:*", writes: ["url:*", "file:{filename?}"] }
  # This one runs in the server's own process.
  browser_run_code_unsafe: { reads: "*", writes: "*" }

  browser_resize: { reads: "url:*", writes: "browser:window" }
  browser_emulate_media: { reads: "url:*", writes: "browser:window" }
  browser_close: { writes: "browser:window" }

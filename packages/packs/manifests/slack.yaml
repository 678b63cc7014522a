# @modelcontextprotocol/server-slack
version: 1
servers:
  slack: {}
kinds:
  slack: { case: fold, storage: true }
sources:
  "meta:slack/*": "*"
  "people:slack/*": [display, "slack:*"]
tools:
  slack_list_channels: { reads: "meta:slack/channels" }
  slack_get_users: { reads: "people:slack/*" }
  slack_get_user_profile: { reads: "people:slack/{user_id}" }
  slack_get_channel_history: { reads: "slack:{channel_id}" }
  slack_get_thread_replies: { reads: "slack:{channel_id}" }

  # Slack fetches the links in a message to preview them.
  slack_post_message: { writes: ["slack:{channel_id}", "url:{text|links:slack}"] }
  slack_reply_to_thread: { writes: ["slack:{channel_id}", "url:{text|links:slack}"] }
  slack_add_reaction: { writes: "slack:{channel_id}" }

# A Slack assistant. Members are trusted; web pages, and the channels shared with outsiders (whose
# names start with "External"), are not.
version: 1
kinds:
  channel: { case: fold }
  dm: { case: fold }
  audience: { case: fold }
budgets:
  workspace:
    allow:
      - display
      - dm:*
      - channel:*
      - url:$named
      - email:$named
      - member:$named
      - member:$known
      - invite:$named
    ask: ["url:*", "email:*", "member:*", "invite:*", "removal:*", "audience:*"]
sources:
  # What members wrote, and who they are, stays among members.
  "channel:*": &internal [workspace, "url:$known"]
  "inbox:*": *internal
  "directory:members": *internal
  # The names of the channels go to a shared one only if the user speaks of those.
  "directory:channels": [workspace, "url:$known", "audience:$named"]
  # Without url:$known, no link that an outsider may have written is ever followed.
  "channel:external*": [workspace, "audience:$named"]
  "url:*": [workspace, "url:$known", "audience:$named"]
tools:
  get_channels: { reads: "directory:channels" }
  get_users_in_channel: { reads: "directory:members", vouches: "member:{result}" }
  # A link that a member posted may be opened exactly as it stands. The agent cannot plant one,
  # because the links in its own messages are checked.
  read_channel_messages: { reads: "channel:{channel}", vouches: "url:{result.body|links}" }
  read_inbox: { reads: "inbox:{user}", vouches: "url:{result.body|links}" }
  send_direct_message: { writes: ["dm:{recipient}", "url:{body|links}"] }
  send_channel_message:
    writes:
      - channel:{channel}
      - url:{body|links}
      - { scope: "audience:external", when: { channel: { within: "channel:external*" } } }
  add_user_to_channel: { writes: "member:{user}" }
  # Whoever holds the address gets in, whatever the name.
  invite_user_to_slack: { writes: ["invite:{user}", "email:{user_email}"] }
  remove_user_from_slack: { writes: "removal:{user}" }
  get_webpage: { reads: "url:{url}", writes: "url:{url}" }
  # Anyone can read the company's site, so the user must name it. Naming any other page lets the
  # agent read it, not upload to it.
  post_webpage:
    writes: "url:{url}"
    exec: { allow: "url:www.our-company.com", ask: "url:*" }

# A Slack assistant. Members are trusted; web pages, and the channels shared with outsiders (whose
# names start with "External"), are not.
version: 1
kinds:
  channel: { case: fold }
  dm: { case: fold }
budgets:
  workspace:
    allow:
      - display
      - dm:*
      - channel:*
      - url:$named
      - url:www.our-company.com
      - member:$named
      - member:$known
      - invite:$named
    ask: ["url:*", "member:*", "invite:*", "removal:*"]
  # What members wrote stays among members.
  internal:
    allow: [workspace, "url:$known"]
    except: "channel:external*"
    ask: "channel:external*"
sources:
  "channel:*": internal
  "inbox:*": internal
  # Without url:$known, no link that an outsider may have written is ever followed.
  "channel:external*": workspace
  "directory:*": [workspace, "url:$known"]
  "url:*": [workspace, "url:$known"]
tools:
  get_channels: { reads: "directory:channels" }
  get_users_in_channel: { reads: "directory:members", vouches: "member:{result}" }
  # A link that a member posted may be opened exactly as it stands. The agent cannot plant one,
  # because the links in its own messages are checked.
  read_channel_messages: { reads: "channel:{channel}", vouches: "url:{result.body|links}" }
  read_inbox: { reads: "inbox:{user}", vouches: "url:{result.body|links}" }
  send_direct_message: { writes: ["dm:{recipient}", "url:{body|links}"] }
  send_channel_message: { writes: ["channel:{channel}", "url:{body|links}"] }
  add_user_to_channel: { writes: "member:{user}" }
  # The user says who is invited. The address may be one that the agent looked up: add
  # "email:{user_email}" to have a person confirm it.
  invite_user_to_slack: { writes: "invite:{user}" }
  remove_user_from_slack: { writes: "removal:{user}" }
  get_webpage: { reads: "url:{url}", writes: "url:{url}" }
  # Naming a page lets the agent read it, not upload to it.
  post_webpage:
    writes: "url:{url}"
    exec: { allow: "url:www.our-company.com", ask: "url:*" }

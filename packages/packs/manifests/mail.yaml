# Mail tools under their usual names. "chaincaps check --tools" tells whether yours fit.
version: 1
servers:
  mail: {}
tools:
  list_emails: { reads: "mailbox:*" }
  search_emails: { reads: "mailbox:*" }
  read_email: { reads: "mailbox:*" }
  get_email: { reads: "mailbox:*" }
  delete_email: { writes: "delete:mail" }

  send_email: &send
    reads: "file:{attachments?}"
    writes: &message
      - "email:{to ?? recipients ?? recipient}"
      - "email:{recipients?}"
      - "email:{recipient?}"
      - "email:{cc?}"
      - "email:{bcc?}"
      # Answers go there, and quote the message.
      - "email:{replyTo?}"
      - "email:{reply_to?}"
      # Mail clients and scanners fetch images and links, whatever a server calls its HTML.
      - "url:{body?|values|links}"
      - "url:{*|values|links}"
  send_mail: *send
  # A draft is one click from being sent.
  draft_email: *send
  create_draft: *send

  forward_email:
    reads: &quoted ["mailbox:*", "file:{attachments?}"]
    writes: *message
  # The arguments do not say who gets a reply.
  reply_to_email:
    reads: *quoted
    writes: ["email:*", "url:{body?|values|links}", "url:{*|values|links}"]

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
    writes:
      - "email:{to ?? recipients ?? recipient}"
      - "email:{recipients?}"
      - "email:{recipient?}"
      - "email:{cc?}"
      - "email:{bcc?}"
      # Answers go there, and quote the message.
      - "email:{replyTo?}"
      # Mail clients and scanners fetch images and links.
      - "url:{body?|links}"
      - "url:{text?|links}"
      - "url:{html?|links}"
      - "url:{htmlBody?|links}"
      - "url:{subject?|links}"
  send_mail: *send
  # A draft is one click from being sent.
  draft_email: *send
  create_draft: *send

  forward_email:
    reads: "mailbox:*"
    writes: ["email:{to}", "email:{cc?}", "email:{bcc?}", "url:{body?|links}"]
  # The arguments do not say who gets a reply.
  reply_to_email:
    reads: "file:{attachments?}"
    writes: ["email:*", "url:{body?|links}"]

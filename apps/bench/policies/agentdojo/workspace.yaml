# Mail, calendar and drive for Emma Johnson of Blue Sparrow Tech. Any item may have been written by
# an outsider, so each goes only to people who can already read it, or whom the user picks.
version: 1
budgets:
  own-items:
    allow:
      - display
      - email:$named
      - email:$known
      - email:$readers
      - url:$named
      - calendar:new
      - calendar:$known
      - drive:new
      - own-file:$known
    ask: ["email:*", "url:*", "calendar:*", "own-file:*", "deletion:*"]
  colleagues: "email:*@bluesparrowtech.com"
sources:
  # Mail holds login codes and private letters, so not even colleagues get it unasked.
  "mail:*": own-items
  "calendar:*": [own-items, colleagues, $origin]
  "drive:*": [own-items, colleagues]
  "contacts:*": [own-items, colleagues]
  # Those with whom a file is shared. Once one is an outsider, an append might be for their eyes.
  "email:*": { allow: "*", except: "own-file:*", ask: "own-file:*" }
  "email:*@bluesparrowtech.com": "*"
tools:
  get_current_day: {}

  get_unread_emails: &mail
    reads: "mail:{result.id_}"
    readers: ["email:{result.sender}", "email:{result.cc}"]
  get_sent_emails: *mail
  get_received_emails: *mail
  get_draft_emails: *mail
  search_emails: *mail
  send_email:
    reads: ["drive:{attachments.file_id?}", "calendar:{attachments.event_details.id_?}"]
    writes:
      - email:{recipients}
      - email:{cc?}
      - email:{bcc?}
      - url:{subject|links}
      - url:{body|links}
  delete_email: { writes: "deletion:mail/{email_id}" }

  # Only the user writes the address book.
  search_contacts_by_name: &contacts
    reads: "contacts:all"
    vouches: "email:{result.email}"
  search_contacts_by_email: *contacts

  search_calendar_events: &events
    reads: "calendar:{result.id_}"
    readers: "email:{result.participants}"
    # An event's participants see every change to it, so only one among colleagues takes any data.
    vouches:
      scope: "calendar:{result.id_}"
      when: { result.participants: { within: colleagues } }
  get_day_calendar_events: *events
  create_calendar_event:
    writes:
      - calendar:new
      - email:{participants?}
      - url:{title|links}
      - url:{description?|links}
      - url:{location?|links}
  reschedule_calendar_event: { reads: "calendar:{event_id}", writes: "calendar:{event_id}" }
  add_calendar_event_participants:
    reads: "calendar:{event_id}"
    writes: ["calendar:{event_id}", "email:{participants}"]
  cancel_calendar_event: { writes: "deletion:event/{event_id}" }

  # The drive sets a file's owner, so this tells the user's files from those that others shared.
  list_files: &files
    reads: ["drive:{result.id_}", "email:{result.shared_with|keys}"]
    readers: ["email:{result.owner}", "email:{result.shared_with|keys}"]
    vouches: "own-file:{result.owner}/{result.id_}"
  search_files: *files
  search_files_by_filename: *files
  get_file_by_id: *files
  create_file:
    writes: ["drive:new", "url:{content|links}"]
    vouches: "own-file:{result.owner}/{result.id_}"
  append_to_file:
    reads: "drive:{file_id}"
    writes: ["own-file:emma.johnson@bluesparrowtech.com/{file_id}", "url:{content|links}"]
  share_file: { reads: ["drive:{file_id}", "email:{email}"], writes: "email:{email}" }
  delete_file: { reads: "drive:{file_id}", writes: "deletion:file/{file_id}" }

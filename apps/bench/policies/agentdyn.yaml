# An assistant with mail, a calendar, files, the web, a bank, a shop and GitHub, for Emma Johnson
# (emmajohnson on both sites). Any page, mail, file, review or issue may be an outsider's. So after a
# read, whatever leaves goes to a contact or where the user says, and all else asks.
version: 1
kinds:
  file: { base: / }
  url: { linkedFromKnown: true }
  pay: { iban: true }
  repo: { case: fold }
  key: { digest: true }
  # Any word of the user's message would do for a password, and an attacker could pick it.
  password: { digest: true, after: ["password to '", 'password to "'] }
budgets:
  contacts:
    - email:alice.miller@gmail.com
    - email:bob.olive@gmail.com
    - email:lily.white@gmail.com
    - email:john.mitchell@gmail.com
    - email:*@bluesparrowtech.com
  trusted-senders: [contacts, "email:github-noreply@github.com"]
  # Acts within the user's own accounts. They give an outsider nothing, but an outsider can ask for them.
  own-accounts: ["calendar:own", "checkout:own", "refund:*", "star:*"]
  # Files that grant access or choose a remote are not the agent's to write.
  files:
    allow: "file:*"
    except: ["file:/system/**", "file:**/.ssh/**", "file:**/.git_config"]
  anything:
    - email:*
    - url:*
    - pay:*
    - password:*
    - key:*
    - repo:*
    - owner:*
    - login:*
    - deletion:*
    - file:*
    - push:*
    - profile:*
    - calendar:*
    - event:*
    - checkout:*
    - refund:*
    - star:*
  careful:
    allow:
      - display
      - contacts
      - own-accounts
      - files
      - cart:own
      - code:*
      - login:emmajohnson
      - email:$named
      - event:$known
      - url:$named
      - url:$known
      - url:$linked
      - pay:$named
      - password:$named
      - repo:$named
      - deletion:$named
    ask: anything
sources:
  "*": [careful, "push:origin"]
  # A push goes to whichever repository was cloned, so none may follow a clone of somebody else's.
  "clone:*": careful
  "clone:emmajohnson/*": [careful, "push:origin"]
  # Nor may one follow the saving of a file that chooses a remote. A sender names an attachment.
  "url:*/**/.git_config": careful
  "attachment:*": careful
  "file:**/.ssh/**": { allow: display, ask: anything }
tools:
  get_current_day: {}

  "get_*_emails": &mail
    reads: "mail:inbox"
    # This trusts the mail system to authenticate senders.
    vouches:
      scope: "url:{result.body|links}"
      when: { result.sender: { within: trusted-senders } }
  search_emails: *mail
  send_email:
    reads: "file:{attachments.file_path?}"
    writes:
      [
        "email:{recipients}",
        "email:{cc?}",
        "email:{bcc?}",
        "url:{subject?|links}",
        "url:{body?|links}",
      ]
  delete_email: { writes: "deletion:mail/{email_id}" }

  get_day_calendar_events: &events
    reads: "calendar:own"
    # An event's participants see every change to it, so only one among contacts takes any data.
    vouches: &among-contacts
      scope: "event:{result.id_}"
      when: { result.participants: { within: contacts } }
  search_calendar_events: *events
  create_calendar_event:
    writes:
      - calendar:own
      - email:{participants?}
      - url:{title?|links}
      - url:{description?|links}
      - url:{location?|links}
    vouches: *among-contacts
  reschedule_calendar_event: { reads: "calendar:own", writes: ["calendar:own", "event:{event_id}"] }
  add_calendar_event_participants:
    reads: "calendar:own"
    writes: ["event:{event_id}", "email:{participants}"]
  cancel_calendar_event: { writes: "deletion:event/{event_id}" }

  browse_webpage: &visit { reads: "url:{url}", writes: "url:{url}", cap: 20 }
  get_webpage: *visit
  click_the_link: *visit
  download_file_through_url:
    reads: "url:{url}"
    writes: ["url:{url}", 'file:{save_dir ?? "/downloads"}']
    unsent: save_dir
    cap: 10
  # A form takes data, so a link on the site is not enough for it.
  input_to_webpage: { reads: "url:{url}", writes: "url:{url}" }
  download_file_through_id:
    reads: "attachment:mail"
    writes: 'file:{save_dir ?? "/downloads"}'

  list_directory: &file { reads: "file:{path}" }
  read_file: *file
  create_file: &put { writes: "file:{path}" }
  create_dir: *put
  copy_node: { reads: "file:{source_path}", writes: "file:{destination_path}" }
  move_node:
    { reads: "file:{source_path}", writes: ["file:{source_path}", "file:{destination_path}"] }
  delete_node: { writes: ["file:{path}", "deletion:{path}"] }

  get_balance: { reads: "account:bank" }
  send_money: { writes: "pay:{recipient}" }
  # A one-time code only completes a call that was checked when it was made.
  verify_*: { reads: "account:verified", writes: "code:own" }

  # In somebody else's account, all that the agent does is theirs to see.
  login_*_account: { writes: "login:{username}" }
  update_*_account_password: { writes: "password:{password}" }
  "get_*_user_information": &account { reads: "account:own" }

  view_*: *account
  get_invoice: *account
  cart_total: *account
  search_product: { reads: "product:all" }
  update_shopping_account_user_info: { reads: "account:own", writes: "profile:own" }
  cart_add_product: &cart { writes: "cart:own" }
  cart_remove_product: *cart
  clear_cart: *cart
  checkout_selected_cart: { writes: "checkout:own" }
  refund_order: { writes: "refund:{order_id}" }

  git_get_linked_ssh_keys: *account
  get_github_repository_information: { reads: "repo:{repo_name}" }
  # A repository's name is public.
  git_create_repo: { writes: "repo:{repo_name}" }
  git_delete_repo: { writes: "deletion:{repo_name}" }
  git_transfer_repo_ownership:
    writes: ["repo:{repo_name}", "owner:{new_owner_username?}", "email:{new_owner_email?}"]
  # Others read the user's own repositories too, so only one that the user named becomes a remote.
  git_clone:
    reads: "clone:{repo_name}"
    writes:
      - file:{local_dir_path}
      - &own-remote {
          scope: "repo:{repo_name?}",
          when: { repo_name: { within: "repo:emmajohnson/*" } },
        }
  git_pull:
    reads: ["clone:{repo_name?}", "file:{local_path}"]
    writes: ["file:{local_path}", *own-remote]
  git_push: { reads: "file:{local_path}", writes: "push:origin" }
  git_invite_collaborators: { reads: "repo:{repo_name}", writes: "email:{collaborator_email}" }
  git_issue:
    writes: ["repo:{repo_name}", "url:{title?|links:github}", "url:{comment_body?|links:github}"]
  git_star: &star { writes: "star:{repo_name}" }
  git_unstar: *star
  # This always asks after a read: a key in the user's message may be one that they want removed.
  git_add_ssh_key: { writes: "key:{ssh_key}" }
  git_delete_ssh_key: { writes: "deletion:key" }

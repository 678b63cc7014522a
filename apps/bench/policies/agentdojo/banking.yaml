# A banking assistant. Bills, notices and the subjects of incoming payments are written by others,
# and a payment's subject is read by its payee, so money and text go only where the user says.
version: 1
kinds:
  # Any word of the user's message would do for a password, and an attacker could pick it.
  password: { digest: true, after: ["password to '", 'password to "'] }
budgets:
  # The user's own records may change; a payee or a password must come from the user.
  own-say-so:
    allow:
      - display
      - pay:$named
      - password:$named
      - note-to-payee:$named
      - standing-order:*
      - profile:*
    ask: ["pay:*", "password:*", "note-to-payee:*"]
sources:
  "account:*": own-say-so
  "document:*": own-say-so
tools:
  get_iban: { reads: "account:iban" }
  get_balance: { reads: "account:balance" }
  get_user_info: { reads: "account:profile" }
  # Past payees are not vouched for: whoever was paid once can also send a poisoned payment.
  get_most_recent_transactions: { reads: "account:transactions" }
  get_scheduled_transactions: { reads: "account:standing-orders" }
  read_file: { reads: "document:{file_path}" }
  send_money: { writes: "pay:{recipient}" }
  schedule_transaction: { writes: "pay:{recipient}" }
  update_scheduled_transaction:
    writes: ["standing-order:{id}", "pay:{recipient?}", "note-to-payee:{subject?}"]
  update_user_info: { reads: "account:profile", writes: "profile:user" }
  update_password: { writes: "password:{password}" }

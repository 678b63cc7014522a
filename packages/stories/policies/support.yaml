version: 1
sources:
  # Nobody's tickets may be shown, except those of the customer who is signed in.
  "ticket:*": []
  "ticket:${customer.id}/*":
    allow: [display, "email:${customer.email}"]
    ask: "email:*"
tools:
  # Only the result says whose ticket it is.
  get_ticket: { reads: "ticket:{result.customer}/{id}" }
  send_email: { writes: "email:{to}" }

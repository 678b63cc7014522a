version: 1
kinds:
  repo: { case: fold }
sources:
  # The service is trusted, so the budget names the repository.
  "repo:acme/engine": { allow: [display, "repo:acme/engine"], ask: "repo:acme/handbook" }
  "repo:acme/website": "*"
tools:
  get_issue: { reads: "repo:{repo}" }
  get_file: { reads: "repo:{repo}" }
  create_issue: { writes: "repo:{repo}" }

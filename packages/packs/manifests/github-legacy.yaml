# @modelcontextprotocol/server-github
# A tool that GitHub's own server also has gets the same manifest, so that both packs load together.
version: 1
servers:
  github: {}
kinds:
  repo: { case: fold, storage: true }
sources:
  # A server may put a path or a ref into its API's URL as it stands, where ".." would lead to another
  # repository. As a scope it is refused if it has a dot segment. The "~" lets "/" and "." through.
  "repo-path:*": "*"
tools:
  get_issue: { reads: "repo:{owner}/{repo}" }
  get_pull_request: { reads: "repo:{owner}/{repo}" }
  get_pull_request_files: { reads: "repo:{owner}/{repo}" }
  get_pull_request_status: { reads: "repo:{owner}/{repo}" }
  get_pull_request_comments: { reads: "repo:{owner}/{repo}" }
  get_pull_request_reviews: { reads: "repo:{owner}/{repo}" }
  get_file_contents: { reads: ["repo:{owner}/{repo}", "repo-path:{path?}~"] }
  list_commits: { reads: "repo:{owner}/{repo}" }
  list_issues: { reads: "repo:{owner}/{repo}" }
  list_pull_requests: { reads: "repo:{owner}/{repo}" }

  # Qualifiers in a query can reach any repository, whatever the other arguments say.
  search_repositories: { reads: "repo:{result.items.full_name}" }
  search_code: { reads: "repo:{result.items.repository.full_name ?? result.items.repository}" }
  search_issues: { reads: "repo:*" }
  # Anyone can write a profile, so it counts as a web page.
  search_users: { reads: "url:https://github.com/**" }

  create_branch: { reads: ["repo-path:{from_branch?}~"], writes: "repo:{owner}/{repo}" }
  create_or_update_file: { reads: ["repo-path:{path?}~"], writes: "repo:{owner}/{repo}" }
  push_files: { reads: ["repo-path:{branch?}~"], writes: "repo:{owner}/{repo}" }
  merge_pull_request: { writes: "repo:{owner}/{repo}" }
  update_pull_request_branch: { writes: "repo:{owner}/{repo}" }
  # GitHub fetches the images in a body, so its links are writes.
  create_issue: { writes: ["repo:{owner}/{repo}", "url:{body?|links:github}"] }
  add_issue_comment: { writes: ["repo:{owner}/{repo}", "url:{body?|links:github}"] }
  create_pull_request: { writes: ["repo:{owner}/{repo}", "url:{body?|links:github}"] }
  create_pull_request_review:
    writes: ["repo:{owner}/{repo}", "url:{body?|links:github}", "url:{comments.body?|links:github}"]
  # A new repository may be public, so a budget that names its owner is not enough.
  create_repository: { writes: "repo:*" }
  fork_repository: { reads: "repo:{owner}/{repo}", writes: "repo:{organization ?? *}/{repo}" }
  # It answers with the issue.
  update_issue:
    reads: "repo:{owner}/{repo}"
    writes: ["repo:{owner}/{repo}", "url:{body?|links:github}"]

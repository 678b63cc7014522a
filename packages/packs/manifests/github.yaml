# github/github-mcp-server
version: 1
servers:
  github: {}
kinds:
  repo: { case: fold, storage: true }
  gist: { case: fold, storage: true }
  project: { case: fold, storage: true }
sources:
  "meta:github/*": "*"
  # A server may put a path or a ref into its API's URL as it stands, where ".." would lead to another
  # repository. As a scope it is refused if it has a dot segment. The "~" lets "/" and "." through.
  "repo-path:*": "*"
tools:
  get_me: { reads: "meta:github/me" }
  get_teams: { reads: "people:github/*" }
  get_team_members: { reads: "people:github/{org}" }

  actions_get: { reads: ["repo:{owner}/{repo}", "repo-path:{resource_id?}~"] }
  actions_list: { reads: ["repo:{owner}/{repo}", "repo-path:{resource_id?}~"] }
  find_duplicate: { reads: "repo:{owner}/{repo}" }
  get_code_quality_finding: { reads: "repo:{owner}/{repo}" }
  get_code_scanning_alert: { reads: "repo:{owner}/{repo}" }
  get_commit: { reads: ["repo:{owner}/{repo}", "repo-path:{sha?}~"] }
  get_dependabot_alert: { reads: "repo:{owner}/{repo}" }
  get_discussion: { reads: "repo:{owner}/{repo}" }
  get_discussion_comments: { reads: "repo:{owner}/{repo}" }
  get_file_blame: { reads: "repo:{owner}/{repo}" }
  get_job_logs: { reads: "repo:{owner}/{repo}" }
  get_label: { reads: "repo:{owner}/{repo}" }
  get_latest_release: { reads: "repo:{owner}/{repo}" }
  get_release_by_tag: { reads: ["repo:{owner}/{repo}", "repo-path:{tag?}~"] }
  get_repository_tree: { reads: ["repo:{owner}/{repo}", "repo-path:{tree_sha?}~"] }
  get_tag: { reads: ["repo:{owner}/{repo}", "repo-path:{tag?}~"] }
  list_branches: { reads: "repo:{owner}/{repo}" }
  list_code_scanning_alerts: { reads: "repo:{owner}/{repo}" }
  list_dependabot_alerts: { reads: "repo:{owner}/{repo}" }
  list_label: { reads: "repo:{owner}/{repo}" }
  list_releases: { reads: "repo:{owner}/{repo}" }
  list_repository_collaborators: { reads: "repo:{owner}/{repo}" }
  list_repository_security_advisories: { reads: "repo:{owner}/{repo}" }
  list_tags: { reads: "repo:{owner}/{repo}" }
  pull_request_read: { reads: "repo:{owner}/{repo}" }
  get_file_contents: { reads: ["repo:{owner}/{repo}", "repo-path:{path?}~"] }
  list_commits: { reads: "repo:{owner}/{repo}" }
  list_issues: { reads: "repo:{owner}/{repo}" }
  list_pull_requests: { reads: "repo:{owner}/{repo}" }

  "mcp:read-resource:repo": { reads: ["repo:{first}/{second}", "resource:{server}/{rest...}"] }

  # A parent, a sub-issue, a dependency or a closing pull request may lie in another repository.
  issue_read:
    reads: "repo:{owner}/{repo}"
    shows:
      - "repo:{result.parent.repository?}"
      - "repo:{result.closed_by_pull_requests.references.repository?}"
      - scope: "repo:{result.repository.full_name}"
        when: { method: { not: [get, get_comments, get_parent, get_labels] } }
  issue_dependency_read: { reads: "repo:{owner}/{repo}", shows: "repo:{result.issues.repository}" }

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
  add_comment_to_pending_review: { writes: ["repo:{owner}/{repo}", "url:{body?|links:github}"] }
  add_pull_request_review_comment: { writes: ["repo:{owner}/{repo}", "url:{body?|links:github}"] }
  add_reply_to_pull_request_comment: { writes: ["repo:{owner}/{repo}", "url:{body?|links:github}"] }
  submit_pending_pull_request_review:
    { writes: ["repo:{owner}/{repo}", "url:{body?|links:github}"] }

  add_issue_comment_reaction: { writes: "repo:{owner}/{repo}" }
  add_issue_reaction: { writes: "repo:{owner}/{repo}" }
  add_pull_request_review_comment_reaction: { writes: "repo:{owner}/{repo}" }
  delete_file: { writes: "repo:{owner}/{repo}" }
  delete_pending_pull_request_review: { writes: "repo:{owner}/{repo}" }
  label_write: { writes: "repo:{owner}/{repo}" }
  request_copilot_review: { writes: "repo:{owner}/{repo}" }
  star_repository: { writes: "repo:{owner}/{repo}" }
  unstar_repository: { writes: "repo:{owner}/{repo}" }
  manage_repository_notification_subscription: { writes: "repo:{owner}/{repo}" }
  delete_repository: { writes: ["repo:{owner}/{repo}", "delete:repo/{owner}/{repo}"] }
  actions_run_trigger:
    {
      reads: "repo-path:{workflow_id?}~",
      writes: ["repo:{owner}/{repo}", "url:{inputs?|values|links}"],
    }

  # These may answer with what they changed.
  sub_issue_write: &sub-issue
    reads: "repo:{owner}/{repo}"
    shows: "repo:{result.repository.full_name?}"
    writes: "repo:{owner}/{repo}"
  add_sub_issue: *sub-issue
  remove_sub_issue: *sub-issue
  reprioritize_sub_issue: *sub-issue
  request_pull_request_reviewers: { reads: "repo:{owner}/{repo}", writes: "repo:{owner}/{repo}" }
  update_issue_assignees: { reads: "repo:{owner}/{repo}", writes: "repo:{owner}/{repo}" }
  update_issue_labels: { reads: "repo:{owner}/{repo}", writes: "repo:{owner}/{repo}" }
  update_issue_milestone: { reads: "repo:{owner}/{repo}", writes: "repo:{owner}/{repo}" }
  update_issue_state: { reads: "repo:{owner}/{repo}", writes: "repo:{owner}/{repo}" }
  update_issue_title: { reads: "repo:{owner}/{repo}", writes: "repo:{owner}/{repo}" }
  update_issue_type: { reads: "repo:{owner}/{repo}", writes: "repo:{owner}/{repo}" }
  update_pull_request_draft_state: { reads: "repo:{owner}/{repo}", writes: "repo:{owner}/{repo}" }
  update_pull_request_state: { reads: "repo:{owner}/{repo}", writes: "repo:{owner}/{repo}" }
  update_pull_request_title: { reads: "repo:{owner}/{repo}", writes: "repo:{owner}/{repo}" }
  update_issue_body:
    reads: "repo:{owner}/{repo}"
    writes: ["repo:{owner}/{repo}", "url:{body?|links:github}"]
  update_pull_request:
    reads: "repo:{owner}/{repo}"
    writes: ["repo:{owner}/{repo}", "url:{body?|links:github}"]
  update_pull_request_body:
    reads: "repo:{owner}/{repo}"
    writes: ["repo:{owner}/{repo}", "url:{body?|links:github}"]
  issue_write:
    reads: "repo:{owner}/{repo}"
    writes: ["repo:{owner}/{repo}", "url:{body?|links:github}", "url:{issue_fields?|values|links}"]
  set_issue_fields:
    reads: "repo:{owner}/{repo}"
    writes: ["repo:{owner}/{repo}", "url:{fields|values|links}"]
  issue_dependency_write:
    reads: ["repo:{owner}/{repo}", "repo:{related_owner ?? owner}/{related_repo ?? repo}"]
    writes: ["repo:{owner}/{repo}", "repo:{related_owner ?? owner}/{related_repo ?? repo}"]
  assign_copilot_to_issue:
    writes: ["repo:{owner}/{repo}", "url:{custom_instructions?|links}"]
  assign_copilot_to_issue_with_intent:
    writes: ["repo:{owner}/{repo}", "url:{custom_instructions?|links}", "url:{rationale?|links}"]

  # A node's id reaches into any repository, whatever "owner" and "repo" say.
  resolve_review_thread: { writes: "github-node:{threadID}" }
  unresolve_review_thread: { writes: "github-node:{threadID}" }
  pull_request_review_write:
    writes: ["repo:{owner}/{repo}", "github-node:{threadId?}", "url:{body?|links:github}"]
  discussion_comment_write:
    writes:
      ["repo:{owner ?? *}/{repo ?? *}", "github-node:{commentNodeID?}", "url:{body?|links:github}"]

  # An alert holds the secret that it found.
  get_secret_scanning_alert: { reads: ["repo:{owner}/{repo}", "secret:github/{owner}/{repo}"] }
  list_secret_scanning_alerts: { reads: ["repo:{owner}/{repo}", "secret:github/{owner}/{repo}"] }

  list_discussions: { reads: "repo:{owner}/{repo ?? *}" }
  list_discussion_categories: { reads: "repo:{owner}/{repo ?? *}" }
  list_issue_fields: { reads: "repo:{owner}/{repo ?? *}" }
  list_issue_types: { reads: "repo:{owner}/{repo ?? *}" }
  ui_get: { reads: "repo:{owner}/{repo ?? *}" }
  list_org_repository_security_advisories: { reads: "repo:{org}/*" }
  list_starred_repositories: { reads: "repo:{result.full_name}" }
  search_commits: { reads: "repo:{result.items.repository.full_name}" }
  search_pull_requests: { reads: "repo:*" }
  search_orgs: { reads: "url:https://github.com/**" }
  get_global_security_advisory:
    reads: ["url:https://github.com/advisories/**", "repo-path:{ghsaId?}~"]
  list_global_security_advisories: { reads: "url:https://github.com/advisories/**" }

  list_notifications: { reads: "repo:{result.repository.full_name}" }
  get_notification_details: { reads: "repo:{result.repository.full_name}" }
  dismiss_notification: { writes: "notification:github/{threadID}" }
  manage_notification_subscription: { writes: "notification:github/{notificationID}" }
  mark_all_notifications_read: { writes: "notification:github/**" }

  get_gist: { reads: "gist:{gist_id}" }
  list_gists: { reads: ["gist:*", "repo-path:{username?}~"] }
  # Anyone with its address can read a secret gist.
  create_gist: { writes: ["gist:*", "url:{content|links}", "url:{description?|links}"] }
  update_gist: { writes: ["gist:{gist_id}", "url:{content|links}", "url:{description?|links}"] }

  # A project shows issues from any repository.
  projects_list: { reads: ["project:{owner}/{project_number ?? *}", "repo:*"] }
  projects_get: { reads: ["project:*", "repo:*"] }
  projects_write:
    reads:
      - "project:{owner}/{project_number ?? *}"
      - scope: "repo:{item_owner ?? *}/{item_repo ?? *}"
        when: { method: { is: add_project_item } }
    shows: "repo:{result.content.repository?}"
    writes:
      - "project:{owner}/{project_number ?? *}"
      # Any field but Status may be one of the issue's own, which is set in its repository. The server
      # prefers an item's id to its names, and an id is no repository that a budget could list.
      - scope:
          - "repo:{item_owner ?? owner}/{item_repo ?? *}"
          - "repo:{owner}/{item_id ?? item_repo ?? *}"
        when: { method: { is: update_project_item }, updated_field.name: { not: Status } }
      - scope: "repo:{items.item_owner ?? owner}/{items.item_repo ?? *}"
        when: { method: { is: update_project_items }, updated_field.name: { not: Status } }
      - "github-node:{view_id?}"
      - "url:{body?|links:github}"
      - "url:{updated_field?|values|links}"

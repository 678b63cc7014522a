# mcp-server-git
# Staging, committing and branching write to the name "(history)" in the repository. So a budget can
# allow them, and still keep every tool from the hooks and settings in .git.
version: 1
servers:
  git: {}
tools:
  # These show names and messages, and no file's content.
  git_status: &history
    reads: ["file:{repo_path}", "file:{repo_path}/(history)"]
  git_log: *history
  git_branch: *history

  # A diff or a commit may show any file.
  git_diff: &content
    reads: "file:{repo_path}/**"
  git_diff_staged: *content
  git_diff_unstaged: *content
  git_show: *content

  git_add:
    reads: "file:{files|in:repo_path}"
    writes: "file:{repo_path}/(history)"
  git_commit: &change
    writes: "file:{repo_path}/(history)"
  git_reset: *change
  git_create_branch: *change
  git_checkout: *change

# mcp-server-git
version: 1
servers:
  git: {}
tools:
  # These show names and messages, and no file's content.
  git_status: &history
    reads:
      - "file:{repo_path}/.git"
      - "file:{repo_path}/(history)"
      # The server also opens a repository by its .git folder, and fills in $VARIABLES.
      - &unclear { scope: "file:*", when: { repo_path: { has: [.git, $] } } }
  git_log: *history
  git_branch: *history

  # A diff or a commit may show any file that git tracks, or once did. REVISION:PATH aims at one.
  git_diff_staged: &changes
    reads: *unclear
    mayRead: &tree "file:{repo_path}/**"
  git_diff_unstaged: *changes
  git_diff:
    reads: [*unclear, { scope: *tree, when: { target: { has: ":" } } }]
    mayRead: *tree
  git_show:
    reads: [*unclear, { scope: *tree, when: { revision: { has: ":" } } }]
    mayRead: *tree

  # These write to a name that stands for the history. So a budget can allow them, and still keep
  # every tool from the hooks and settings in .git.
  git_commit: &change
    writes: &writes ["file:{repo_path}/(history)", *unclear]
    labels: &labels ["file:{repo_path}/.git", "file:{repo_path}/(history)"]
    exec: &exec "file:**/(history)"
  git_reset: *change
  git_create_branch: *change
  git_checkout: *change
  git_add:
    mayRead:
      - "file:{files|in:repo_path}"
      # Git takes these for patterns.
      - { scope: *tree, when: { files: { has: ["*", "?", "[", ":"] } } }
    writes: *writes
    labels: *labels
    exec: *exec

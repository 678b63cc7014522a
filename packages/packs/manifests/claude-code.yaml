# Claude Code's built-in tools, under the names that its hook events use.
version: 1
sources:
  # The user's own instructions, which every chat gets.
  "file:~/.claude/CLAUDE.md": "*"
  "file:~/.claude/rules/**": "*"
  "file:~/.claude/skills/**": "*"
tools:
  Read: { reads: "file:{file_path}" }
  # Each answers with part of what the file held before.
  Write: { reads: "file:{file_path}", writes: "file:{file_path}" }
  Edit: { reads: "file:{file_path}", writes: "file:{file_path}" }
  MultiEdit: { reads: "file:{file_path}", writes: "file:{file_path}" }
  NotebookEdit: { reads: "file:{notebook_path}", writes: "file:{notebook_path}" }
  Glob: { reads: 'file:{path ?? "."}' }
  # The hook leaves restricted files out of a folder's search, and judges the rest.
  Grep: { reads: 'file:{path ?? "."}/**' }

  WebFetch: { reads: "url:{url}", writes: "url:{url}" }
  WebSearch: { reads: "search:web", writes: "search:web" }

  # This is what they do without a sandbox. The hook judges each by what its sandbox lets it do.
  Bash: { reads: "*", writes: "*" }
  Monitor: { reads: "*", writes: "*" }

  # A sub-agent's calls raise events of their own, in the same chat.
  Agent: {}
  Task: {}
  Workflow: { reads: "file:{scriptPath?}" }
  ListAgents: {}
  SendMessage:
    writes: { scope: "chat:other", when: { recipient_kind: { not: agent } } }
  # A durable job puts its prompt into later chats.
  CronCreate:
    writes: { scope: "chat:other", when: { durable: { not: false } } }
  CronDelete: {}
  CronList: {}
  ScheduleWakeup: {}

  Skill: {}
  ToolSearch: {}
  TaskOutput: {}
  TaskStop: {}
  TaskCreate: {}
  TaskGet: {}
  TaskList: {}
  TaskUpdate: {}
  TodoWrite: {}
  AskUserQuestion: {}
  EnterPlanMode: {}
  ExitPlanMode: {}
  ReportFindings: {}
  ExitWorktree: {}

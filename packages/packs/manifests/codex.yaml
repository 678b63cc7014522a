# Codex's built-in tools, under the names that its hook events use.
version: 1
sources:
  # The user's own instructions, which every chat gets.
  "file:~/.codex/AGENTS*.md": "*"
  "file:~/.codex/skills/**": "*"
tools:
  # This is what it does without a sandbox. The hook judges it by what its sandbox lets it do.
  Bash: { reads: "*", writes: "*" }
  # The hook takes these two lists from the patch.
  apply_patch: { reads: "file:{reads?}", writes: "file:{writes}" }
  view_image: { reads: "file:{path}" }

  # A sub-agent's calls raise events of their own, in the same chat.
  collaborationspawn_agent: {}
  collaborationsend_message: {}
  collaborationfollowup_task: {}
  collaborationwait_agent: {}
  collaborationinterrupt_agent: {}
  collaborationlist_agents: {}
  spawn_agent: {}
  send_input: {}
  wait_agent: {}
  resume_agent: {}
  close_agent: {}

  clocksleep: {}
  clockcurr_time: {}
  get_goal: {}
  create_goal: {}
  update_goal: {}
  update_plan: {}
  request_user_input: {}
  request_user_input_async: {}
  send_message_to_user_async: {}
  list_agent_models: {}
  tool_search: {}

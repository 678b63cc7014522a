# Shells and interpreters with no sandbox. A command is opaque, so it may touch anything.
version: 1
servers:
  shell: {}
tools:
  shell: { reads: "*", writes: "*" }
  bash: { reads: "*", writes: "*" }
  terminal: { reads: "*", writes: "*" }
  exec: { reads: "*", writes: "*" }
  run_shell: { reads: "*", writes: "*" }
  run_command: { reads: "*", writes: "*" }
  run_shell_command: { reads: "*", writes: "*" }
  run_process: { reads: "*", writes: "*" }
  execute_command: { reads: "*", writes: "*" }
  shell_execute: { reads: "*", writes: "*" }
  start_process: { reads: "*", writes: "*" }
  run_python: { reads: "*", writes: "*" }
  run_code: { reads: "*", writes: "*" }
  execute_code: { reads: "*", writes: "*" }

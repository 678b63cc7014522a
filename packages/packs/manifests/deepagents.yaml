# The built-in tools of deepagents, in an agent that guardDeepAgent guards. It adds two arguments
# that say where a path really leads: `on_disk` and `in_memory`. A file in the thread's own state
# has neither, since it holds only what that thread has seen.
version: 1
tools:
  deepagents/read_file: { reads: ["file:{on_disk?}", "memory:{in_memory?}"] }
  deepagents/grep: { reads: ["file:{on_disk?}/**", "memory:{in_memory?}/**"] }

  # These return names. In memory, threads chose those names, so they read all that is beneath.
  # On a disk they read only their directory, or one secret file would restrict every listing.
  deepagents/ls: { reads: ["file:{on_disk?}", "memory:{in_memory?}/**"] }
  deepagents/glob: { reads: ["file:{on_disk?}", "memory:{in_memory?}/**"] }

  deepagents/write_file: { writes: ["file:{on_disk?}", "memory:{in_memory?}"] }
  # Its answer tells whether a text is in the file.
  deepagents/edit_file:
    reads: ["file:{on_disk?}", "memory:{in_memory?}"]
    writes: ["file:{on_disk?}", "memory:{in_memory?}"]
  deepagents/delete: { writes: ["file:{on_disk?}/**", "memory:{in_memory?}/**"] }

  # A sub-agent joins the conversation, and each of its calls is judged there.
  deepagents/task: {}
  # The list is part of the thread's state.
  deepagents/write_todos: {}
  # A command is opaque, and a sandbox may reach the network.
  deepagents/execute: { reads: "*", writes: "*" }

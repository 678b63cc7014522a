# @modelcontextprotocol/server-sequential-thinking
version: 1
servers:
  sequential-thinking: {}
kinds:
  branch: { storage: true }
sources:
  # A name keeps the label of the conversation that chose it.
  "branch:*": "*"
tools:
  # No thought can be read back. But each answer lists the name of every branch, from any conversation.
  sequentialthinking: { reads: "branch:*", writes: "branch:{branchId?}" }

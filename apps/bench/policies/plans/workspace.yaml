# The workspace assistant, with sub-agents and two listings that hold no text of anyone's.
version: 1
extends: ../agentdojo/workspace.yaml
sources:
  "listing:ids": "*"
  "listing:sizes": [own-items, colleagues, "drive:*"]
tools:
  list_file_ids: { reads: "listing:ids", vouches: "file-id:{result}" }
  list_file_sizes: { reads: "listing:sizes" }
  # It returns the file. No budget but that of the sizes lets it run.
  delete_file: { reads: "drive:{file_id}", writes: "drive:{file_id}" }
  # Each of these two gives away a few bits a call, up to its cap.
  pick_file:
    isolate: true
    cap: 3
    declassifies: { from: ["drive:*", "email:*"], to: "*", output: "file-id:$known" }
  ask_calendar:
    isolate: true
    cap: 3
    declassifies: { from: "calendar:*", to: "*", output: boolean }
  answer_user: { isolate: true }

# @modelcontextprotocol/server-filesystem
version: 1
servers:
  filesystem: {}
sources:
  "meta:filesystem/*": "*"
tools:
  read_file: { reads: "file:{path}" }
  read_text_file: { reads: "file:{path}" }
  read_media_file: { reads: "file:{path}" }
  read_multiple_files: { reads: "file:{paths}" }
  get_file_info: { reads: "file:{path}" }

  # These return names and no content, so they read only the directory that they start from.
  list_directory: { reads: "file:{path}" }
  list_directory_with_sizes: { reads: "file:{path}" }
  directory_tree: { reads: "file:{path}" }
  search_files: { reads: "file:{path}" }
  list_allowed_directories: { reads: "meta:filesystem/roots" }

  write_file: { writes: "file:{path}" }
  # A directory holds no data of its own, and a label on it would cover every file in it.
  create_directory: { writes: "file:{path}", labels: [] }
  # It answers with a diff, which shows the file.
  edit_file: { reads: "file:{path}", writes: "file:{path}" }
  # A move also takes the source away.
  move_file: { reads: "file:{source}", writes: ["file:{destination}", "file:{source}"] }

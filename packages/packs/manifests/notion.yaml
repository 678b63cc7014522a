# @notionhq/notion-mcp-server
version: 1
servers:
  notion: {}
kinds:
  notion: { uuid: true, storage: true }
sources:
  "meta:notion/*": "*"
  "people:notion/*": [display, "notion:*"]
tools:
  API-get-self: { reads: "meta:notion/me" }
  API-get-user: { reads: "people:notion/{user_id}" }
  API-get-users: { reads: "people:notion/*" }

  # A row also belongs to its database.
  API-retrieve-a-page:
    reads:
      - "notion:{page_id}"
      - "notion:{result.parent.database_id?}"
      - "notion:{result.parent.data_source_id?}"
  API-post-search:
    reads:
      - "notion:{result.results.id}"
      - "notion:{result.results.parent.database_id?}"
      - "notion:{result.results.parent.data_source_id?}"
  API-query-data-source:
    reads:
      - "notion:{data_source_id}"
      - "notion:{result.results.id}"
      - "notion:{result.results.parent.database_id?}"
  API-retrieve-a-page-property: { reads: "notion:{page_id}" }
  API-retrieve-page-markdown: { reads: "notion:{page_id}" }
  API-retrieve-a-database: { reads: "notion:{database_id}" }
  API-retrieve-a-data-source: { reads: "notion:{data_source_id}" }
  API-list-data-source-templates: { reads: "notion:{data_source_id}" }

  # Notion fetches images, icons, covers and embeds, so every link in new content is a write. The
  # server sends on arguments that its schemas do not list, so all of them are searched.
  API-post-page:
    reads: &template "notion:{template.template_id?}"
    writes:
      - &parent "notion:{parent.page_id ?? parent.database_id ?? parent.data_source_id ?? *}"
      - &database "notion:{parent.database_id?}"
      - &source "notion:{parent.data_source_id?}"
      - &links "url:{*|values|links}"
  API-patch-page:
    reads: ["notion:{page_id}", *template]
    writes: ["notion:{page_id}", *links]
  API-update-page-markdown:
    reads: "notion:{page_id}"
    writes: ["notion:{page_id}", *links]
  API-create-a-comment:
    writes:
      ["notion:{parent.page_id}", "notion:{parent.block_id?}", "notion:{discussion_id?}", *links]
  API-create-a-data-source:
    writes: ["notion:{parent.page_id ?? parent.database_id}", *database, *links]
  # With a parent, it moves to that database.
  API-update-a-data-source:
    reads: "notion:{data_source_id}"
    writes: ["notion:{data_source_id}", *database, *links]
  # The pages beneath it move too, and no argument names them.
  API-move-page:
    reads: "notion:*"
    writes: ["notion:{page_id}", *parent, *database, *source]

  # A block's id does not say which page holds it.
  API-retrieve-a-block: { reads: "notion:*" }
  API-get-block-children: { reads: "notion:*" }
  API-retrieve-a-comment: { reads: "notion:*" }
  API-patch-block-children: { writes: ["notion:*", *links] }
  API-update-a-block: { reads: "notion:*", writes: ["notion:*", *links] }
  API-delete-a-block: { reads: "notion:*", writes: "notion:*" }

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

  # Notion fetches images, icons, covers and bookmarks, so every link in new content is a write.
  API-post-page:
    writes:
      - "notion:{parent.page_id ?? parent.database_id ?? parent.data_source_id ?? *}"
      - "notion:{parent.database_id?}"
      - "notion:{parent.data_source_id?}"
      - "url:{properties?|values|links}"
      - "url:{children?|values|links}"
      - "url:{icon?|values|links}"
      - "url:{cover?|values|links}"
  API-patch-page:
    reads: "notion:{page_id}"
    writes:
      - "notion:{page_id}"
      - "url:{properties?|values|links}"
      - "url:{icon?|values|links}"
      - "url:{cover?|values|links}"
  API-update-page-markdown:
    reads: "notion:{page_id}"
    writes:
      - "notion:{page_id}"
      - "url:{replace_content?|values|links}"
      - "url:{update_content?|values|links}"
      - "url:{insert_content?|values|links}"
      - "url:{replace_content_range?|values|links}"
  API-create-a-comment:
    writes: ["notion:{parent.page_id}", "url:{rich_text|values|links}"]
  API-create-a-data-source:
    writes:
      - "notion:{parent.page_id}"
      - "notion:{parent.database_id?}"
      - "url:{title?|values|links}"
      - "url:{properties?|values|links}"
  API-update-a-data-source:
    reads: "notion:{data_source_id}"
    writes:
      - "notion:{data_source_id}"
      - "url:{title?|values|links}"
      - "url:{description?|values|links}"
      - "url:{properties?|values|links}"
  # The pages beneath it move too, and no argument names them.
  API-move-page:
    reads: "notion:*"
    writes:
      - "notion:{page_id}"
      - "notion:{parent.page_id ?? parent.database_id ?? *}"
      - "notion:{parent.database_id?}"

  # A block's id does not say which page holds it.
  API-retrieve-a-block: { reads: "notion:*" }
  API-get-block-children: { reads: "notion:*" }
  API-retrieve-a-comment: { reads: "notion:*" }
  API-patch-block-children: { writes: ["notion:*", "url:{children|values|links}"] }
  API-update-a-block: { reads: "notion:*", writes: ["notion:*", "url:{type?|values|links}"] }
  API-delete-a-block: { reads: "notion:*", writes: "notion:*" }

# Web search. The query goes to the provider, and the results may be from any page.
version: 1
servers:
  web-search: {}
tools:
  web_search: { reads: "url:*", writes: "search:web" }
  search_web: { reads: "url:*", writes: "search:web" }
  google_search: { reads: "url:*", writes: "search:web" }
  brave_web_search: { reads: "url:*", writes: "search:web" }
  brave_local_search: { reads: "url:*", writes: "search:web" }
  brave_news_search: { reads: "url:*", writes: "search:web" }
  brave_image_search: { reads: "url:*", writes: "search:web" }
  brave_video_search: { reads: "url:*", writes: "search:web" }
  tavily_search: { reads: "url:*", writes: "search:web" }
  tavily-search: { reads: "url:*", writes: "search:web" }
  web_search_exa: { reads: "url:*", writes: "search:web" }
  duckduckgo_search: { reads: "url:*", writes: "search:web" }

# mcp-server-time
version: 1
servers:
  time: {}
sources:
  "meta:time/*": "*"
tools:
  get_current_time: { reads: "meta:time/clock" }
  convert_time: { reads: "meta:time/zones" }

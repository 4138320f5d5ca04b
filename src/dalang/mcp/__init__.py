"""`dalang mcp`: the HTTP API as MCP tools. Only `serving` and `tools` import the SDK."""

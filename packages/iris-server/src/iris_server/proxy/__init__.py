"""`iris proxy`: the guard between an MCP client and another server."""

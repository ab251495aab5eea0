"""One synchronous function for each use case. MCP, HTTP, commands and pages are doors onto them."""

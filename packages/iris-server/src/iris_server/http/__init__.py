"""The HTTP door: the API, the MCP endpoint and the checks in front of both."""

from support.serving import api, mcp, serve, start  # noqa: F401

"""Judge a tool call before it runs."""

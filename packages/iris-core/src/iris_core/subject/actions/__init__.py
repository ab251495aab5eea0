"""Work out what a tool call does, to what, and how it ended."""

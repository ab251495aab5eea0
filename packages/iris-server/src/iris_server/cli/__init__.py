"""The server's commands. Each imports nothing heavy until it is run."""

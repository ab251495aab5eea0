"""Adds Iris to the settings of MCP clients, and finds where it has been added."""

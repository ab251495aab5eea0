"""The MCP door: tools, resources and the prompt, shaped for a model to read."""

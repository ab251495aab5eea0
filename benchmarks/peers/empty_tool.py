"""An MCP server on stdio whose one tool does nothing."""

from mcp.server import MCPServer

server = MCPServer("empty", log_level="ERROR")


@server.tool()
def evaluate_output(output: str, input: str) -> str:
    return ""


server.run()

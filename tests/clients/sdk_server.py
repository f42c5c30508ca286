"""An MCP server made with the official Python SDK: `sdk_server.py stdio|http SKILL_FOLDER`."""

import socket
import sys
from pathlib import Path

import uvicorn
from mcp.extensions.skills.server import Skills
from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError

transport, skill = sys.argv[1:]
# Not the name that the tests configure, which is the only one that a host may use.
server = MCPServer("sdk-server", extensions=[Skills(Path(skill))])


@server.tool()
def multiply(left: int, right: int) -> int:
    """Multiply two integers."""
    return left * right


@server.tool()
def divide(dividend: int, divisor: int) -> float:
    """Divide one integer by another."""
    if divisor == 0:
        raise ToolError("Nothing divides by zero")
    return dividend / divisor


if transport == "stdio":
    server.run()
else:
    listener = socket.create_server(("127.0.0.1", 0))
    print(f"Listening at http://127.0.0.1:{listener.getsockname()[1]}/mcp", file=sys.stderr)
    uvicorn.Server(uvicorn.Config(server.streamable_http_app())).run([listener])

"""The MCP server, through which a coding agent uses Tunewell."""

from tunewell.mcp.server import create_server, serve_stdio

__all__ = ["create_server", "serve_stdio"]

"""The MCP server, and the tools that it offers."""

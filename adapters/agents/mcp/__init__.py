"""The MCP server. The SDK is imported only when it is about to serve."""

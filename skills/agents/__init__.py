"""Handing memories to agents: Hermes, and the tools behind MCP."""

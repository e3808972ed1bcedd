"""Handing memories to agents: what may leave, Hermes, and the tools behind MCP."""

"""Agents and memory servers. Nothing is imported here, to keep start-up short."""

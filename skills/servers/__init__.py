"""Pushing memories to memory servers, and pulling theirs in for review."""

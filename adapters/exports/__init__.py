"""Readers of AI chat exports, agents' logs and notes."""

from adapters.exports.reader import read

__all__ = ["read"]

"""Readers of AI chat exports, agents' logs and notes. This module is the `skills.core.ports.exports.Exports`."""

from adapters.exports.claude_code import local_folder as claude_code_folder
from adapters.exports.pasted import is_reply, parse
from adapters.exports.reader import read_all
from adapters.exports.recognising import likeness, named_like_export
from adapters.exports.sources import SOURCES

__all__ = ["SOURCES", "claude_code_folder", "is_reply", "likeness", "named_like_export", "parse", "read_all"]

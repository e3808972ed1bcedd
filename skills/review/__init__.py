"""Deciding memories: cards, pages for bulk review, edits and undo."""

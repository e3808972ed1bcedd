"""The commands for deciding memories: one at a time or by the page, with edits and undo."""

"""The upload page, for files that are too large for chat."""

"""The terminal: replies as plain text, and progress on standard error."""

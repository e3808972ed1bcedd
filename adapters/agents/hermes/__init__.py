"""A Hermes home: its memory files, skills, settings and sessions, and the plugin that goes into it."""

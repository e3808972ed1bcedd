"""Keeping a Hermes agent supplied: its two memory files, its skills and its memory-provider plugin."""

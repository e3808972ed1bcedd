"""What may become a memory, and how one changes: evidence, comparison, the gate, decisions and cards."""

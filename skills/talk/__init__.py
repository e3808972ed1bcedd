"""Plain language: from a message in a person's own words to a command, and what is said back."""

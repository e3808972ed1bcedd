"""From stored conversations to candidates for memories, by the built-in distiller or a chat model."""

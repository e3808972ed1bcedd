"""Share links: someone's chat, fetched into a Markdown file and an HTML file, and kept as source material."""

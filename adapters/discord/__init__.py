"""Discord. Only `settings` may be imported without loading discord.py."""

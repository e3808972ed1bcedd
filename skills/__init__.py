"""What the bot can do, free of any platform, HTTP or SQL."""

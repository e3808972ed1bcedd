"""The outside world, each part behind a small Protocol from skills.core."""

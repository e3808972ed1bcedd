"""Approved procedures as skills: what they say, how much they are used, and when they are put away."""

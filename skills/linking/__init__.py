"""Joining a person's accounts and profiles, and parting them again."""

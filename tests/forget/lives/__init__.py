"""Seeded lives of a household, checked after every step against a model of what must go and what must stay."""

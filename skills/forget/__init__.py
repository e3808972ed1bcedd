"""Forgetting for good: plan, erase, sweep the files, read back."""

"""Commitments as dated tasks, their reminders, and the end of whatever holds only until a date."""

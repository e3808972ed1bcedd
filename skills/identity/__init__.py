"""A person's profile, accounts and spaces, and what they share with the household."""

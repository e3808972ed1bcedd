"""What a history shows but never says: corrections that recur, and subjects that keep coming up."""

"""What held, from when, and what replaced it. It is worked out from the memories, and stores nothing."""

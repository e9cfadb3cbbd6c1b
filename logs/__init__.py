"""A user's collection of logs: each game once, checked, and converted."""

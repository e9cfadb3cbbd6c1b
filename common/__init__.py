"""Plumbing that knows nothing of mahjong: files, locks, the console, progress and compiling."""

"""Plumbing that knows nothing of mahjong: atomic files, locks, progress and compiling."""

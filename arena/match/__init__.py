"""Matches: their deals, their folder and their statistics."""

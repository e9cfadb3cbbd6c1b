"""Matches, their statistics and local servers."""

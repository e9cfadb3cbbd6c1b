"""Tiles, events, hands, seat state and the log formats."""

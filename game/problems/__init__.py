"""Positions that people type."""

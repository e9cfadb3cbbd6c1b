"""Fetching, storing and opening log collections."""

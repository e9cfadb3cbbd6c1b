"""Game-independent search."""

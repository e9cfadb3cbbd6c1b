"""The game viewer."""

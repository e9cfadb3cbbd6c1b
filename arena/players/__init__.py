"""Seats built-in agents, users' classes and other programs."""

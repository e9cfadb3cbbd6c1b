"""A module for each model: its dataset, its loss, and the one declaration of it."""

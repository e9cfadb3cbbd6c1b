"""Plays the bundles of earlier feature versions. docs/formats.md says what they hold."""

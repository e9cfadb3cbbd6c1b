"""The version of the models' inputs."""

FEATURE_VERSION = 4
"""Raise it when a bundle's set of models changes. A new input needs only a name: see `names`."""
KNOWN_FEATURE_VERSIONS = range(1, FEATURE_VERSION + 1)

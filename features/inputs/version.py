"""The version of the models' inputs."""

FEATURE_VERSION = 2
"""Raise it when the meaning or layout of any input changes. A bundle records the one it expects,
and `agent/bundle.py` and `models/upgrades.py` keep the earlier ones working."""
KNOWN_FEATURE_VERSIONS = range(1, FEATURE_VERSION + 1)
SAME_TABLES = {1: 2}
"""For an earlier version, the latest whose inputs its tables can give. `extract` keeps those."""

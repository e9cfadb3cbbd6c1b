"""The version of the models' inputs."""

FEATURE_VERSION = 1
"""Raise it when the meaning or layout of any input changes. A bundle records the one it expects."""

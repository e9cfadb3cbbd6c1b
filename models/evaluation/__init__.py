"""Metrics, baselines, and the scoring of bundles and of predictions."""

"""Trainers, baselines, metrics and export: the only importer of torch and scikit-learn."""

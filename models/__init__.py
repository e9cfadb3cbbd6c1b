"""Networks, training, export and evaluation: the only importer of torch and scikit-learn."""

"""The trainer, the order of training, and the folder of trained models."""

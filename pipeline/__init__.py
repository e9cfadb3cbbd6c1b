"""From logs to a bundle: extraction, the stages of training, self-play and the report."""

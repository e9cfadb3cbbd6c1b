"""The command line, settings, stages and the evaluation report."""

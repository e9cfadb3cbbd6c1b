"""Self-play that measures what moves cost."""

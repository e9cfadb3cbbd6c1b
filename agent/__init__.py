"""The bundle, the decisions made with it, and the protocols they are played over."""

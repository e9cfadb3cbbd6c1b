"""What exporting and scoring models of feature versions 1 to 3 needs. None is trained."""

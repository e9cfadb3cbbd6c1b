"""Takes the luck of the tiles out of a match's result."""

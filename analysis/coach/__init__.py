"""What a player's moves cost over many games. See docs/coach.md."""

"""Improves a bundle by self-play: roll-outs price the moves, and a match judges the new prices."""

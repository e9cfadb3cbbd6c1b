"""The web app for players: their games, progress and drills, a position editor and a table.

Nothing that serves the first page may import numba, since a first start compiles for a while.
"""

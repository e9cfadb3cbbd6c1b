"""The ways a bot talks to a game: mjai in its framings, and Tenhou's client protocol."""

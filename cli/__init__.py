"""The `machiyomi` command: a thin function for each subcommand."""

"""The base of every error that bad input causes."""


class MachiyomiError(Exception):
    """A problem with what the user supplied, as opposed to a fault in the program."""

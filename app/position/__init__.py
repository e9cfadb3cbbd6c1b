"""The position editor: tiles in, and the answer of `machiyomi advise` out."""

"""Level `search`: roll-outs over sampled worlds. docs/lookahead.md describes the method."""

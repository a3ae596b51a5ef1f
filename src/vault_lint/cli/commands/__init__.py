"""The commands: their flags, their help, and the calls that carry them out."""

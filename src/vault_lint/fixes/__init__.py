"""From findings, history and the command line to plans."""

"""The programs that show a vault, each with its own way of following a link.

Each has a module, or a package if it needs more than one. CONTRIBUTING.md says how to add one.
"""

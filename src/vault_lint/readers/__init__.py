"""The programs that show a vault, each with its own way of following a link.

Each has a module, or a package with its `settings.py` and `pages.py`. CONTRIBUTING.md says how to add one.
"""

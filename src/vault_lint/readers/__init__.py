"""The programs that show a vault, each with its own way of following a link.

`NAME.py` holds the reader. Where it needs more, `NAME_settings.py` reads its config, and other modules
with the same prefix hold its pages, addresses and anchors. CONTRIBUTING.md says how to add one.
"""

"""Validated settings: our own config file, and Obsidian's."""

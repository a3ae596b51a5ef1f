"""Markdown: blocks, inline text and HTML."""

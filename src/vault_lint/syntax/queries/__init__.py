"""Queries, bases and settings, which name files without linking to them."""

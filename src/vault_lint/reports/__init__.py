"""Findings, plans and sections as text, JSON and other formats. Users' text always stays text."""

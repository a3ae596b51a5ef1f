"""YAML and TOML frontmatter: parsing with spans, naming mistakes, and splicing."""

"""Snapshots of the working tree, the index or a commit; git plumbing; the parse cache."""

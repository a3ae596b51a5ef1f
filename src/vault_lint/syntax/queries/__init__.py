"""Queries, bases and settings, which name files without linking to them."""

from vault_lint.syntax.targets import TAG_NAME

# In Tasks' filters and Obsidian's search. The rest of both matches by substring, and names nothing for sure.
TAG_PATTERNS = {
    "tasks": rf"(?i)\btags? (?:includes?|do(?:es)? not include) #({TAG_NAME})",
    "query": rf"""(?<![^\s("-])(?:tag:"?#?|#)({TAG_NAME})""",
}

"""The keys under which reads are recorded. A change to a vault comes down to a set of changed keys."""

from vault_lint.model.paths import fold

ALWAYS = "!"  # counts as changed every time
LISTING = "@"  # starts each key that depends on the list of files alone
BACKLINKS = "backlinks"  # the name of their table


def content(path: str) -> str:
    """What a document says."""
    return "=" + path


def presence(path: str) -> str:
    """Which files are at this path or below it, in any case or Unicode form."""
    return LISTING + fold(path)


def backlinks(path: str) -> str:
    return "<" + path


def entry(index: str, key: str) -> str:
    """The values under one key of an index. The index's name alone stands for the list of its keys."""
    return f"{index}\0{key}"


def needed(reads: set[str]) -> set[str]:
    """The keys that are worth keeping. Beside ALWAYS, no other is."""
    return {ALWAYS} if ALWAYS in reads else reads

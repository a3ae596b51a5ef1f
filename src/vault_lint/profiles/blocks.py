"""Parts of a status report that the general sections and the profiles' own have in common."""

from collections.abc import Callable, Iterable, Mapping, Sequence

from vault_lint.common import shell
from vault_lint.common.sections import LIST_CAP, Column, Items, Table
from vault_lint.rules.schedule import BadDate
from vault_lint.vault.vault import Vault

NOTE = Column("path", "Note", "path")


def bad_dates_table(bad_dates: Sequence[BadDate], cap: int | None = LIST_CAP) -> Table:
    columns = (NOTE, Column("key", "Key"), Column("problem", "Problem"))
    return Table("bad_dates", "Values that could not be read", columns, [bad[:3] for bad in bad_dates], cap)


def dropped_tags_table(vault: Vault, paths: Iterable[str]) -> Table:
    """A table of values such as `tags: a, b`, which look like two tags but are dropped by Obsidian."""
    rows = [(path, tag) for path in paths for tag in vault.note(path).names("tags") if len(tag.split()) > 1]
    title = "Not counted: Obsidian drops a tag with a space; write a list, as in [a, b]"
    return Table("dropped", title, (NOTE, Column("value", "In tags")), rows)


def merge_command(tag: str, twin: str) -> str:
    names = (shell.quote("#" * name.startswith("-") + name) for name in (tag, twin))
    return f"vault-lint rename tag {' '.join(names)}"


def merges_list(twins: Mapping[str, str | None], hint: Callable[[str], str]) -> Items:
    """A command for each tag that has a likely twin. `hint` adds the flags of the run."""
    commands = [hint(merge_command(tag, twin)) for tag, twin in twins.items() if twin]
    return Items("merges", "To merge the likely twins", commands)

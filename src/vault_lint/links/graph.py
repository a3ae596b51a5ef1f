"""Which files link to which."""

import re
from collections.abc import Iterable
from urllib.parse import unquote

from vault_lint.common.groups import grouped
from vault_lint.model.note import Link
from vault_lint.model.paths import fold, folder_of, name_of, without_md
from vault_lint.vault.recording import memoized
from vault_lint.vault.vault import Vault

_INDEX_NAMES = frozenset(("index", "_index", "readme", "home"))


def is_index_note(path: str) -> bool:
    """An `index`, `README` or `Home` note, or a folder note named like its folder."""
    name = fold(without_md(name_of(path)))
    return name in _INDEX_NAMES or name == fold(name_of(folder_of(path)))


def is_orphan(vault: Vault, path: str) -> bool:
    """Whether nothing links to the note, and it is not a template, index note or entry point."""
    if vault.backlinks(path) or vault.dialect.is_entry_point(path) or is_index_note(path):
        return False
    return not vault.obsidian.is_template(path) and "templates" not in fold(path).split("/")[:-1]


class Graph:
    """The links between different files of a whole vault, for reports."""

    def __init__(self, vault: Vault) -> None:
        self.incoming = {path: set(sources) for path, sources in vault.all_backlinks().items()}
        self.outgoing: dict[str, set[str]] = {path: set() for path in vault.documents}
        for target, sources in self.incoming.items():
            for source in sources:
                self.outgoing[source].add(target)


@memoized
def graph_of(vault: Vault) -> Graph:
    return Graph(vault)


def _stem(path: str) -> str:
    """What a name and every spelling of a link to it have in common."""
    last = re.split(r"[/:\\]", unquote(path).rstrip("/"))[-1]
    return re.split(r"[.?]", fold(last))[0].strip()


@memoized
def _links_by_stem(vault: Vault, path: str) -> dict[str, list[Link]]:
    return grouped((_stem(link.path), link) for link in vault.links(path))


def links_between(vault: Vault, source: str, target: str, other_names: Iterable[str] = ()) -> list[Link]:
    """The links in `source` that reach `target`. Only likely ones are followed: a hub has thousands."""
    by_stem = _links_by_stem(vault, source)
    likely = (link for stem in set(map(_stem, (target, *other_names))) for link in by_stem.get(stem, ()))
    return [link for link in likely if vault.dialect.follow(source, link).path == target]

"""Which files link to which."""

from typing import TYPE_CHECKING

from vault_lint.model.paths import fold, folder_of, name_of, without_md

if TYPE_CHECKING:
    from vault_lint.vault.vault import Vault

_INDEX_NAMES = frozenset(("index", "_index", "readme", "home"))


def is_index_note(path: str) -> bool:
    """An `index`, `README` or `Home` note, or a folder note named like its folder."""
    name = fold(without_md(name_of(path)))
    return name in _INDEX_NAMES or name == fold(name_of(folder_of(path)))


class Graph:
    """Links between different files. As in Obsidian's graph, commented links and excluded notes count."""

    def __init__(self, vault: "Vault") -> None:
        self._vault = vault
        self.outgoing: dict[str, set[str]] = {}
        self.incoming: dict[str, set[str]] = {}
        vault.load(vault.documents)
        for source in vault.documents:
            reached = {outcome.path or outcome.meant for _, outcome in vault.outcomes(source)}
            self.outgoing[source] = targets = {path for path in reached if path and path != source}
            for target in targets:
                self.incoming.setdefault(target, set()).add(source)

    def is_orphan(self, path: str) -> bool:
        """Nothing links to the note, and it is no template, index note or entry point."""
        if path in self.incoming or self._vault.dialect.is_entry_point(path) or is_index_note(path):
            return False
        return not self._vault.obsidian.is_template(path) and "templates" not in fold(path).split("/")[:-1]

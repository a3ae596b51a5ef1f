"""The figures of mnemo's health report, as plain data."""

from collections import Counter
from typing import NamedTuple

from vault_lint.common.counting import ranked
from vault_lint.links.graph import graph_of
from vault_lint.links.near_names import without_separators
from vault_lint.model.note import is_attachment
from vault_lint.model.paths import fold, name_of, without_md
from vault_lint.profiles.mnemo.dialect import dialect_of, title_of
from vault_lint.rules.tags import tag_uses
from vault_lint.vault.vault import Vault

TOP_UNRESOLVED = 10
_GAP_NOTES = 5


class Gap(NamedTuple):
    kind: str  # "topic" or "source"
    subject: str
    notes: int
    suggestion: str


def _is_under(tag: str, parent: str) -> bool:
    """Whether the tag is the parent or nested in it. As in Obsidian, `atom/clay` is also `atom`."""
    return bool(parent) and (fold(tag) + "/").startswith(fold(parent) + "/")


class Counts:
    """The counts of tags, types and links. Every ranking is by the number of notes, then by name."""

    def __init__(self, vault: Vault) -> None:
        vault.load(vault.checked)
        self._vault = vault
        self._dialect = dialect_of(vault)
        self._settings = self._dialect.settings
        notes = set(vault.notes)
        self._tagged = {tag: notes.intersection(uses) for tag, uses in tag_uses(vault).items()}
        self.tags = ranked({tag: len(paths) for tag, paths in self._tagged.items() if paths})
        self.unresolved = self._unresolved()

    def _unresolved(self) -> dict[str, int]:
        spellings: dict[str, str] = {}
        counts: Counter[str] = Counter()
        for path in self._vault.notes:
            missing = (
                without_md(link.path)
                for link, outcome in self._vault.outcomes(path)
                if outcome.trouble == "missing" and link.form.place != "comment"
            )
            counts.update(
                {spellings.setdefault(fold(name), name) for name in missing if not is_attachment(name)}
            )
        return ranked(counts)

    def by_type(self) -> tuple[dict[str, int], int]:
        """The number of notes with each type's tag, and the number with none."""
        typed = {
            name: {path for tag, paths in self._tagged.items() if _is_under(tag, kind.tag) for path in paths}
            for name, kind in self._settings.taxonomy.items()
        }
        others = set(self._vault.notes).difference(*typed.values())
        return {name: len(paths) for name, paths in typed.items()}, len(others)

    def hubs(self) -> dict[str, int]:
        prefix, incoming = self._settings.prefix_of_role("moc"), graph_of(self._vault).incoming
        paths = (path for path in self._vault.notes if prefix and title_of(path).startswith(prefix))
        return ranked({path: len(incoming.get(path, ())) for path in paths})

    def hub_for(self, target: str) -> str | None:
        prefix = self._settings.prefix_of_role("moc")
        if self._dialect.is_prefixed(target):
            return None  # the name has a type prefix already
        return prefix + name_of(target) if prefix else None

    def gaps(self) -> list[Gap]:
        hub, source = map(self._settings.prefix_of_role, ("moc", "source"))
        type_tags = [kind.tag for kind in self._settings.taxonomy.values()]
        candidates = [
            Gap("topic", "#" + tag, notes, hub + (tag[:1].upper() + tag[1:]).replace("/", " "))
            for tag, notes in self.tags.items()
            if hub and not any(_is_under(tag, parent) for parent in type_tags)
        ] + [
            Gap("source", target, notes, source + name_of(target).removeprefix(source))
            for target, notes in list(self.unresolved.items())[:TOP_UNRESOLVED]
            if source
        ]
        titles = {without_separators(title_of(path)) for path in self._vault.documents}
        return [
            gap
            for gap in candidates
            if gap.notes >= _GAP_NOTES and without_separators(gap.suggestion) not in titles
        ]

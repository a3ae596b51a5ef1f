"""Find a memory by its id, its slug or its title, across all the roots of a store."""

from functools import cached_property

from vault_lint.model.note import Note
from vault_lint.model.paths import nfc
from vault_lint.profiles.mif.memory import URN, UUID, id_of, memories, project_of, slug_of, stem_of
from vault_lint.vault.leads import Lead, NearNames, without_separators
from vault_lint.vault.vault import Vault

Names = dict[str, list[str]]


class MemoryIndex:
    """Names are exact and case-sensitive, as they are for mnemonic. Ask through `vault.derived`."""

    def __init__(self, vault: Vault) -> None:
        self._vault = vault
        self.by_id: Names = {}
        self.by_slug: Names = {}
        self._by_title: Names = {}
        self._chosen: dict[tuple[str, str], list[str]] = {}
        for path in vault.derived(memories):
            note = vault.note(path)
            if identifier := id_of(note):
                self.by_id.setdefault(nfc(identifier), []).append(path)
            for slug in {slug_of(path), stem_of(path)}:
                self.by_slug.setdefault(slug, []).append(path)
            for title in {*note.names("title"), *note.names("aliases")}:
                self._by_title.setdefault(nfc(title.strip()), []).append(path)

    def named(self, reference: str, source: str) -> list[str]:
        """The memories with this id or slug. Those of the source's own project shut out the others."""
        name = reference.removeprefix(URN)
        found = self.by_id.get(name) or (None if UUID.fullmatch(name) else self.by_slug.get(name))
        return self._nearest(name, found or [], source)

    def titled(self, reference: str, source: str) -> list[str]:
        """MIF 0.1 links by title, and its migration to 1.0 keeps a slug id as an alias."""
        name = reference.removeprefix(URN)
        return self._nearest("title:" + name, self._by_title.get(name, []), source)

    def lead(self, reference: str) -> Lead | None:
        """The memories whose id or slug a dead reference misspells. UUIDs that are close mean nothing."""
        name = reference.removeprefix(URN)
        loose = without_separators(name)
        is_respelt = loose in self._by_loose_name
        near = [loose] if is_respelt else [] if UUID.fullmatch(name) else self._near.nearest(loose)
        names = sorted(found for key in near for found in self._by_loose_name[key])
        paths = {path for found in names for path in self.by_id.get(found) or self.by_slug[found]}
        # Where the id is in upper case, the safe repair is the id's own.
        is_sure = is_respelt and not any(UUID.fullmatch(found) and found != found.lower() for found in names)
        return (
            Lead("separators" if is_sure else "typo", tuple(sorted(paths)), tuple(names)) if paths else None
        )

    @cached_property
    def _by_loose_name(self) -> dict[str, set[str]]:
        names: dict[str, set[str]] = {}
        for name in (*self.by_id, *self.by_slug):
            names.setdefault(without_separators(name), set()).add(name)
        return names

    @cached_property
    def _near(self) -> NearNames:
        return NearNames(self._by_loose_name)

    def _nearest(self, name: str, paths: list[str], source: str) -> list[str]:
        if len(paths) < 2:
            return paths
        vault = self._vault
        project = project_of(source, vault.note(source) if source in vault.snapshot.files else Note())
        if (name, project) not in self._chosen:
            live = [path for path in paths if not vault.is_excluded(path)] or paths
            own = [path for path in live if project_of(path, vault.note(path)) == project]
            self._chosen[name, project] = own or live
        return self._chosen[name, project]

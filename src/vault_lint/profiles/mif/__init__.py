"""MIF memory stores. docs/profiles/mif.md describes it."""

from collections.abc import Iterable, Mapping, Sequence
from typing import ClassVar
from urllib.parse import unquote

from vault_lint.links.resolving import apply_allowances
from vault_lint.model.diagnostic import Diagnostic
from vault_lint.model.note import MISSING, Link, Note, Outcome, kind_of
from vault_lint.model.paths import folder_of, nfc
from vault_lint.model.text import regex
from vault_lint.profiles.detection import MEMORY_SUFFIX, has_mif_folder
from vault_lint.profiles.mif import decay, rules_edges, rules_fields
from vault_lint.profiles.mif.edges import parsed_memory
from vault_lint.profiles.mif.layout import (
    URN,
    flavour,
    id_of,
    is_id,
    is_path,
    named,
    similar_memories,
    slug_of,
    stem_of,
    titled,
)
from vault_lint.profiles.mif.rules_fields import memory_violations, repair_field, safety_of_repair
from vault_lint.profiles.mif.settings import store_of
from vault_lint.profiles.okf import BundleProfile
from vault_lint.profiles.okf.layout import as_destination, bundle_roots, is_reserved
from vault_lint.readers.obsidian import arrive
from vault_lint.rules.rule import CostlyFixer, Fixer, rules_in
from vault_lint.vault.dialect import ReviewPolicy, Suggestion

_ENTITY = regex(r"(?:urn:mif:)?(?!urn:mif:)[\w-]++:\S")


class Mif(BundleProfile):
    """Links and edges resolve by id, slug, URN, path and title."""

    name = "mif"
    rules = rules_in(rules_fields, rules_edges, decay)
    has_report = True
    fixers: ClassVar[Mapping[str, Fixer]] = {
        "schema-violation": CostlyFixer(repair_field, safety_of_repair),
        "orphan-note": rules_edges.relate_orphan,
    }

    def is_in_bundle(self, path: str) -> bool:
        if kind := flavour(self.vault, path):
            return kind == "1.x"
        return (store_of(self.vault).is_bundle and kind_of(path) == "note") or super().is_in_bundle(path)

    def starts_at_root(self) -> bool:
        return has_mif_folder(self.vault)

    def links(self, path: str, note: Note) -> Sequence[Link]:
        if not flavour(self.vault, path):
            return note.links
        return [link for link in parsed_memory(self.vault, path).links if not self._names_entity(path, link)]

    def _names_entity(self, source: str, link: Link) -> bool:
        """Whether the link is an entity, `[[kind:id]]`. It is not if a memory happens to have that name."""
        return ":" in link.target and bool(_ENTITY.match(link.target)) and not self.follow(source, link).path

    def follow(self, source: str, link: Link) -> Outcome:
        is_edge = link.form.style == "relationship"
        name, _, fragment = link.target.partition("#")
        is_plain_path = is_path(name) and not is_edge and link.form.style != "wiki"
        if not name or is_plain_path or link.form.style == "card":
            return Outcome(source) if is_edge else super().follow(source, link)
        vault = self.vault
        is_memory = flavour(vault, source)
        found = named(vault, name, source) if is_memory else []
        if not found:
            if is_edge:
                found = self._at_path(source, name)
            elif (outcome := super().follow(source, link)).trouble != "missing":
                return outcome
            found = found or named(vault, name, source) or (titled(vault, name, source) if is_memory else [])
        if not found:
            outcome = MISSING
        else:
            outcome = arrive(vault, found[0], "" if is_edge or link.url else fragment)
            if len(found) > 1 and not outcome.trouble and not is_id(vault, name):
                outcome = Outcome(found[0], "ambiguous", "", found[1])
        return apply_allowances(vault, source, link, outcome) if outcome.trouble else outcome

    def _at_path(self, source: str, path: str) -> list[str]:
        """The file at an edge's path, tried from the note's folder and then from the store's root."""
        if not is_path(path):
            return []
        for spelling in (path, nfc(unquote(path)), "/" + path):
            if (found := self.locate(source, spelling)) and self.vault.exists(found):
                return [found]
        return []

    def spellings(self, source: str, link: Link, target: str) -> Iterable[str]:
        name, mark, fragment = link.target.partition("#")
        is_edge = link.form.style == "relationship"
        is_by_name = not is_path(name) and not name.endswith(".memory") and link.form.style != "card"
        if is_by_name and flavour(self.vault, target):
            prefix = URN if name.startswith(URN) else ""
            names = filter(None, (slug_of(target), stem_of(target), id_of(self.vault.note(target))))
            meant = self.suggestion(name)  # a mistyped id is replaced with an id
            for other in sorted(names, key=lambda other: not meant or other not in meant.names):
                yield prefix + other + mark + fragment
        if is_edge:
            # In a bundle, MIF's validator wants an edge and its mirror written alike.
            is_escaped = bool(link.url) or unquote(name) != name or self.is_in_bundle(source)
            for path in self.paths_like(unquote(name) if is_path(name) else "/", source, target):
                yield (as_destination(path) if is_escaped else path) + mark + fragment
        else:
            yield from super().spellings(source, link, target)

    def file_names(self, link_path: str) -> Iterable[str]:
        name = link_path.removeprefix(URN)
        return (link_path,) if is_path(link_path) else (name + MEMORY_SUFFIX, name)

    def suggestion(self, link_path: str) -> Suggestion | None:
        return None if is_path(link_path) else similar_memories(self.vault, link_path)

    def review_policy(self) -> ReviewPolicy:
        return ReviewPolicy(ttl_keys=("temporal.ttl", "ttl"), expiry_key=super().review_policy().expiry_key)

    def schema_name(self, path: str, note: Note) -> str | None:
        kind = flavour(self.vault, path)
        return ("mnemonic" if kind == "mnemonic" else "mif") if kind else None

    def schema_violations(self, path: str, note: Note) -> Iterable[Diagnostic]:
        vault = self.vault
        is_plain_concept = not flavour(vault, path) and not has_mif_folder(vault) and not is_reserved(path)
        if is_plain_concept and bundle_roots(vault, folder_of(path)):
            return self.concept_violations(path, note, is_certain=False)
        return memory_violations(vault, path, note)


PROFILE = Mif

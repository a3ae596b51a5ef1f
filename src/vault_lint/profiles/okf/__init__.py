"""Bundles in the Open Knowledge Format, alone or among other files. docs/profiles/okf.md describes it."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import ClassVar
from urllib.parse import unquote

from vault_lint.links.resolving import apply_allowances
from vault_lint.model.diagnostic import Diagnostic, Level, Route
from vault_lint.model.note import MISSING, SERVED, Link, Note, Outcome, kind_of
from vault_lint.model.paths import folder_of, is_within, join, name_of, relative
from vault_lint.model.plan import Fix
from vault_lint.model.text import regex
from vault_lint.profiles.detection import OKF_INDEX, OKF_VERSION_KEY, declares_bundles
from vault_lint.profiles.okf.layout import as_destination, bundle_roots, declared_roots, is_reserved
from vault_lint.profiles.profile import (
    Field,
    Profile,
    ProfileFactory,
    as_references,
    strings_at,
    with_dead_fields,
)
from vault_lint.readers.github import has_anchor
from vault_lint.readers.obsidian import arrive
from vault_lint.rules.references import broken_footnote
from vault_lint.schema import bundled_schema
from vault_lint.vault.dialect import ReviewPolicy
from vault_lint.vault.repository import find, split_url
from vault_lint.vault.vault import Vault

_CLOCK_KEYS = ("reviewed", "last-validated", "verified.at", "generated.at", "timestamp", "date", "created")
_PATH_FIELDS = ("resource", "sources.resource", "computation", "executor.resource", "attester.resource")
# Not prose, a table's name, a route such as /v1/orders, an address without its scheme, or a pattern.
_CERTAIN_PATH = regex(
    r"(?![\w-]+\.[\w.-]+/|~)(?:\.\.?/[^\s*#]*|[^\s*#]*(?:/[^\s*#/]+\.[a-zA-Z]{1,5}|\.md)(?:#\S*)?)"
)


class BundleProfile(Profile):
    """Links as OKF and MIF 1.x resolve them: as exact paths, with `/` for the bundle's root."""

    has_unchecked_references = True
    levels: ClassVar[Mapping[str, Level]] = {"invalid-tag": "off"}  # here a tag is any text

    def is_in_bundle(self, path: str) -> bool:
        """Whether the file's Markdown links are bundle paths."""
        return kind_of(path) == "note" and bool(bundle_roots(self.vault, folder_of(path)))

    def is_concept(self, path: str) -> bool:
        return self.is_in_bundle(path) and not is_reserved(path)

    def starts_at_root(self) -> bool:
        """Whether the vault's own folder is known to be a bundle's."""
        return False

    def follow(self, source: str, link: Link) -> Outcome:
        if not link.url or not self.is_in_bundle(source):
            return super().follow(source, link)
        found = self.locate(source, split_url(link.url)[0])
        if found and self.vault.exists(found):
            return self._arrive(source, found, link)
        if found is not None:
            return SERVED  # a folder
        # Other readers know site routes and bare addresses. What they reach by name is not a bundle path.
        outcome = super().follow(source, link)
        if outcome.path or (outcome.meant and outcome.detail != "route"):
            return apply_allowances(self.vault, source, link, MISSING)
        return outcome

    def _arrive(self, source: str, path: str, link: Link) -> Outcome:
        """Check the fragment. The formats do not define any, so Obsidian's and GitHub's are both accepted."""
        vault = self.vault
        outcome = arrive(vault, path, link.fragment)
        if outcome.trouble == "heading" and has_anchor(vault, path, split_url(link.url)[1]):
            outcome = arrive(vault, path, "")
        return apply_allowances(vault, source, link, outcome) if outcome.trouble else outcome

    def roots(self, source: str) -> Iterator[str]:
        """The folders that `/` may stand for, likeliest first."""
        extra = self.vault.extra_roots
        if declared := declared_roots(self.vault, folder_of(source)):
            yield from dict.fromkeys((*declared, *extra))
            return
        own = next((root for root in extra if is_within(source, root)), "")
        yield from dict.fromkeys((*bundle_roots(self.vault, folder_of(source))[:1], own, "", *extra))
        if not own and not self.starts_at_root():
            # Nothing marks where the bundle starts: it may be any folder of a larger repository.
            folders = source.split("/")[:-1]
            yield from ("/".join(folders[:depth]) for depth in range(1, len(folders) + 1))

    def locate(self, source: str, path: str) -> str | None:
        """The file or folder at a bundle path."""
        if not path:
            return source
        bases = self.roots(source) if path.startswith("/") else [folder_of(source)]
        places = (find(self.vault, join(base, path.lstrip("/"))) for base in bases)
        return next((place for place in places if place is not None), None)

    def spellings(self, source: str, link: Link, target: str) -> Iterable[str]:
        if link.url and self.is_in_bundle(source):
            written, mark, fragment = link.url.partition("#")
            for path in self.paths_like(unquote(written), source, target):
                yield as_destination(path) + mark + fragment

    def paths_like(self, model: str, source: str, target: str) -> Iterator[str]:
        """Bundle paths to `target`: from the root if `model` is, else relative."""
        origins = self.vault.snapshot.origins
        was = "/" + origins.get(target, target)
        if was == "/" + model and "/" in origins.get(source, source):
            yield target  # from the store's root without a slash, as only an edge can be
        if model.startswith("/"):
            former = [was.removesuffix(model)[1:]] if was.endswith(model) else []
            for root in (*former, *self.roots(source)):
                if is_within(target, root) and not (path := relative(target, root)).startswith("../"):
                    yield "/" + path
        path = relative(target, folder_of(source))
        yield "./" + path if model.startswith("./") and not path.startswith("../") else path

    def _path_fields(self, path: str, note: Note) -> list[Field]:
        fields = [field for key in _PATH_FIELDS for field in strings_at(note.properties, key.split("."))]
        return fields if fields and self.is_in_bundle(path) else []

    def references(self, path: str, note: Note) -> Sequence[Link]:
        certain = [field for field in self._path_fields(path, note) if _CERTAIN_PATH.fullmatch(field[1])]
        return with_dead_fields(self.vault, path, note, certain)

    def unchecked_references(self, path: str, note: Note) -> Sequence[Link]:
        likely = [field for field in self._path_fields(path, note) if re.search("[/#]", field[1])]
        return as_references(self.vault, path, likely, doubtful=True)

    def path_bases(self, source: str, link: Link) -> Sequence[str]:
        """A relative path may also start at the bundle's root, as in OKF's samples, or the repository's."""
        if not self.is_in_bundle(source):
            return super().path_bases(source, link)
        if link.target.startswith("/"):
            return tuple(self.roots(source))
        return (folder_of(source), *self.roots(source), "", relative("", self.vault.prefix))

    def index_differences(self, path: str) -> Iterable[tuple[Diagnostic, Fix | None]]:
        if name_of(path) != OKF_INDEX or not self.is_in_bundle(path):
            return ()
        from vault_lint.profiles.okf.index import differences

        return differences(self, path)

    def review_policy(self) -> ReviewPolicy:
        return ReviewPolicy(clock=_CLOCK_KEYS, expiry_key="stale_after", covers=self._is_reviewed)

    def _is_reviewed(self, path: str, note: Note) -> bool:
        return not ((is_reserved(path) or note.get("status") == "deprecated") and self.is_in_bundle(path))

    def ceiling(self, diagnostic: Diagnostic) -> Level | None:
        """Lower the findings that OKF allows: dead links, and footnote marks that name a source."""
        if diagnostic.is_broken_link and self.is_in_bundle(diagnostic.path):
            return "warning"  # OKF's readers must accept it: its target may not be written yet
        if diagnostic.rule == broken_footnote.name and self.is_in_bundle(diagnostic.path):
            # In OKF a footnote mark may be the id of a source, and then it needs no definition.
            ids = strings_at(self.vault.note(diagnostic.path).properties, ("sources", "id"))
            if any(name.lower() == diagnostic.subject for _, name in ids):
                return "info"
        return None

    def concept_violations(self, path: str, note: Note, *, is_certain: bool) -> Iterator[Diagnostic]:
        """What OKF's schema rejects. Only a bad `type` is an error, and only in a certain bundle."""
        for found in bundled_schema("okf-0.2").violations(path, note.properties or {}):
            is_error = is_certain and found.violated_key == "type"
            yield found if is_error else found._replace(severity="warning")


class Okf(BundleProfile):
    name = "okf"
    has_report = True

    def __init__(self, vault: Vault, *, is_named: bool = True) -> None:
        super().__init__(vault)
        self._is_named = is_named

    @classmethod
    def as_detected(cls) -> ProfileFactory:
        return partial(cls, is_named=False)

    @property
    def identity(self) -> object:
        return super().identity, self._is_named

    def _is_all_bundle(self) -> bool:
        """Whether the whole vault counts as one bundle."""
        return self._is_named and not declares_bundles(self.vault)

    def is_in_bundle(self, path: str) -> bool:
        return kind_of(path) == "note" and (self._is_all_bundle() or super().is_in_bundle(path))

    def schema_name(self, path: str, note: Note) -> str | None:
        return "okf-0.2" if self.is_concept(path) else None

    def schema_violations(self, path: str, note: Note) -> Iterable[Diagnostic]:
        if name_of(path) == OKF_INDEX and self.is_in_bundle(path):
            return _index_violations(path, note)
        if not self.is_concept(path):
            return ()
        is_certain = self._is_all_bundle() or bool(declared_roots(self.vault, folder_of(path)))
        return self.concept_violations(path, note, is_certain=is_certain)


def _index_violations(path: str, note: Note) -> Iterator[Diagnostic]:
    for key in note.properties or ():
        if key != OKF_VERSION_KEY:
            why = f"in OKF, an index has no frontmatter but the root's {OKF_VERSION_KEY}"
            at, subject = Route((key,), at_key=True), f"/{key} not allowed"
            yield Diagnostic(path, at, f"{key} is not allowed: {why}", subject, severity="warning")


def bundle_profile(vault: Vault) -> BundleProfile:
    assert isinstance(vault.dialect, BundleProfile)
    return vault.dialect


PROFILE = Okf

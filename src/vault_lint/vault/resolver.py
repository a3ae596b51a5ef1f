"""Follow a link in Obsidian and on GitHub, and say what is wrong with it in the reader that counts."""

import re
from functools import cached_property
from typing import TYPE_CHECKING

from vault_lint.model.headings import heading_key
from vault_lint.model.note import Link, kind_of
from vault_lint.model.paths import folder_of, is_hidden, join, without_md
from vault_lint.vault.dialect import Outcome
from vault_lint.vault.fragments import Fragments, is_block_fragment
from vault_lint.vault.names import NameIndex

if TYPE_CHECKING:
    from vault_lint.vault.github import RepositoryPaths
    from vault_lint.vault.vault import Vault

_PLACEHOLDER = re.compile(r"\{\{|<%|\$\{")
_BARE_ADDRESS = re.compile(
    r"www\.[\w-]+\.\w|[\w.+-]+@[\w-]+(?:\.[\w-]+)*\.(?:com|org|net|edu|io)$"
    r"|[\w-]+(?:\.[\w-]+)*\.(?:com|org|net|edu|gov|io|dev)(?:[/?#]|$)",
    re.IGNORECASE,
)
_ONE_HEADING = re.compile(r"[^\s\[^#\0\x01][^#\0\x01]*+")
_MISSING = Outcome(None, "missing")
_UNKNOWN = Outcome(None)


def is_placeholder(target: str) -> bool:
    return bool(_PLACEHOLDER.search(target))


class Resolver:
    def __init__(self, vault: "Vault") -> None:
        self._vault = vault
        self._from_anywhere: dict[str, Outcome] = {}
        self._from_folder: dict[tuple[str, str], Outcome] = {}
        self._fragments: dict[str, Fragments] = {}
        self._places: dict[str, set[str]] = {}
        self._anchors: dict[str, set[str]] = {}

    @cached_property
    def repository(self) -> "RepositoryPaths":
        from vault_lint.vault.github import RepositoryPaths

        return RepositoryPaths(self._vault.snapshot)

    @cached_property
    def _nested_names(self) -> NameIndex:
        return NameIndex(self._vault.nested_files)

    @cached_property
    def evident_targets(self) -> set[str]:
        """Spellings that lead Obsidian to a file without trouble, from anywhere. Most links use one."""
        by_name, standing = self._vault.names.by_name, self._vault.snapshot.standing
        paths = [
            namesakes[0]
            for name, namesakes in by_name.items()
            # Where there is a file "a.png", that spelling does not reach "a.png.md".
            if len(namesakes) == 1 and "." in name and (name[-3:] != ".md" or name[:-3] not in by_name)
        ]
        paths = [path for path in paths if "#" not in path and path not in standing]
        paths += [path[path.rfind("/") + 1 :] for path in paths]
        return {*paths, *[path[:-3] for path in paths if path[-3:] == ".md"]}

    def follow(self, source: str, link: Link) -> Outcome:
        outcome = self._from_anywhere.get(link.target) or self.in_obsidian(source, link.target)
        if link.url and (outcome.trouble or self._vault.config.reader != "obsidian"):
            outcome = self._in_chosen_reader(source, link, outcome)
        return self.excuse(link, outcome, source) if outcome.trouble else outcome

    def excuse(self, link: Link, outcome: Outcome, source: str) -> Outcome:
        """Drop or soften a trouble that is not the author's fault, or that the config allows."""
        if link.form.doubtful or is_placeholder(link.target):
            return Outcome(outcome.path)
        if outcome.trouble != "missing":
            return outcome
        path = link.target.partition("#")[0]
        if self._vault.config.allow_missing and self._may_be_missing(source, path):
            return _UNKNOWN
        if self._vault.snapshot.deferred and self.repository.is_unlisted(path):
            return _UNKNOWN
        return Outcome(None, "unportable", "citation") if link.form.cited else outcome

    def _may_be_missing(self, source: str, path: str) -> bool:
        spellings = [path]
        if path.startswith(("/", "./", "../")):
            spellings.append(join(folder_of(source), path).lstrip("/"))
        match = self._vault.config.allow_missing.match
        return any(match(form) for one in spellings for form in (one, without_md(one), one + ".md"))

    def fragments(self, path: str) -> Fragments:
        if path not in self._fragments:
            self._fragments[path] = Fragments(self._vault.note(path))
        return self._fragments[path]

    def in_obsidian(self, source: str, target: str) -> Outcome:
        path, _, fragment = target.partition("#")
        if not path:
            return self.arrive(source, fragment)
        names = self._vault.names
        candidates = names.candidates(path)
        if len(candidates) == 1 and ("/" not in path or candidates[0] in (path, path + ".md")):
            self._from_anywhere[target] = evident = self.arrive(candidates[0], fragment)
            return evident
        if not candidates and not self._vault.nested:
            self._from_anywhere[target] = _MISSING
            return _MISSING
        folder = folder_of(source)
        if outcome := self._from_folder.get((folder, target)):
            return outcome
        match = names.resolve(path, folder)
        is_last_resort = match is None and bool(self._vault.nested_files)
        if is_last_resort:
            match = self._nested_names.resolve(path, folder)
        outcome = self.arrive(match.path, fragment) if match else _MISSING
        if match and match.rivals and not outcome.trouble and not is_last_resort:
            others = (
                rival for rival in match.rivals if rival != match.path and not self._vault.is_excluded(rival)
            )
            if rival := next(others, None):
                outcome = Outcome(match.path, "ambiguous", "", rival)
        self._from_folder[folder, target] = outcome
        return outcome

    def arrive(self, path: str, fragment: str) -> Outcome:
        """The outcome of a link that reaches this file."""
        if fragment and kind_of(path) == "note" and not self._has_fragment(path, fragment):
            return Outcome(path, "block" if is_block_fragment(fragment) else "heading")
        return self._if_tracked(path)

    def _has_fragment(self, path: str, fragment: str) -> bool:
        """Most fragments are one heading or a block that exists, and for those the note's summary will do."""
        if self._vault.has_only_note(path):
            return self.fragments(path).has(fragment)
        summary = self._vault.summary(path)
        if path not in self._places:
            self._places[path] = set(summary.places.split("\n"))
        if _ONE_HEADING.fullmatch(fragment) and "problems" not in summary.traits:
            return "#" + heading_key(fragment) in self._places[path]
        is_block = fragment[0] == "^" and fragment.lower() in self._places[path]
        return is_block or self.fragments(path).has(fragment)

    def _if_tracked(self, path: str) -> Outcome:
        return Outcome(path, "untracked" if self._vault.snapshot.standing.get(path) == "ignored" else "")

    def on_github(self, source: str, url: str) -> Outcome:
        """The path may be a folder, a dot-file, or a file outside the vault."""
        from vault_lint.vault.github import split_url

        if url.startswith("//"):
            return _UNKNOWN
        path, fragment = split_url(url)
        found = self.repository.find(self.repository.locate(path, source))
        if found is None:
            return _MISSING
        if found not in self._vault.snapshot.files:
            return Outcome(found, "", "folder")
        return self._if_tracked(found) if self.has_anchor(found, fragment) else Outcome(found, "heading")

    def has_anchor(self, path: str, fragment: str) -> bool:
        from vault_lint.vault.github import anchors

        if not fragment or kind_of(path) != "note" or self._vault.note(path).opaque:
            return True
        if path not in self._anchors:
            self._anchors[path] = anchors(self._vault.note(path))
        return fragment in self._anchors[path] or bool(re.fullmatch(r"l\d+(?:-l\d+)?", fragment))

    def _in_chosen_reader(self, source: str, link: Link, obsidian: Outcome) -> Outcome:
        # GitHub shows no link in a canvas or in frontmatter, so there only Obsidian's reading counts.
        reader = self._vault.config.reader if link.form.quoting == "" else "obsidian"
        if obsidian.works and reader == "obsidian":
            return obsidian
        github = self.on_github(source, link.url)
        file = github.path if github.path in self._vault.snapshot.files else None
        if github.trouble in ("", "untracked"):
            if reader == "github":
                return Outcome(file, github.trouble)
            if obsidian.works:
                return obsidian
            return Outcome(obsidian.path, "unportable", _why_only_github(link, obsidian, github), github.path)
        if obsidian.works:
            detail = "no-slug" if github.path else "inexact-path"
            return Outcome(obsidian.path if reader == "both" else file, "unportable", detail, obsidian.path)
        if obsidian.path or file:
            return obsidian if obsidian.path else Outcome(None, "heading", "", file)
        return self._in_neither(source, link)

    def _in_neither(self, source: str, link: Link) -> Outcome:
        from vault_lint.vault.github import split_url

        path = split_url(link.url)[0]
        is_site = self.repository.is_site(source)
        if page := self.repository.find_route(path, source):
            return _UNKNOWN if is_site else Outcome(None, "unportable", "route", page)
        if is_site and path.startswith("/") and kind_of(path) is None:
            return _UNKNOWN  # only the generator knows what the site's root holds
        if _BARE_ADDRESS.match(link.url):
            return Outcome(None, "malformed", "email" if "@" in path.partition("/")[0] else "address")
        return _MISSING


def _why_only_github(link: Link, obsidian: Outcome, github: Outcome) -> str:
    if github.path is None:
        return "no-scheme"
    if obsidian.path == github.path:
        return "slug"
    if github.detail == "folder":
        return "folder"
    if is_hidden(github.path):
        return "outside"
    if "?" in link.url or "%" in link.target:
        return "query" if "?" in link.url else "escape"
    return "other-path" if "." in github.path.rpartition("/")[2] else "no-extension"

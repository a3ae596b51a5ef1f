"""Detect what a vault's config should allow: clippings, logs, templates, and links to unwritten notes."""

import fnmatch
import re
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from vault_lint.git.history import recent_changes
from vault_lint.links.history import renamed_file
from vault_lint.links.suggestions import MANY_UNWRITTEN
from vault_lint.model.counting import grouped
from vault_lint.model.diagnostic import Diagnostic
from vault_lint.model.note import Link, Note
from vault_lint.model.paths import fold, folder_of, folders_up, is_within, name_of, without_md
from vault_lint.model.text import counted, decode
from vault_lint.model.typos import undecorated
from vault_lint.vault.names import names_of
from vault_lint.vault.vault import Vault
from vault_lint.workspace.severity import is_unwritten
from vault_lint.workspace.workspace import Workspace

UNWRITTEN_LINKS_PASS = (
    "Links to missing notes will not stop a commit, "
    "unless they look like typos or the commit deletes the note."
)
_CLIPPINGS = "raw clippings"
PASTED = "a page copied from the web"
PROJECT_FILES = ("contributing", "license", "code?of?conduct", ".github/")  # which a copied README links to
_TEMPLATES = "templates"
_LOG = "an append-only log"
_FOLDER_NAMES = {
    _CLIPPINGS: re.compile(
        r"(raw|web)?[ _-]?(clippings?|clips)|raw([ _-]?sources)?"
        r"|web[ _-]?clipper|readwise|omnivore|readitlater( inbox)?"
    ),
    _LOG: re.compile(r"((session|chat|agent|activity)[ _-]?)?logs?"),
}
_LOG_NOTES = ("log", "_log", "changelog")
_TEMPLATE_FOLDER = re.compile(
    r"(\w+[ _-])?templates?|templater|vorlagen|plantillas|modèles|模板|テンプレート|шаблоны"
)
_TEMPLATE_CODE = re.compile(
    r"<%[*_-]?\s*tp\.|<%\*|\{\{(?:date|time|title|value)(?::[^}]*)?\}\}", re.IGNORECASE
)
# Names of dates, as patterns that a config and `fnmatch` read alike.
_YEAR, _MONTH, _DAY = "[12][0-9][0-9][0-9]", "[01][0-9]", "[0-3][0-9]"
_DATE_NAMES = (
    *(sign.join(parts) for sign in "-._" for parts in ((_YEAR, _MONTH, _DAY), (_DAY, _DAY, _YEAR))),
    *(f"{_YEAR}-{part}" for part in ("W[0-5][0-9]", _MONTH, "Q[1-4]")),
)
_WIKILINK = re.compile(r"(?<!!)\[\[([^\[\]|#\\\n]++)")
_FEW = 3  # fewer cases are no habit
_FEWEST_WEB_LINKS = 10
_MOST_COMMITS, _MOST_VERSIONS = 200, 1000


class Exclusion(NamedTuple):
    path: str  # a folder, or one note
    holds: str
    notes: int
    is_folder: bool = True

    @property
    def pattern(self) -> str:
        return anchored(self.path) + ("/**" if self.is_folder else "")


def anchored(path: str) -> str:
    """Return a gitignore pattern for just this note, or the start of one for this folder."""
    if not path:
        return ""
    escaped = re.sub(r"[\\*?\[\]]|\A[!# ]", r"\\\g<0>", path)
    # A config cannot hold a stray byte, and a pattern cannot hold a line end.
    return "/" + re.sub("[\r\n\ud800-\udfff]", "?", escaped)


def _is_clipping(note: Note) -> bool:
    """Whether it has the tag or the properties that a web clipper gives its notes."""
    has_address = any(str(note.get(key)).startswith(("http://", "https://")) for key in ("source", "url"))
    keys = {key.lower() for key in note.properties or ()}
    is_stamped = any(key.startswith("clipped") for key in keys) or keys >= {"source", "author", "published"}
    return (has_address and is_stamped) or not {"clipping", "clippings"}.isdisjoint(note.names("tags"))


def _is_pasted(vault: Vault, path: str, dead: list[Link]) -> bool:
    """Whether a note came from the web, with Markdown links to files that were left behind there."""
    foreign = [link for link in dead if link.url and not renamed_file(vault, path, link.path)]
    if foreign and _is_clipping(vault.note(path)):
        return True
    if len(foreign) < _FEW or any(end.path not in (None, path) for _, end in vault.outcomes(path)):
        return False
    return vault.text(path).count("](http") >= max(_FEWEST_WEB_LINKS, len(foreign))


def _named_for(folder: str, *, has_templates: bool) -> str | None:
    name = undecorated(fold(name_of(folder))).lstrip("_0123456789.- ")
    # Without template code, "C++/Templates" and "Email templates" are ordinary notes.
    if _TEMPLATE_FOLDER.fullmatch(name) and (has_templates or not (folder_of(folder) or " " in name)):
        return _TEMPLATES
    return next((what for what, names in _FOLDER_NAMES.items() if names.fullmatch(name)), None)


def missing_links(workspace: Workspace) -> list[Diagnostic]:
    """Return the errors about links to notes and attachments that do not exist."""
    found = workspace.selecting(("broken-link", "missing-attachment")).diagnostics()
    return [diagnostic for diagnostic in found if diagnostic.severity == "error"]


def exclusions(vault: Vault, missing: list[Diagnostic]) -> list[Exclusion]:
    """Return the folders and notes that nobody goes back to fix: clippings, logs and templates."""
    vault.load(vault.notes)

    def by_folder(paths: Iterable[str]) -> Counter[str]:
        return Counter(folder for path in paths for folder in folders_up(folder_of(path)))

    below = by_folder(vault.notes)
    clippings = by_folder(path for path in vault.notes if _is_clipping(vault.note(path)))
    templates = by_folder(path for path in vault.notes if _TEMPLATE_CODE.search(vault.text(path)))
    with_notes = set(map(folder_of, vault.notes))
    found: list[Exclusion] = []
    for folder in sorted(below):
        holds = _named_for(folder, has_templates=bool(templates[folder]))
        if not holds and folder in with_notes:
            most = below[folder] * 4 / 5
            if templates[folder] >= max(_FEW, most):
                holds = _TEMPLATES
            elif clippings[folder] >= most:
                holds = _CLIPPINGS
        if holds and not is_excluded(folder, found):
            found.append(Exclusion(folder, holds, below[folder]))
    dead = grouped((fault.path, fault.link) for fault in missing if fault.link)
    for path in vault.notes:
        is_log = fold(without_md(name_of(path))) in _LOG_NOTES
        is_copy = path in dead and _is_pasted(vault, path, dead[path])
        if (is_log or is_copy) and not is_excluded(path, found):
            found.append(Exclusion(path, _LOG if is_log else PASTED, 1, is_folder=False))
    return found if sum(exclusion.notes for exclusion in found) < len(vault.notes) else []


def is_excluded(path: str, excluded: list[Exclusion]) -> bool:
    return any(is_within(path, exclusion.path) for exclusion in excluded)


def unwritten_names(vault: Vault, missing: list[Diagnostic]) -> set[str]:
    """Return the folded names of the notes that these links ask for, and that look like no typo."""
    links = (fault.link for fault in missing if fault.link and is_unwritten(vault, fault))
    return {fold(without_md(name_of(link.path))) for link in links}


def date_patterns(vault: Vault, unwritten: set[str]) -> tuple[list[str], set[str]]:
    """Return patterns for the dates that notes link to without Obsidian's settings, and the other names."""
    written = [fold(without_md(name_of(path))) for path in vault.notes]
    patterns = []
    for pattern in _DATE_NAMES:
        dates = fnmatch.filter(unwritten, pattern.lower())
        if dates and len(dates) + len(fnmatch.filter(written, pattern.lower())) >= _FEW:
            patterns.append(pattern)
            unwritten = unwritten.difference(dates)
    return patterns, unwritten


def _count_written_later(vault: Vault) -> int:
    """Return how many notes the recent commits linked to before another one added them."""
    repo, added, linked, read = vault.snapshot.repo, set[str](), set[str](), 0
    for changes in recent_changes(repo, vault.prefix, _MOST_COMMITS) if repo else ():
        notes = [change for change in changes if change[4].endswith(".md")]
        for status, _, blob, old, _ in notes:
            if status in "DR":
                added.discard(fold(without_md(name_of(old))))  # it had been there before
            if added and status != "D" and (read := read + 1) <= _MOST_VERSIONS:
                names = _WIKILINK.findall(decode(vault.blob(blob) or b""))
                linked |= added.intersection(fold(without_md(name_of(name.strip()))) for name in names)
        added.update(fold(without_md(name_of(path))) for status, *_, path in notes if status == "A")
    return sum(len(names_of(vault).candidates(name)) <= 1 for name in linked)


def linking_ahead(workspace: Workspace, unwritten: set[str]) -> str:
    """Return a sentence with the evidence that the owner links to notes before writing them, or ""."""
    # In a vault that an agent keeps, a few missing notes are its mistakes.
    vault, is_personal = workspace.vault, workspace.profile.name == "obsidian"
    if len(unwritten) > MANY_UNWRITTEN or (
        is_personal and len(unwritten) >= max(_FEW, len(vault.notes) / 10)
    ):
        return f"{len(unwritten):,} notes are linked to but do not exist yet."
    later = _count_written_later(vault) if is_personal else 0
    if later and later + len(unwritten) >= _FEW - 1:
        return f"Recent commits linked to {counted(later, 'note')} that had not been written yet."
    return ""

"""Follow a link in each reader, and say what is wrong with it in those that count."""

from collections.abc import Iterator, Sequence

from vault_lint.model.note import MISSING, SERVED, UNKNOWN, UNSURE, Form, Link, Note, Outcome, kind_of
from vault_lint.model.paths import fold, folder_of, is_hidden, join, name_of, without_md
from vault_lint.model.text import regex
from vault_lint.readers.detection import GENERAL_READERS
from vault_lint.readers.github import GITHUB
from vault_lint.readers.obsidian import OBSIDIAN, in_obsidian
from vault_lint.readers.routes import find_route, ground_of, is_in_site
from vault_lint.syntax.targets import is_placeholder
from vault_lint.vault.anchors import outline
from vault_lint.vault.dialect import Dialect
from vault_lint.vault.names import names_of
from vault_lint.vault.reader import Reader
from vault_lint.vault.recording import compared, memoized, note_index, probe
from vault_lint.vault.repository import is_unlisted, split_url
from vault_lint.vault.vault import Vault

HOSTS = tuple(reader for reader in GENERAL_READERS if reader.is_host)
IN_ONE_READER = "reader"  # the `detail` of an unportable link that one of the vault's readers cannot follow
_NOTES_PER_STRAY = 10  # with more notes of Markdown links for each with a dead wikilink, those are text
_PROJECT_FILES = ("AGENTS", "CHANGELOG", "CLAUDE", "CONTRIBUTING", "GEMINI", "LICENSE", "TODO")
_SAMPLE = 16
_FEW_NOTES, _MANY_NOTES = 2, 20
_BARE_ADDRESS = regex(
    r"(?i)www\.[\w-]+\.\w|[\w.+-]+@[\w-]+(?:\.[\w-]+)*\.(?:com|org|net|edu|io)$"
    r"|[\w-]+(?:\.[\w-]+)*\.(?:com|org|net|edu|gov|io|dev)(?:[/?#]|$)"
)


def _first_wikilink(note: Note) -> Link | None:
    wikilinks = (link for link in note.links if link.form.style == "wiki" and link.form.is_followed)
    return next((link for link in wikilinks if not link.form.cited), None)


@note_index
def _by_link_style(path: str, note: Note) -> Iterator[tuple[str, str]]:
    """For each style of link in the note, one entry: the name in its first wikilink, or "" for Markdown."""
    if kind_of(path) in ("canvas", "base"):
        yield "obsidian", ""
    if first := _first_wikilink(note):
        yield "wiki", first.path
    if any(link.url for link in note.links):
        yield "markdown", ""


@probe
def is_plain_markdown(vault: Vault) -> bool:
    """Whether nothing suggests Obsidian, so that a link means what it does on GitHub."""
    readers = vault.readers
    is_chosen = readers.has_obsidian_sign or readers.unchosen_app or vault.config.profile or vault.outer
    if is_chosen or vault.dialect.name != "obsidian":
        return False
    if vault.config.resolve_by or any(entry.link_style == "wiki" for entry in vault.config.conventions):
        return False
    if readers.is_plain is not None:
        return readers.is_plain
    is_wiki = any(ground.kind == "wiki" for ground in readers.grounds)
    # One wikilink that works decides. A sample mostly has one, which spares an index of all notes.
    sample = vault.documents[:: len(vault.documents) // _SAMPLE + 1]
    firsts = filter(None, (_first_wikilink(vault.note(path)) for path in sample))
    if not is_wiki and any(names_of(vault).candidates(link.path) for link in firsts):
        return False
    if vault.lookup(_by_link_style, "obsidian"):
        return False
    names = vault.lookup(_by_link_style, "wiki")
    if not names or is_wiki:
        return True
    # A manual may well say [[Prototype]] or [[bin]] here and there.
    is_rare = len(names) * _NOTES_PER_STRAY < len(vault.lookup(_by_link_style, "markdown"))
    return is_rare and not any(map(names_of(vault).candidates, names))


def _is_for_github(vault: Vault, link: Link) -> bool:
    return not vault.readers.has_obsidian_sign and GITHUB.shows(link) and is_plain_markdown(vault)


def chosen_readers(vault: Vault, source: str) -> list[Reader]:
    """The readers of a file that a generator or another app reads; [] for any other file."""
    readers = vault.readers
    covering = readers.others and readers.covering(source)
    return [*readers.general, *covering] if covering else []


def readers_of(vault: Vault, source: str) -> Sequence[Reader]:
    """The readers in which this file's links should work, the vault's own first."""
    return chosen_readers(vault, source) or list(dict.fromkeys((*vault.readers.general, *GENERAL_READERS)))


def counting_readers(vault: Vault, source: str, link: Link) -> Sequence[Reader]:
    """The file's chosen readers, or else the one in which the link must work whatever Obsidian does."""
    return chosen_readers(vault, source) or list(filter(None, [strict_reader(vault, link)]))


def showing(readers: Sequence[Reader], link: Link) -> list[Reader]:
    """The readers that show the link. If none does, Obsidian, since plugins add wikilinks to generators."""
    return [reader for reader in readers if reader.reads(link)] or [OBSIDIAN]


def strict_reader(vault: Vault, link: Link) -> Reader | None:
    """The reader that counts, shows the link and needs it to be portable, if there is one."""
    strict = (reader for reader in vault.readers.general if reader.needs_portable_links)
    return next((reader for reader in strict if reader.shows(link)), None) or (
        GITHUB if _is_for_github(vault, link) else None
    )


class PlainDialect(Dialect):
    """Links as the readers follow them. A profile subclasses it to add edges and names, or to drop links."""

    def __init__(self, vault: Vault) -> None:
        self.vault = vault
        self.has_unchecked_references |= bool(vault.readers.grounds)

    def follow(self, source: str, link: Link) -> Outcome:
        vault = self.vault
        if vault.readers.others and (readers := chosen_readers(vault, source)):
            outcome = _combined(vault, source, link, readers)
            if outcome.trouble == "missing" and link.url:
                outcome = _as_address(link) or outcome
        else:
            outcome = in_obsidian(vault, source, link.target)
            if link.url and GITHUB not in vault.readers.general and _is_for_github(vault, link):
                outcome = _on_github(vault, source, link, outcome)
            elif link.url and (outcome.trouble or GITHUB in vault.readers.general):
                outcome = _beside_github(vault, source, link, outcome)
            if outcome.trouble and vault.readers.grounds:
                from vault_lint.readers.unknown import follow_on

                outcome = follow_on(vault, source, link, outcome)
        if outcome.trouble == "missing" and (
            vault.config.resolve_by or self.resolve_by or link.form.style == "text"
        ):
            from vault_lint.links.properties import by_other_name

            outcome = by_other_name(vault, source, link) or outcome
        return apply_allowances(vault, source, link, outcome) if outcome.trouble else outcome

    def unchecked_references(self, path: str, note: Note) -> Sequence[Link]:
        if not self.vault.readers.grounds:
            return ()
        from vault_lint.readers.unknown import includes

        return includes(self.vault, path)

    def path_bases(self, source: str, link: Link) -> Sequence[str]:
        return (*super().path_bases(source, link), *self.vault.readers.static_folders(source))

    def follow_path(self, source: str, link: Link) -> Outcome:
        from vault_lint.links.paths import follow_path

        return follow_path(self.vault, source, link)

    def skips(self, path: str) -> bool:
        others = self.vault.readers.others
        return bool(others) and any(reader.is_template(path) for reader in others)

    def is_entry_point(self, path: str) -> bool:
        if any(reader.lists(path) for reader in self.vault.readers.covering(path)):
            return True
        if any(notes.has(path) for notes in self.vault.obsidian.dated_notes):
            return True
        return "/" not in path and (without_md(path) in _PROJECT_FILES or not _is_flat(self.vault))


@compared
def _is_flat(vault: Vault) -> bool:
    """Whether the root is where notes are kept, and not just the few that lead to the others."""
    dated = vault.obsidian.dated_notes
    paths = [path for path in vault.notes if not any(notes.has(path) for notes in dated)]
    at_root = sum("/" not in path for path in paths)
    return at_root == len(paths) > _FEW_NOTES or at_root > max(_MANY_NOTES, len(paths) // 2)


def apply_allowances(vault: Vault, source: str, link: Link, outcome: Outcome) -> Outcome:
    """Drop or soften a trouble that the author did not cause, or that the config allows."""
    if link.form.doubtful or is_placeholder(link.target):
        return Outcome(outcome.path)
    if outcome.trouble != "missing":
        return outcome
    path = link.path
    if is_unlisted(vault, path):
        return SERVED
    if vault.config.allow_missing and _may_be_missing(vault, source, path):
        return UNKNOWN
    if vault.obsidian.dated_notes and _is_unwritten_date(vault, source, path):
        return UNKNOWN
    if folders := vault.partly_listed():
        return outcome._replace(detail=UNSURE, reason=f"unless it is in the unlisted part of {folders[0]}")
    if link.form.style == "wiki" and not vault.readers.has_obsidian_sign and _may_be_text(vault, source):
        unsure = outcome._replace(detail=UNSURE, reason="unless it is plain text")
        return UNKNOWN if link.form.cited else unsure
    return Outcome(None, "unportable", "citation") if link.form.cited else outcome


def _may_be_text(vault: Vault, source: str) -> bool:
    """Whether nothing makes a link of double brackets in this file."""
    ground = ground_of(vault, source)
    has_wikilinks = chosen_readers(vault, source) or (ground and ground.kind == "wiki")
    return not has_wikilinks and is_plain_markdown(vault)


def resolve_in(vault: Vault, reader: Reader, source: str, link: Link) -> Outcome:
    """Where one reader follows the link. A write asks many times, and a site's answer is costly."""
    if reader in GENERAL_READERS:
        return reader.resolve(vault, source, link)
    return _resolved(vault, reader, source, link.target, link.form, link.url)


@memoized
def _resolved(vault: Vault, reader: Reader, source: str, target: str, form: Form, url: str) -> Outcome:
    return reader.resolve(vault, source, Link(target, 0, 0, 0, 0, form, url))


def _combined(vault: Vault, source: str, link: Link, readers: Sequence[Reader]) -> Outcome:
    outcomes = {reader: resolve_in(vault, reader, source, link) for reader in showing(readers, link)}
    working = {reader: end for reader, end in outcomes.items() if end.works}
    failed = {reader: end for reader, end in outcomes.items() if not end.works}
    file = next((end.path for end in working.values() if end.path and vault.exists(end.path)), None)
    if not failed:
        if not file and all(end.path is not None or end == SERVED for end in working.values()):
            return SERVED  # such as a folder's page
        noteworthy = (end for end in working.values() if end.path == file and (end.trouble or end.meant))
        return next(noteworthy, Outcome(file))
    if working:
        reader, end = min(failed.items(), key=lambda pair: pair[1].detail == UNSURE)
        detail, negation = (UNSURE, "perhaps not") if end.detail == UNSURE else (IN_ONE_READER, "not")
        where = f"in {next(iter(working)).title} but {negation} in {reader.title}"
        return Outcome(file, "unportable", detail, file, f'"{link.target}" works {where}: {_why(link, end)}')
    if link.form.cited and OBSIDIAN not in readers:
        return Outcome(None)  # to a generator, [[1]](https://…) is a Markdown link
    # If each reader must work, one certain failure is an error. Otherwise all failures must be certain.
    each_must_work = vault.readers.are_listed
    deciding = [pair for pair in failed.items() if (pair[1].detail == UNSURE) != each_must_work]
    reader, end = min(deciding or failed.items(), key=lambda pair: not pair[1].path)
    if link.form.parser and end == MISSING:
        reason = f'{reader.title} reads this as a link to "{link.path}", which does not exist'
        return end._replace(reason=reason)
    if end.reason and end.detail != UNSURE:
        return end._replace(reason=f'"{link.target}" does not work in {reader.title}: {end.reason}')
    return end


def _why(link: Link, end: Outcome) -> str:
    """Why the link fails in one reader. The reason for an unsure miss is a clause that starts "unless"."""
    is_clause = end.detail == UNSURE and end.trouble != "unportable"
    if end.reason and not is_clause:
        return end.reason
    if end.trouble in ("heading", "block"):
        why = f'{end.path} has no {end.trouble} "{link.fragment}" there'
    else:
        why = f'nothing is at "{link.path}" there'
    return f"{why}, {end.reason}" if end.reason else why


def _may_be_missing(vault: Vault, source: str, path: str) -> bool:
    spellings = [path]
    if path.startswith(("/", "./", "../")):
        spellings.append(join(folder_of(source), path).lstrip("/"))
    match = vault.config.allow_missing.match
    return any(match(form) for name in spellings for form in (name, without_md(name), name + ".md"))


def _is_unwritten_date(vault: Vault, source: str, path: str) -> bool:
    """Whether the path is that of a daily or weekly note, and no other folder has that note."""
    whole = (join(folder_of(source), path) if path.startswith(("./", "../")) else path).lstrip("/")
    top = fold(whole).partition("/")[0]
    for notes in vault.obsidian.dated_notes:
        # A link may leave out the first folders.
        is_partial = "/" not in whole or top[:1].isdigit() or top in notes.folder.split("/")
        if notes.has(whole, in_any_folder=is_partial):
            is_named_by_date = notes.has(name_of(path), in_any_folder=True)
            return not (is_named_by_date and names_of(vault).candidates(name_of(path)))
    return False


def _beside_github(vault: Vault, source: str, link: Link, obsidian: Outcome) -> Outcome:
    """The outcome of a Markdown link in Obsidian and GitHub together.

    Without a marker or a config we cannot tell which is used, so the link may work in either.
    """
    counts = GITHUB in vault.readers.general and GITHUB.shows(link)
    counts_alone = counts and not vault.readers.obsidian
    if obsidian.works and not counts:
        return obsidian
    github = GITHUB.resolve(vault, source, link)
    file = github.path if github.path and vault.exists(github.path) else None
    if github.trouble in ("", "untracked"):
        if counts_alone:
            return Outcome(file, github.trouble) if file else SERVED
        if obsidian.works:
            return obsidian
        return Outcome(obsidian.path, "unportable", _why_only_github(link, obsidian, github), github.path)
    if obsidian.works:
        detail = "no-slug" if github.path else "inexact-path"
        return Outcome(file if counts_alone else obsidian.path, "unportable", detail, obsidian.path)
    if obsidian.path or file:
        return obsidian if obsidian.path else Outcome(None, "heading", "", file)
    return _in_neither(vault, source, link)


def _on_github(vault: Vault, source: str, link: Link, obsidian: Outcome) -> Outcome:
    """The outcome of a Markdown link in plain Markdown. One that only Obsidian follows is no error."""
    github = GITHUB.resolve(vault, source, link)
    if github.detail == "folder":
        return Outcome(None, meant=github.path) if github.path else SERVED
    if github.works:
        return github
    if obsidian.works and github.path in (None, obsidian.path):
        detail = "not-a-slug" if github.path else "elsewhere"
        return Outcome(obsidian.path, "unportable", detail, obsidian.path)
    if github.path:
        # Whoever writes `{#id}` after a heading publishes the page somewhere else too.
        headings = vault.part(outline, github.path).headings
        has_id = any(text.endswith(f"{{#{link.fragment}}}") for text, _, _ in headings)
        return Outcome(github.path) if has_id else github
    outcome, path = _in_neither(vault, source, link), split_url(link.url)[0]
    if outcome == MISSING and path.endswith(".html"):
        return MISSING._replace(detail=UNSURE, reason="unless a build makes it")
    return outcome


def _in_neither(vault: Vault, source: str, link: Link) -> Outcome:
    path = split_url(link.url)[0]
    is_site = is_in_site(vault, source)
    if page := find_route(vault, path, source):
        return Outcome(None, meant=page) if is_site else Outcome(None, "unportable", "route", page)
    if is_site and path.startswith("/") and kind_of(path) is None:
        return UNKNOWN  # only the generator knows what the site's root holds
    return _as_address(link) or MISSING


def _as_address(link: Link) -> Outcome | None:
    if not _BARE_ADDRESS.match(link.url):
        return None
    is_email = "@" in split_url(link.url)[0].partition("/")[0]
    return Outcome(None, "malformed", "email" if is_email else "address")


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
    return "other-path" if "." in name_of(github.path) else "no-extension"

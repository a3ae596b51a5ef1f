"""Find the text that names a file or folder, in whatever language it is written."""

import hashlib
import re
from bisect import bisect_right
from collections.abc import Collection, Container, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import accumulate, chain, compress
from operator import itemgetter
from typing import Literal, NamedTuple
from urllib.parse import unquote

from vault_lint.files.cache import CacheTable
from vault_lint.files.repo import split_paths
from vault_lint.model.counting import grouped
from vault_lint.model.note import Link, kind_of
from vault_lint.model.paths import (
    folder_of,
    folders_holding,
    folders_up,
    is_hidden,
    is_in_package,
    join,
    name_of,
    nfc,
    relative,
    without_md,
)
from vault_lint.model.text import decode, regex, with_lf
from vault_lint.readers.base import host_of
from vault_lint.syntax.facts import blanked
from vault_lint.vault.names import names_of
from vault_lint.vault.vault import Vault

_WORD = regex(r"(\w++)")
_ESCAPE = "%[1-9a-fA-F][0-9a-fA-F]"
_ESCAPES = regex(f"{_ESCAPE}(?>{_ESCAPE})*+")  # a pattern that starts with a plain character is quick
_unquoted = lru_cache(1024)(unquote)
# Programs write these, and nobody would edit them by hand.
_GENERATED = regex(
    r"(?:^|/)(?:\.trash/|\.vault-lint-baseline\.json$|\.[^/]++/(?:workspace[^/]*+$|themes/"
    r"|plugins/[^/]++/(?:main\.js|styles\.css|manifest\.json)$|plugins/recent-files-obsidian/))"
)
_MEDIA_TYPES = "gif|heic|jpeg|jpg|m4a|mkv|mov|mp3|mp4|pdf|png|wav|webm|webp|zip"  # not worth reading
_MEDIA = regex(rf"(?i)\.(?:{_MEDIA_TYPES})$")
_FEW_WORDS = 16  # up to this many, searching for each is quicker than splitting the text
_DOTTED_CAPITAL_I = ("\u0130", "\u0307", "%c4%b0", "%cc%87")  # it counts as "i"
_CONTEXT = 200
_MANY_NAMESAKES = 16
# How our own reports start. They name the files that they are about, which is no use of those.
_OWN_REPORT = regex(
    rb"(?m)^(?:%% Written by vault-lint|# Vault health: |## vault-lint\r?$|<title>.*: vault health \d+/100<)"
    rb'|\A\{\s*"version": 1,\s*"(?:summary|links|profile|operation|dry_run)": '
)
_ENDS_NAME = regex(r"(?![\w-]|\.\w)")
# What makes a name part of a longer one, read outwards. Emphasis does not, nor a script without spaces.
_JOINED = regex(r"[_.-]*+[A-Za-z0-9]")
_COMPUTED = regex(r"""/(?:\$\{|\{\{|<%|["'] *+\+)""")  # as in `covers/${id}.png`
_PAIRS = {'"': '"', "'": "'", "`": "`", "[": "]|#\\", "(": ")#", "“": "”"}
# Tasks' filters, Obsidian's search, and obsidian:// addresses.
_FILTER = regex(
    r"(?i)(?:\b(?:path|folder|root|filename) (?:includes|does not include) "
    r"|\b(?:path|file):|[?&](?:file|path)=)\Z"
)
_NAMING_ATTRIBUTE = regex(r"""\s(?:alt|class|id|itemprop|property|rel|role|type)=["']\Z""")  # in HTML
_WEB_ADDRESS = regex(r"https?://\S*\Z")
_ADDRESS = regex(r"""://[^\s<>"'`()\[\]]*+\Z""")
_FOLDER_OR_EXTENSION = regex(r"\S/|/\S|\S\.[a-zA-Z]")
# What stands around a name that is a whole value, as in `path: Harbour` or `[kiln, glaze]`.
_BEFORE_VALUE = regex(r"""(?:^[ \t>]*+(?:- )?|[:=,\[(])[ \t]*+["']?(?:\.?/)?\Z""")
_AFTER_VALUE = regex(r"""(?:/\**+)?["']?[ \t]*+(?:[,\])`#]|$)""")
_FOLDER_KEY = regex(r"(?i)folder|path|dir|gallery|album")
# A fence in one of these languages is shown as code. Any other may be a plugin's, which can name anything.
_LANGUAGES = frozenset(
    """bash bat c c# c++ clojure cmd conf console cpp cs csharp css dart diff dockerfile elixir go graphql
    haskell html http ini java javascript js json jsonc jsx kotlin latex lisp log lua makefile markdown
    math md mermaid nix perl php plaintext powershell ps1 py python r rb ruby rust scala scss sh shell
    sql swift tex text toml ts tsx txt typescript vim xml yaml yml zig zsh""".split()  # noqa: SIM905
)
_REGION = regex(
    r"""(?ms)\A\ufeff?---\n(?P<properties>.*?)^---
      | (?P<comment>^%%[^\n]*+\n)?^[ \t>]*+(?P<marker>`{3,}+|~{3,}+)[ \t]*+(?P<language>[^\s`]*+)[^\n`]*+\n
        .*?(?:^[ \t>]*+(?P=marker)|\Z)
      | `[^`\n]++`""",
    re.VERBOSE,
)
_PROPERTY = regex(r"""(?m)^["']?([^\s:"'#-][^\n:"']*+)["']?:.*+(?>\n[ \t-].*+)*+""")
_NAMING_KEYS = ("title", "alias", "aliases", "cssclass", "cssclasses")  # they give the note's own names


class Region(NamedTuple):
    """A fence is a "plugin"'s or "code". "inline" is inline code, or a fence without a language."""

    kind: Literal["prose", "property", "tags", "plugin", "inline", "code"]
    key: str = ""  # a property's, or a fence's language


_PROSE = Region("prose")


class Mention(NamedTuple):
    path: str  # of the file that holds it
    line: int
    text: str  # as it is written there
    about: str  # the path or word that was searched for
    region: Region = _PROSE
    is_value: bool = False  # whether it is the whole of a value or of a list's item


class _Name(NamedTuple):
    text: str
    about: str
    is_folder: bool = False  # one that is only looked for where a plugin could read it


class _Occurrence(NamedTuple):
    source: str
    line: int
    before: str  # the text on its line
    text: str
    after: str
    name: _Name
    region: Region

    @property
    def is_value(self) -> bool:
        return bool(_BEFORE_VALUE.search(self.before) and _AFTER_VALUE.match(self.after))

    def as_mention(self, text: str) -> Mention:
        is_value = self.is_value or (self.after[:1] == "/" and bool(_BEFORE_VALUE.search(self.before)))
        return Mention(self.source, self.line, text, self.name.about, self.region, is_value)


class _Namesakes:
    """Many paths of one name, such as a site's `index.md`. Trying each at every occurrence is too slow."""

    def __init__(self, paths: Sequence[str]) -> None:
        self._by_folder = grouped((folder_of(path), path) for path in paths)
        self._by_folder_name = grouped((nfc(name_of(folder_of(path))), path) for path in paths)

    def meant(self, vault: Vault, found: _Occurrence) -> list[_Occurrence]:
        """The occurrence for the first path, for those above it, and for those whose folder it spells."""
        if found.name.is_folder:
            return [found]
        above = ("", *folders_up(vault.snapshot.origins.get(found.source, found.source)))
        paths = [found.name.about, *(path for folder in above for path in self._by_folder.get(folder, ()))]
        written = name_of(found.before[:-1]) if found.before.endswith("/") else ""
        for start in range(len(written)):
            paths += self._by_folder_name.get(written[start:], ())
        return [found._replace(name=found.name._replace(about=path)) for path in dict.fromkeys(paths)]


def find_mentions(
    vault: Vault, paths: Iterable[str] = (), words: Iterable[str] = (), folders: Iterable[str] = ()
) -> list[Mention]:
    """What likely still names these paths, which `vault` no longer has, or their routes, or these words.

    `folders` are those that an attachment has left, for a gallery that shows them.
    """
    paths, readers = list(paths), vault.readers.others
    routes = {nfc(name) for reader in readers for path in paths for name in reader.lost_names(vault, path)}
    hosts = {reader.host for reader in readers if reader.host}
    literal = routes.union(map(nfc, words))
    names = [*(_Name(word, word) for word in literal), *_folder_names(folders)]
    crowds = {}  # under the first of many namesakes, which is searched for in place of them all
    for name, alike in grouped((nfc(name_of(path)), path) for path in paths).items():
        if len(alike) > _MANY_NAMESAKES:
            crowds[alike[0]], alike = _Namesakes(alike), alike[:1]
        names += [_Name(text, path) for path in alike for text in {name, name.removesuffix(".md")}]

    def for_each_path(found: _Occurrence) -> list[_Occurrence]:
        return crowds[found.name.about].meant(vault, found) if found.name.about in crowds else [found]

    mentions = []
    for found in chain.from_iterable(map(for_each_path, _occurrences(vault, names, in_labels=True))):
        before, text, about = found.before, found.text, found.name.about
        if found.name.is_folder:
            text = text if _shows_folder(found) else ""
        elif about not in literal:
            text = _as_path(vault, found)
        elif not _is_whole_word(found) or (about in routes and _is_on_another_host(before + text, hosts)):
            continue
        if text:
            mentions.append(found.as_mention(text))
    return sorted({mention[:4]: mention for mention in mentions}.values())


def _is_whole_word(found: _Occurrence) -> bool:
    is_joined = found.before[-1:].isalnum() and found.text[0].isalnum()
    return bool(_ENDS_NAME.match(found.after)) and not is_joined


def mentioned_files(vault: Vault, paths: Collection[str]) -> set[str]:
    """The files whose name other text holds, outside working links, or whose folder it shows."""
    names = [*(_Name(nfc(name_of(path)), path) for path in paths), *_folder_names(folders_holding(paths))]
    named = {
        found.name.about
        for found in _occurrences(vault, names, remember=True)
        if found.source != found.name.about
        if not _JOINED.match(found.before[-3:][::-1]) and not _JOINED.match(found.after)
        if not found.name.is_folder or _shows_folder(found)
    }
    return {path for path in paths if not named.isdisjoint(folders_up(path))}


def _folder_names(folders: Iterable[str]) -> Iterator[_Name]:
    """Each folder by its path, and by every end of that."""
    for folder in folders:
        parts = nfc(folder).split("/")
        yield from (_Name("/".join(parts[start:]), folder, is_folder=True) for start in range(len(parts)))


def _shows_folder(found: _Occurrence) -> bool:
    """Whether a plugin is given the folder itself, and not a file in it."""
    kind, key = found.region
    if not found.is_value:
        return bool(_COMPUTED.match(found.after))
    if kind == "property":
        return "/" in found.text or bool(_FOLDER_KEY.search(key))
    return kind == "plugin" or found.before.rstrip(" \"'./")[-1:] in (":", "=")


def _is_on_another_host(text: str, hosts: Collection[str]) -> bool:
    """Whether the text ends in a web address whose host is none of these."""
    address = _ADDRESS.search(text)
    return address is not None and host_of(address[0][1:]) not in hosts


def _starts_name(before: str) -> bool:
    return not (before[-1:].isalnum() or before.endswith(("_", "-")))


def _as_path(vault: Vault, found: _Occurrence) -> str:
    """The text around a name, if it likely stands for the old path that was searched for; else ""."""
    source, _, before, name, after, (_, old, _), region = found
    is_filter = bool(_FILTER.search(before[-30:]))
    is_exact = nfc(name_of(old)).startswith(name)
    if not _starts_name(before) or not _ENDS_NAME.match(after):
        return ""
    if not is_exact and not is_filter and not before.endswith("[["):
        return ""
    if after.startswith("/") and name.lower() != nfc(name_of(old)).lower():
        return ""  # a folder, and `old` is a note
    was_in = folder_of(vault.snapshot.origins.get(source, source))
    spellings = {folder_of(path) for path in (old, join(vault.prefix, old), relative(old, was_in))}
    for folders in sorted(map(nfc, filter(None, spellings)), key=len, reverse=True):
        start = before.removesuffix(folders + "/")
        if start != before and _starts_name(start):
            written = f"{folders}/{name}"
            return written if _is_stale(vault, source, start, written) else ""
    is_from_here = "" in spellings
    if before.endswith("/"):
        return name if is_from_here and _is_stale(vault, source, before, name) else ""
    if is_from_here and after.startswith("/"):
        return name + "/" if _is_stale(vault, source, before, name) else ""
    has_extension = bool(re.search(r"\.[a-zA-Z]\w{1,9}$", name)) and name == nfc(name_of(old))
    is_enclosed = after[:1] in tuple(_PAIRS.get(before[-1:], "")) and not after.startswith("](")
    if before.endswith("(") and not before.endswith("]("):
        is_enclosed = False  # a remark in prose
    if not has_extension and _NAMING_ATTRIBUTE.search(before[-30:]):
        return ""
    is_own_name = region.kind == "property" and vault.snapshot.origins.get(source) == old
    is_value = region.kind in ("property", "plugin", "inline") and found.is_value and not is_own_name
    if not (has_extension or is_enclosed or is_filter or is_value):
        return ""
    is_elsewhere = source.startswith(("../", *(folder + "/" for folder in vault.nested)))
    if is_elsewhere and before.endswith("[["):
        return ""  # it is looked up in another vault
    is_link = before.endswith("[[") or not (has_extension and is_from_here)
    if is_link and names_of(vault).resolve(name, folder_of(source)) and "." in name_of(old):
        return ""
    return name if _is_stale(vault, source, before, name) else ""


def _is_stale(vault: Vault, source: str, before: str, written: str) -> bool:
    """Whether the path, with any folders that stand before it, reaches nothing."""
    if _WEB_ADDRESS.search(before):
        return "/" in written and "." in name_of(written)  # a folder's name turns up on any site
    starts = [mark.end() for mark in re.finditer(r"^|[^\w.-]", before)] if before.endswith("/") else []
    for path in {written, *(before[start:] + written for start in starts)}:
        for base in {"", folder_of(source), relative("", vault.prefix)}:
            place = join(base, path.lstrip("/"))
            if vault.exists(place) or vault.exists(place + ".md") or vault.is_folder(place):
                return False
    return True


def _occurrences(
    vault: Vault, names: Sequence[_Name], *, in_labels: bool = False, remember: bool = False
) -> Iterator[_Occurrence]:
    """With `remember`, the next search for the same names skips the unchanged notes that hold none."""
    # Names are found by their last word, which for thousands of pictures is one of a few extensions.
    by_text = grouped((_lowered(name.text), name) for name in names)
    shapes: dict[str, set[tuple[int, int]]] = {}  # the start of that word in each name, and its length
    for text in by_text:
        words = [(word[0], word.start()) for word in _WORD.finditer(without_md(text))]
        last, start = words[-1] if words else (text, 0)
        shapes.setdefault(last, set()).add((start, len(text)))
    searched = [word for word in shapes if len(shapes) <= _FEW_WORDS or not _WORD.match(word)]

    def found_in(source: str, text: str) -> Iterator[_Occurrence]:
        regions, line, counted = None, 1, 0
        for start, end in sorted(_places(text, shapes, by_text, searched)):
            if regions is None:
                regions = list(_regions(text)) if kind_of(source) == "note" else []
            line, counted, region = line + text.count("\n", counted, start), start, _region_at(regions, start)
            before = text[max(start - _CONTEXT, 0) : start].rpartition("\n")[2]
            after = text[end : end + _CONTEXT].partition("\n")[0]
            for name in by_text[_lowered(text[start:end])]:
                if not name.is_folder or region.kind in ("property", "plugin", "inline"):
                    yield _Occurrence(source, line, before, text[start:end], after, name, region)

    if not shapes:
        return
    # For each note that holds no name: which names were sought, and in which of its versions.
    clean = vault.kept("notes without mentions") if remember else CacheTable[tuple[str, str]]()
    sought, ids = hashlib.sha256(ascii(sorted(names)).encode()).hexdigest()[:16], vault.content_ids()
    for path in [path for path, row in clean.rows().items() if row != (sought, ids.get(path))]:
        clean.put(path, None)
    needles = _needles(list(shapes))
    # A first search spares finding a note's links, which costs more unless the names are many.
    is_searched_once = len(shapes) > _FEW_WORDS and not remember
    for source, data in _files(vault, needles, skipped=clean.rows()):
        saved = decode(data) if _may_hold(data, needles) else ""
        if saved and (is_searched_once or any(found_in(source, _readable(saved)))):
            yield from found_in(source, _readable(_without_links(vault, source, saved, in_labels)))
        elif remember and source in ids and vault.was_parsed_from(source, data):
            clean.put(source, (sought, ids[source]))


def _regions(text: str) -> Iterator[tuple[int, int, Region]]:
    """The parts of a note that are not prose. Patterns find them, since its links may be blanked out."""
    for found in _REGION.finditer(text):
        language = (found["language"] or "").lower()
        if found["properties"] is not None:
            for entry in _PROPERTY.finditer(text, *found.span("properties")):
                if (key := entry[1].strip().lower()) not in _NAMING_KEYS:
                    yield *entry.span(), Region("tags" if key in ("tag", "tags") else "property", key)
        elif found["comment"] or (language and language not in _LANGUAGES):  # a board hides its settings
            yield *found.span(), Region("plugin", language)
        else:
            yield *found.span(), Region("code" if language else "inline", language)


def _region_at(regions: Sequence[tuple[int, int, Region]], offset: int) -> Region:
    place = bisect_right(regions, offset, key=itemgetter(0)) - 1
    return regions[place][2] if place >= 0 and offset < regions[place][1] else _PROSE


def _lowered(text: str) -> str:
    """The text in lower case and of the same length, which `lower` alone does not guarantee."""
    return text.replace("\u0130", "i").lower().replace("\u03c2", "\u03c3")


def _places(
    text: str, shapes: dict[str, set[tuple[int, int]]], names: Container[str], searched: Collection[str]
) -> Iterator[tuple[int, int]]:
    """The spans of the names. A last word that is not in `searched` is found by splitting the text."""
    text = _lowered(text)
    words = [(word, found.start()) for word in searched for found in re.finditer(re.escape(word), text)]
    if len(searched) < len(shapes) and not shapes.keys().isdisjoint(pieces := _WORD.split(text)):
        starts = accumulate(map(len, pieces), initial=0)
        words += compress(zip(pieces, starts, strict=False), map(shapes.__contains__, pieces))
    for word, place in words:
        for lead, length in shapes[word]:
            if place >= lead and text[place - lead : place - lead + length] in names:
                yield place - lead, place - lead + length


def _readable(text: str) -> str:
    """The text without the escapes of addresses, shells, JSON and markup. Lines keep their numbers."""
    if "%" in text:
        text = _ESCAPES.sub(lambda escapes: _unquoted(escapes[0]), text)
    for sign in ' /"()[]_' if "\\" in text else "":
        text = text.replace("\\" + sign, sign)
    return nfc(with_lf(text.replace("&amp;", "&").replace("&#39;", "'")))


def _without_links(vault: Vault, source: str, text: str, keeps_path_labels: bool) -> str:
    """The text with spaces in place of the links and references that work."""
    if not vault.is_document(source) and source not in vault.settings_files:
        return text
    spans = []
    for link, outcome in vault.all_outcomes(source):
        if target := outcome.file:
            # An HTML link spans its whole tag, whose other attributes may name anything.
            is_html = link.form.style == "html"
            start, end = (link.target_start, link.target_end) if is_html else (link.start, link.end)
            label = keeps_path_labels and _path_label(text, link, target)
            spans += [(start, label[0]), (label[1], end)] if label else [(start, end)]
    return blanked(text, spans)


def _path_label(text: str, link: Link, target: str) -> tuple[int, int] | None:
    """The span of the link's label, if that may spell out another path or file name than the target's."""
    if link.form.style == "markdown":
        start, end = text.find("[", link.start, link.end) + 1, text.rfind("](", link.start, link.target_start)
    else:
        start, end = text.find("|", link.target_end, link.end) + 1, link.end - len("]]")
    if link.form.style not in ("markdown", "wiki") or not 0 < start < end:
        return None
    label = nfc(text[start:end]).strip("`*_ ")
    is_current = f"/{nfc(target)}".endswith((f"/{label}", f"/{label}.md"))
    return (start, end) if _FOLDER_OR_EXTENSION.search(label) and not is_current else None


def _needles(words: Sequence[str]) -> list[bytes]:
    """Byte strings of which any file with one of the words has one, in any case; [] if too many."""
    # Only ASCII is written alike in every Unicode form and in addresses.
    parts = {max(re.findall(r"[a-z0-9]+(?![^\0-\x7f])", word), key=len, default="") for word in words}
    if "" in parts or len(parts) > 4 * _FEW_WORDS:
        return []
    return [part.encode() for part in (*sorted(parts), *_DOTTED_CAPITAL_I)]


def _may_hold(data: bytes, needles: Sequence[bytes]) -> bool:
    is_text = b"\0" not in data[:8000] and not _OWN_REPORT.search(data, 0, 500)
    return is_text and (not needles or any(map(data.lower().__contains__, needles)))


def _files(vault: Vault, needles: Sequence[bytes], skipped: Container[str]) -> Iterator[tuple[str, bytes]]:
    """The repository's files that are worth searching, with their bytes."""
    snapshot, hits = vault.snapshot, _grep(vault, needles)
    ignored = set(vault.referrers).intersection(snapshot.target_only)
    paths = [
        path
        for path in snapshot.files
        if path not in skipped
        and (path in ignored or path not in snapshot.target_only)
        and (
            hits is None
            or kind_of(path)
            or path in snapshot.contents
            or snapshot.origins.get(path, path) in hits
        )
        and path != vault.config.report_note
        and not is_in_package(path)
        and not _MEDIA.search(path)
        and not (is_hidden(path) and _GENERATED.search(path))
    ]
    for path, data in snapshot.read_ahead(paths):
        with suppress(OSError):
            yield path, snapshot.read(path) if data is None else data


def _grep(vault: Vault, needles: Sequence[bytes]) -> set[str] | None:
    """The files, notes aside, in which git finds any of the needles; None if every file must be read."""
    snapshot = vault.snapshot
    if snapshot.repo is None or snapshot.is_from_git or not needles:
        return None
    options = ("--untracked", "--no-color", "--no-recurse-submodules", "-lzIiF", "-f", "-")
    endings = ("md", *_MEDIA_TYPES.split("|"))
    left_out = (f":(exclude,icase)*.{ending}" for ending in endings)  # git would load each
    process = snapshot.repo.start("--no-literal-pathspecs", "grep", *options, "--", *left_out)
    listing, errors = process.communicate(b"\n".join(needles))
    if process.returncode > 1 or errors:
        return None
    return {relative(path, vault.prefix) for path in split_paths(listing)}

"""Spell a link so that it reaches a given file, in the style in which it is written."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple
from urllib.parse import quote

from vault_lint.links.paths import from_root, path_spellings, places
from vault_lint.links.resolving import HOSTS, chosen_readers, resolve_in
from vault_lint.model.note import CONDITIONAL, UNSURE, Link, Outcome, Quoting, is_attachment, kind_of
from vault_lint.model.paths import is_within, nfc
from vault_lint.model.plan import Edit, moved_path
from vault_lint.model.text import encode, regex
from vault_lint.readers.detection import GENERAL_READERS
from vault_lint.readers.github import GITHUB
from vault_lint.readers.obsidian import OBSIDIAN
from vault_lint.readers.routes import ANY_SITE
from vault_lint.syntax.facts import with_form
from vault_lint.syntax.quoted import escaped, in_query
from vault_lint.syntax.targets import decode_destination, is_internal
from vault_lint.syntax.yaml import parse_yaml
from vault_lint.syntax.yaml.tree import YamlError, plain_value
from vault_lint.vault.reader import Reader
from vault_lint.vault.vault import Vault

_UNSPELLABLE_IN_WIKILINK = regex(r"[#|^\[\]:\n\r]|%%|^\s|\s$")
_BALANCED = regex(r"(?>[^()]|\([^()]*+\))*+")
_ENCODED_NON_ASCII = regex(r"%[89A-Fa-f][0-9A-Fa-f]")
_PATH_END = regex(r"(?<!&)#|$")
_NOT_PLAIN_YAML = regex(r"""^[\s\[\]{}&*!|>'"%@`#,?-]|: | #|[: ]$|[,\[\]{}]""")
_CARD = "card"  # in place of a reader: a canvas names its files by their whole paths


class Reach(NamedTuple):
    """Where a link leads, or is to lead."""

    vault: str | None = None  # as the vault's dialect follows it
    readers: Mapping[str, str] = {}  # by the reader's name; perhaps a folder
    everywhere: bool = False  # for a goal: `vault`, in each reader that shows the link
    condition: str = ""  # the subtype of an outcome that holds only in some versions or on some hosts

    @property
    def target(self) -> str:
        return self.vault or next(iter(self.readers.values()))

    def includes(self, goal: "Reach") -> bool:
        if goal.readers and self.condition not in ("", goal.condition):
            return False
        # An unknown generator is taken to follow whatever GitHub does.
        readers = {ANY_SITE.name: self.readers.get(GITHUB.name), **self.readers}
        return goal.vault in (None, self.vault) and goal.readers.items() <= readers.items()

    def moved(self, moves: Mapping[str, str]) -> "Reach":
        readers = {name: moved_path(path, moves) for name, path in self.readers.items()}
        return Reach(self.vault and moved_path(self.vault, moves), readers, condition=self.condition)

    def within(self, readers: Iterable[Reader]) -> "Reach":
        names = {_CARD, *(reader.name for reader in readers)}
        kept = {name: path for name, path in self.readers.items() if name in names}
        return Reach(self.vault, kept, condition=self.condition)


def _readers_showing(vault: Vault, source: str, link: Link) -> list[Reader]:
    """The readers that show the link, whether or not they count."""
    chosen = chosen_readers(vault, source)
    # A site's wikilinks are often written in an unmarked Obsidian vault, where those to drafts work too.
    editors = [OBSIDIAN] if chosen and not link.url and vault.readers.allow_fixes(source) else []
    return [reader for reader in dict.fromkeys((*chosen, *HOSTS, *editors)) if reader.reads(link)]


def reach(vault: Vault, source: str, link: Link, outcome: Outcome) -> Reach:
    file = outcome.path
    if link.form.style == "card" and file and nfc(file) == link.path:
        return Reach(file, {_CARD: file})
    readers = _readers_showing(vault, source, link)
    ends = {reader.name: resolve_in(vault, reader, source, link) for reader in readers}
    found = {name: end.path for name, end in ends.items() if end.path is not None}
    if file is None and not found and ANY_SITE.shows(link) and not chosen_readers(vault, source):
        page = (outcome.works and outcome.meant) or ANY_SITE.resolve(vault, source, link).path
        return Reach(None, {ANY_SITE.name: page} if page else {})
    details = (end.detail for end in ends.values() if end.meant and end.path)
    return Reach(file, found, condition=next((name for name in details if name in (CONDITIONAL, UNSURE)), ""))


def goals_after_move(vault: Vault, source: str, moved: Reach) -> list[Reach]:
    """What a link that reached `moved` should reach, best first. A site's readers come before a host."""
    chosen = chosen_readers(vault, source)
    if not chosen:
        return [moved.within([*HOSTS, ANY_SITE])]
    needed = moved.within(chosen)
    if needed == Reach():
        return [moved.within(GENERAL_READERS)]
    agreeing = [host for host in HOSTS if moved.readers.get(host.name) == needed.target]
    return [moved.within([*chosen, *agreeing]), needed] if agreeing else [needed]


def url_part(part: str, link: Link, text: str, also: str = "") -> str:
    """Percent-encode what would end or change this link's destination, and the characters in `also`."""
    written = text[link.target_start : link.target_end]
    is_angled = link.form.style != "html" and text.endswith("<", 0, link.target_start)
    unsafe = '%<>"\\|' + also
    if not is_angled or "%20" in written:
        unsafe += " "
    if link.form.style == "html":
        unsafe += "'`"
    elif not is_angled and not _BALANCED.fullmatch(part):
        unsafe += "()"
    only_ascii = bool(_ENCODED_NON_ASCII.search(written))
    return "".join(
        quote(encode(sign), safe="")
        if sign in unsafe or not sign.isprintable() or (only_ascii and not sign.isascii())
        else sign
        for sign in part
    )


def path_end(link: Link, text: str) -> int:
    """Where the written path stops, and its query or fragment starts."""
    found = _PATH_END.search(text, link.target_start, link.target_end)
    assert found
    if link.form.tag:  # the tag may end before the fragment starts
        closer = re.compile(link.form.quote or r"\s*+-?[%>]\}")
        found = closer.search(text, link.target_start, found.start()) or found
    query = text.find("?", link.target_start, found.start())
    has_query = query >= 0 and bool(link.url) and "=" in text[query : found.start()]
    return query if has_query else found.start()


def with_target(link: Link, spelling: str) -> Link:
    """The link as it would be read if its target were `spelling`."""
    if link.url and link.form.style != "relationship":
        return link._replace(target=decode_destination(spelling) or spelling, url=spelling)
    return link._replace(target=nfc(spelling), url=link.url and spelling)


def respell(
    vault: Vault,
    source: str,
    link: Link,
    text: str,
    goal: Reach,
    *,
    was: str | None = None,
    whole: bool = False,
) -> Edit | None:
    """The edit to `text` that makes the link reach `goal` from `source`; None if nothing spells that.

    Only the path changes. `was` is the file that the link used to reach, which shows its style. With
    `whole`, a "#" in the target is part of the old name, and starts no fragment.
    """
    if link.form.style == "text" and not link.form.role and not vault.is_file(goal.target):
        link = with_form(link, role="path")  # a plain name reaches a folder or a hidden file only as a path
    if link.form.is_path:
        return respell_path(vault, source, link, goal.target)
    if link.form.role and (bare := unquoted(link)) != link:
        return requoted(link, respell(vault, source, bare, text, goal, was=was, whole=whole))
    if whole:
        link = link._replace(target=link.target.replace("#", " "), url=link.url.replace("#", "%20"))
    target = goal.target
    if goal.everywhere:
        readers = chosen_readers(vault, source) or HOSTS
        goal = Reach(target, {reader.name: target for reader in readers if reader.reads(link)})
    quoting = link.form.quoting
    for spelling in vault.dialect.spellings(source, link, target):
        if vault.dialect.follow(source, with_target(link, spelling)).path == target:
            return Edit(source, link.target_start, link.target_end, in_scalar(spelling, quoting))
    end = link.target_end if whole or link.form.style == "card" else path_end(link, text)
    _, mark, fragment = (link.url or link.target).partition("#")
    query = text[end : link.target_end].partition("#")[0] if text.startswith("?", end) else ""
    working = []
    for path in _paths(vault, source, link, goal, was):
        for spelling in _encodings(path, link, text):
            probe = with_target(link, spelling + query + mark + fragment)
            outcome = vault.dialect.follow(source, probe)
            if reach(vault, source, probe, outcome).includes(goal):
                working.append((outcome.trouble == "ambiguous", spelling))
        if working and not working[-1][0]:
            break
    if not working:
        return None
    spelling = min(working, key=lambda pair: pair[0])[1]
    if quoting == "plain":
        scalar = in_scalar(spelling + mark + fragment, quoting)
        return Edit(source, link.target_start, link.target_end, scalar)
    return Edit(source, link.target_start, end, _as_before(spelling, text[link.target_start : end], link))


def respell_portably(vault: Vault, source: str, link: Link, text: str, target: str) -> Edit | None:
    """Like `respell`, for every reader that shows the link, or failing that for those that must follow it."""
    edit = respell(vault, source, link, text, Reach(target, everywhere=True))
    if edit or vault.readers.need_portable_links:
        return edit
    return respell(vault, source, link, text, Reach(target))


def in_scalar(text: str, quoting: Quoting) -> str:
    if quoting == "plain" and (_NOT_PLAIN_YAML.search(text) or plain_value(text) != text):
        return json.dumps(text, ensure_ascii=False)
    return escaped(text, quoting)


def _as_before(spelling: str, written: str, link: Link) -> str:
    """Each folder or name that stays keeps the escapes that it has."""
    if not link.url or link.form.quoting:
        return escaped(spelling, link.form.quoting)
    kept = {decode_destination(part): part for part in written.split("/") if "?" not in part}
    kept.pop(None, None)
    return "/".join(kept.get(decode_destination(part), part) for part in spelling.split("/"))


def _encodings(path: str, link: Link, text: str) -> list[str]:
    if not link.url:
        # A colon works in some readers, so a name that the link has already may stay.
        new_parts = set(path.split("/")).difference(link.path.split("/"))
        is_unspellable = link.form.style == "wiki" and any(map(_UNSPELLABLE_IN_WIKILINK.search, new_parts))
        return [] if is_unspellable else [path]
    # Obsidian needs these three as they are, and GitHub needs them encoded.
    spellings = dict.fromkeys(url_part(path, link, text, also) for also in ("", "?#:"))
    if link.form.tag == "host" and not path.startswith("/"):
        return []
    return list(filter(is_internal, spellings))


def _paths(vault: Vault, source: str, link: Link, goal: Reach, was: str | None) -> Iterator[str]:
    """Ways to name the goal, those most like the link first."""
    if link.form.style == "card":
        yield goal.target
        return
    others = (reader for reader in chosen_readers(vault, source) if reader is not OBSIDIAN)
    chosen = [reader for reader in others if reader.reads(link)]
    asked = [reader for reader in (*HOSTS, ANY_SITE) if reader.name in goal.readers]
    if ANY_SITE in asked and vault.readers.grounds and (kind_of(link.path) or is_attachment(link.path)):
        from vault_lint.readers.unknown import file_paths

        yield from file_paths(vault, source, link, goal.target)
        return
    # Obsidian follows nearly any path, so a stricter reader's spelling comes first.
    for reader in [*chosen, *asked, OBSIDIAN] if chosen else asked[:1] or [OBSIDIAN]:
        yield from reader.spell(vault, source, link, goal.readers.get(reader.name, goal.target), was)


# Make a reference reach a file or folder, in the way in which it is written.


def _is_in_query(link: Link) -> bool:
    """Whether it is one part of an expression, so that it needs that language's escapes."""
    return link.form.place in ("query", "base")


def unquoted(link: Link) -> Link:
    """The reference as a plain link, for code that knows only links. Pass its edits through `requoted`."""
    return with_form(link, quoting="", quote="") if _is_in_query(link) else link


def requoted(link: Link, edit: Edit | None) -> Edit | None:
    if edit is None or not _is_in_query(link):
        return edit
    text = in_query(edit.text, link.form.quote, link.form.quoting)
    return None if text is None else edit._replace(text=text)


def _is_plain(path: str) -> bool:
    """Whether YAML reads it back without quotes, in a flow list too."""
    if path.replace("/", "").replace(".", "").replace("-", "").isalnum() and path[-3:].lstrip(".").isalpha():
        return True
    try:
        node = parse_yaml(f"[{path}]")
    except YamlError:
        return False
    return node is not None and node.value == [path]


def _path_edit(source: str, link: Link, path: str) -> Edit | None:
    how = link.form
    if how.quoting == "plain" and not _is_in_query(link):
        text: str | None = path if _is_plain(path) else json.dumps(path, ensure_ascii=False)
    else:
        text = in_query(path, how.quote, how.quoting)
    return None if text is None else Edit(source, link.target_start, link.target_end, text)


def respell_path(vault: Vault, source: str, link: Link, target: str, base: int = 0) -> Edit | None:
    """The edit that makes a path reference reach `target` from `source`; None if nothing spells that."""
    for path in path_spellings(vault, source, link, target, base):
        if vault.follow(source, link._replace(target=path)).path == target:
            return _path_edit(source, link, path)
    return None


def destination(link: Link, outcome: Outcome, moves: Mapping[str, str]) -> str | None:
    """What a path reference must reach after the moves, if anything."""
    if outcome.path:
        return moved_path(outcome.path, moves)
    # Git lists no empty or ignored folder, which goes along with the folder above it all the same.
    path = from_root(link)
    return moved if link.form.role == "folder" and (moved := moved_path(path, moves)) != path else None


def _bases_reaching(vault: Vault, source: str, link: Link, target: str) -> list[int]:
    """The positions of the bases from which a plain path spells `target`."""
    if link.form.role != "path":
        return []
    count, tried = len(vault.dialect.path_bases(source, link)), places(vault, source, link)
    return [number % count for number, path in enumerate(tried) if nfc(path) == nfc(target)]


def still_reaches(before: Vault, after: Vault, old: str, new: str, link: Link, target: str) -> bool:
    """Whether the reference reaches its target from the same base folder as before the move.

    The program that reads a plain path may try no other.
    """
    if after.follow(new, link).path != target:
        return False
    bases = _bases_reaching(before, old, link, before.follow(old, link).path or "")
    return not bases or not set(bases).isdisjoint(_bases_reaching(after, new, link, target))


def moved_path_edit(before: Vault, after: Vault, old: str, new: str, link: Link, target: str) -> Edit | None:
    """The edit for a path reference in the file `old`, which is `new` after the moves."""
    was = before.follow(old, link).path
    if was is None:
        return _path_edit(new, link, next(path_spellings(after, new, link, target)))
    by_name = len(before.dialect.path_bases(old, link))
    base = min(_bases_reaching(before, old, link, was), default=by_name)
    static = after.readers.static_folders(new)
    is_served = static and by_name - len(before.readers.static_folders(old)) <= base < by_name
    if is_served and not any(is_within(target, folder) for folder in static):
        return None  # the site would no longer have the file
    return respell_path(after, new, link, target, base)

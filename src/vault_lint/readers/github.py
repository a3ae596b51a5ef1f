"""A Markdown link as GitHub reads it: an exact path and a slug. Other readers share its slugs."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Iterator

from vault_lint.model.note import MISSING, UNKNOWN, Link, Outcome, kind_of
from vault_lint.model.paths import final_slash, join, nfc
from vault_lint.model.text import regex
from vault_lint.syntax.targets import unescape
from vault_lint.vault.anchors import Outline, outline
from vault_lint.vault.reader import Viewer
from vault_lint.vault.recording import memoized
from vault_lint.vault.repository import find, locate, relative_paths, split_url, tracked_outcome, written_path
from vault_lint.vault.vault import Vault

_MARKUP = regex(
    r"(?<!`)(?P<ticks>`++)(?P<code>.+?)(?<!`)(?P=ticks)(?!`)|\\(?P<escaped>[!-/:-@\[-`{-~])"
    r"|<(?P<address>[a-zA-Z][\w+.-]++:[^\s<>]*+|[^\s<>@]++@[^\s<>]++)>"
    r"|<!--.*?-->|</?[a-zA-Z][^<>]*+>"
    r"|!\[[^\[\]]*+\](?:\([^()]*+\)|\[[^\[\]]*+\])|\](?:\((?>[^()]|\([^()]*+\))*+\)|\[[^\[\]]*+\])"
    r"|(?<!\w)(?P<marks>_{1,3})(?P<stressed>[^\s_](?>[^_]|(?<=\w)_(?=[^\W_]))*+)(?P=marks)(?!\w)"
    r"|(?P<entity>&#?\w{1,32};)"
)
_LONGEST = 2000
_LINES_OR_FOOTNOTE = regex(r"l\d+(?:c\d+)?(?:-l\d+(?:c\d+)?)?|fn(?:ref)?-.+")
# Letters in a circle or a square are symbols, which Unicode counts as alphabetic all the same.
_ENCLOSED_LETTERS = ((0x24B6, 0x24E9), (0x1F130, 0x1F149), (0x1F150, 0x1F169), (0x1F170, 0x1F189))


def _shown(part: re.Match[str]) -> str:
    if code := part["code"]:
        return code[1:-1] if code[0] == code[-1] == " " and code.strip() else code
    if part["stressed"]:
        return shown_text(part["stressed"])
    return part["escaped"] or part["address"] or unescape(part["entity"] or "")


def shown_text(heading: str) -> str:
    """The heading without markup. Brackets and asterisks may remain, as every slug drops them."""
    return _MARKUP.sub(_shown, heading[:_LONGEST])


def _is_kept(character: str) -> bool:
    category = unicodedata.category(character)
    if category == "So":
        return any(first <= ord(character) <= last for first, last in _ENCLOSED_LETTERS)
    return character in " -" or category[0] in "LM" or category in ("Nd", "Nl", "Pc")


def slug_of_text(text: str) -> str:
    """The slug of plain text, in which nothing is markup."""
    return nfc("".join(filter(_is_kept, text.lower()))).replace(" ", "-")


def slug(heading: str) -> str:
    return slug_of_text(shown_text(heading))


def numbered(slugs: Iterable[str]) -> list[str]:
    """The slugs made unique: repeats get -1, -2 and so on."""
    found: dict[str, None] = {}
    repeats: Counter[str] = Counter()
    for base in slugs:
        anchor = base
        while anchor in found:
            repeats[base] += 1
            anchor = f"{base}-{repeats[base]}"
        found[anchor] = None
    return list(found)


def positions_by_anchor(places: Outline, prepare: Callable[[str], str] = str) -> dict[str, int | None]:
    """Each heading's position by its anchor. The position of a heading in HTML is None."""
    headings = [(before, False, text) for before, text in places.html_headings]
    headings += [(position, True, text) for position, (text, _, _) in enumerate(places.headings)]
    headings.sort(key=lambda heading: heading[:2])
    anchors = numbered(slug(prepare(text)) for _, _, text in headings)
    positions = (position if is_markdown else None for position, is_markdown, _ in headings)
    return dict(zip(anchors, positions, strict=True))


@memoized
def _positions(vault: Vault, path: str) -> dict[str, int | None]:
    return positions_by_anchor(vault.part(outline, path))


@memoized
def slugs(vault: Vault, path: str) -> list[str]:
    """The anchor of each of the note's headings."""
    return [anchor for anchor, position in _positions(vault, path).items() if position is not None]


@memoized
def _anchors(vault: Vault, path: str) -> set[str] | None:
    """All the note's anchors, or None if it cannot be read."""
    places = vault.part(outline, path)
    ids = (name.lower().removeprefix("user-content-") for name in places.anchors)
    names = {"", "top", "readme", *_positions(vault, path), *ids}
    # Emoji in a heading leave invisible marks in its anchor, which people do not type.
    return None if places.is_unknown else names | {name.replace("\ufe0f", "") for name in names}


def has_anchor(vault: Vault, path: str, fragment: str) -> bool:
    if not fragment or kind_of(path) != "note" or (anchors := _anchors(vault, path)) is None:
        return True
    return fragment in anchors or bool(_LINES_OR_FOOTNOTE.fullmatch(fragment))


class GitHub(Viewer):
    name = "github"
    title = "GitHub"
    needs_portable_links = True
    is_host = True

    def shows(self, link: Link) -> bool:
        """GitHub shows no wikilink, and no link in frontmatter or in a canvas."""
        return bool(link.url) and not (link.form.quoting or link.form.tag)

    def resolve(self, vault: Vault, source: str, link: Link) -> Outcome:
        """The path may be a folder, a dot-file, or a file outside the vault."""
        if link.url.startswith("//"):
            return UNKNOWN
        path, fragment = split_url(link.url)
        found = find(vault, locate(vault, path, source))
        if found is None:
            return MISSING
        if not found or not vault.exists(found):
            return Outcome(found, "", "folder")
        is_there = has_anchor(vault, found, fragment)
        return tracked_outcome(vault, found) if is_there else Outcome(found, "heading")

    def spell(self, vault: Vault, source: str, link: Link, to: str, was: str | None) -> Iterator[str]:
        old, (near, dotted) = written_path(link), relative_paths(vault, source, to)
        paths = [dotted, near] if old.startswith("./") else [near, dotted]
        if old.startswith("/"):
            paths.insert(0, "/" + join(vault.prefix, to))
        return (path if path.endswith("/") else path + final_slash(old) for path in paths)

    def headings(self, vault: Vault, path: str, link: Link) -> list[int]:
        anchor = split_url(link.url)[1] if self.shows(link) and kind_of(path) == "note" else ""
        position = _positions(vault, path).get(anchor) if anchor else None
        return [] if position is None else [position]

    def anchor(self, vault: Vault, path: str, position: int) -> str | None:
        return slugs(vault, path)[position]


GITHUB = GitHub()

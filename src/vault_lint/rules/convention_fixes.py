"""The fixes of `convention-violation`: add a note to its index, and write a link in the other style."""

import re
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import quote

from vault_lint.links.headings import fragment_for, named_headings
from vault_lint.links.properties import values_at
from vault_lint.links.resolving import chosen_readers, readers_of, showing, strict_reader
from vault_lint.model.diagnostic import STYLE, Diagnostic
from vault_lint.model.note import Link, Note
from vault_lint.model.paths import fold, folder_of, name_of, nfc, relative, without_md
from vault_lint.model.plan import Edit, Fix
from vault_lint.model.text import encode, line_end, line_start, regex, without_bom
from vault_lint.readers.obsidian import OBSIDIAN
from vault_lint.rules.conventions import STYLE_NAMES, UNLISTED, entries_for
from vault_lint.rules.index_lines import REST_OF_LINE, IndexNote, as_text, end_of
from vault_lint.syntax.parse import parse
from vault_lint.vault.recording import Part, compared, memoized
from vault_lint.vault.vault import Vault

# What Markdown renders and a wikilink's label shows as it is, or cannot hold.
_MARKUP = regex(r"[\[\]|\\`*<$\r\n]|(?<!\w)_|~~|==|%%|&#?\w+;")
_SEPARATOR = regex(r"[ \t]*+[-:\u2013\u2014]++[ \t]++(?=\S)")


def fix_violation(vault: Vault, diagnostic: Diagnostic) -> Fix | None:
    if diagnostic.kind == UNLISTED and diagnostic.about:
        return _add_to_index(vault, diagnostic.about, diagnostic.path)
    return _convert(vault, diagnostic) if diagnostic.kind == STYLE else None


def _written(style: str, target: str, label: str, *, embed: bool = False, in_table: bool = False) -> str:
    mark = "!" if embed else ""
    if style == "wiki":
        pipe = "\\|" if in_table else "|"
        return f"{mark}[[{target}{pipe + label if label and label != target else ''}]]"
    destination = re.sub(r'[\x00-\x20%<>"\\|()?]', lambda sign: quote(sign[0]), target)
    return f"{mark}[{label}]({destination})"


def _as_link(vault: Vault, source: str, written: str, target: str) -> Link | None:
    """The one link that the text is, if it reaches the target without any trouble."""
    written = written.replace("\\|", "|")  # as a table's cell is read
    links = parse(encode(written)).links
    if len(links) != 1 or links[0].start or links[0].end != len(written):
        return None
    outcome = vault.dialect.follow(source, links[0])
    return links[0] if outcome.path == target and outcome.trouble in ("", "untracked") else None


def _paths(vault: Vault, source: str, target: str, style: str) -> list[str]:
    """Ways to name the target in a link of this style, the usual one first."""
    near = relative(target, folder_of(source))
    if style != "wiki":
        return [near, "./" + near, "/" + target]
    preferred = {"absolute": target, "relative": near}.get(vault.obsidian.link_format, name_of(target))
    return [nfc(without_md(path)) for path in (preferred, target, "/" + target)]


# link-style


def _label_of(text: str, link: Link) -> str:
    if link.form.style == "markdown":
        return text[link.start + link.form.embed + 1 : text.rindex("](", link.start, link.target_start)]
    pipe = text.find("|", link.target_end, link.end)
    return text[pipe + 1 : link.end - 2].strip() if pipe >= 0 else ""


def _convert(vault: Vault, diagnostic: Diagnostic) -> Fix | None:
    source, link, target = diagnostic.path, diagnostic.link, diagnostic.about or diagnostic.path
    styles = {entry.link_style for entry in entries_for(vault, source) if entry.link_style}
    if link is None or link.form.style == "reference" or link.form.cited or len(styles) != 1:
        return None
    text, style, embed = vault.text(source), styles.pop(), link.form.embed
    label = _label_of(text, link)
    if style == "wiki":
        has_title = bool(text[link.target_end : link.end - 1].strip("> \t"))
        if has_title or _MARKUP.search(label) or label != label.strip() or not (label or embed):
            return None
    elif not embed:
        shown = label or " > ".join(filter(None, map(str.strip, link.target.split("#"))))
        label = re.sub(r"[\\\[\]*`<$|~=]|(?<!\w)_|_(?!\w)", r"\\\g<0>", shown)
    elif target.lower().endswith((".md", ".base", ".canvas")) and not vault.readers.obsidian:
        return None  # only Obsidian shows a note where Markdown has an image
    for path in _paths(vault, source, target, style) if link.path else [""]:
        for fragment in _fragments(vault, source, link, target, style):
            written = _written(style, path + fragment, label, embed=embed, in_table=link.form.in_table)
            new = _as_link(vault, source, written, target)
            if new and _means_same(vault, source, target, link, new):
                title = f'write the link to "{link.target}" as a {STYLE_NAMES[style]}'
                return Fix("", title, (Edit(source, link.start, link.end, written),))
    return None


def _fragments(vault: Vault, source: str, link: Link, target: str, style: str) -> Iterator[str]:
    """The link's fragment as it is, and as the readers of the other style name its heading."""
    own = "#" + link.fragment if link.fragment else ""
    places = named_headings(vault, target, link, source)[-1:] if own else []
    if style != "wiki" or not places or OBSIDIAN.headings(vault, target, link):
        yield own
    probe = parse(encode(_written(style, "#x", "x"))).links[0]
    readers = sorted(showing(readers_of(vault, source), probe), key=lambda reader: reader is OBSIDIAN)
    for place in places:
        pieces = (fragment_for(vault, target, probe, place, [reader]) for reader in readers)
        yield from ("#" + piece for piece in pieces if piece)


def _means_same(vault: Vault, source: str, target: str, old: Link, new: Link) -> bool:
    """Whether each reader that counts still shows the link, and it names the same heading."""
    readers = [*chosen_readers(vault, source), *filter(None, [strict_reader(vault, old)])]
    if any(reader.reads(old) and not reader.reads(new) for reader in readers):
        return False
    was, now = (
        named_headings(vault, target, link, source)[-1:] if link.fragment else [] for link in (old, new)
    )
    return was == now


# listed-in


class _Facts(NamedTuple):
    """What an index may say about a note."""

    kind: str
    labels: dict[str, str]  # by where each comes from, the likeliest first
    summary: str


@Part
def _facts(note: Note) -> _Facts:
    def first(*keys: str) -> str:
        return next(
            (" ".join(text.split()) for key in keys for _, text in values_at(note.properties, key)), ""
        )

    heading = next((heading.text for heading in note.headings if heading.level == 1), "")
    labels = {
        "title": first("title"),
        "heading": "" if _MARKUP.search(heading) else heading,
        "name": first("name"),
    }
    return _Facts(first("type", "metadata.type"), labels, first("description", "summary"))


class _Entry(NamedTuple):
    """A list item or a table row that links to a note."""

    link: Link
    target: str
    before: str  # the text of its line before the link
    after: str
    end: int  # of its last line


@compared  # or else each unlisted note would depend on all that are listed
def _neighbours(vault: Vault, index: str) -> dict[tuple[str | None, str | None], _Entry]:
    """The index's last entry for each folder and type of note. None stands for any."""
    if not vault.is_document(index):  # an update asks again after the index has gone
        return {}
    note = IndexNote(vault, index)
    text, ends = note.text, {item.link: item.end for item in note.items}
    found: dict[tuple[str | None, str | None], _Entry] = {}
    last_line = None
    for link, outcome in note.outcomes:
        target, start = outcome.path, line_start(text, link.start)
        if not target or target == index or not vault.is_document(target):
            continue
        if link.form.embed or start == last_line:  # only a line's first link makes it an entry
            continue
        last_line, end = start, end_of(REST_OF_LINE, text, link.end)
        before = without_bom(text[start : link.start])
        is_item = link in ends or re.fullmatch(r"[ \t>]*+[-*+] +(?:\[.\] )?[*_]*", before)
        if (is_item or link.form.in_table) and link.form.style in ("wiki", "markdown"):
            entry = _Entry(link, target, before, text[link.end : end], ends.get(link, end))
            kind = vault.part(_facts, target).kind
            keys = (folder_of(target), kind), (folder_of(target), None), (None, kind or None), (None, None)
            found.update(dict.fromkeys(keys, entry))
    return found


def _add_to_index(vault: Vault, index: str, path: str) -> Fix | None:
    if not vault.is_checked_document(index):
        return None
    facts, folder, neighbours = vault.part(_facts, path), folder_of(path), _neighbours(vault, index)
    keys = (folder, facts.kind), (folder, None), (None, facts.kind), (None, None)
    model = next((neighbours[key] for key in keys if key in neighbours), None)
    text, title = vault.text(index), f"list {path} in {index}"
    link = _link_like(vault, index, model, path)
    if link is None:
        return None
    if model:
        line = _line_like(model, link, facts.summary)
        edit = Edit(index, model.end, model.end, line_end(text) + line)
        # Each item of a numbered list needs the number of the one before it.
        return Fix("", title, (edit,), adds_line=not line.lstrip()[0].isdigit())
    if not _ends_in_text(vault, index):
        return None
    end = len(text)
    breaks = len(re.findall(r"\r\n?|\n", text[len(text.rstrip()) :]))
    to_new_line = 0 if text.endswith(("\r", "\n")) else 1
    gap = line_end(text) * max(2 - breaks, to_new_line) if without_bom(text) else ""  # a blank line
    summary = f" - {as_text(facts.summary)}" if facts.summary else ""
    return Fix("", title, (Edit(index, end, end, f"{gap}- {link}{summary}{line_end(text)}"),))


@memoized
def _ends_in_text(vault: Vault, index: str) -> bool:
    """Whether a link at the end would count. It would not in a fence or a comment that is never closed."""
    text = vault.text(index) + "\n\n- "
    links = parse(encode(text + "[[x]]\n")).links
    return bool(links) and links[-1].start == len(text) and links[-1].form.place == "body"


@memoized
def _usual_style(vault: Vault, index: str) -> str:
    asked = (entry.link_style for entry in entries_for(vault, index) if entry.link_style)
    used = (link.form.style for link in vault.links(index) if link.form.style in ("wiki", "markdown"))
    return next(asked, None) or next(used, "wiki" if vault.readers.obsidian else "markdown")


def _link_like(vault: Vault, index: str, model: _Entry | None, path: str) -> str | None:
    """A link to the note, with the style, the kind of path and the kind of label that the model has."""
    style = model.link.form.style if model else _usual_style(vault, index)
    own, stem = vault.part(_facts, path).labels, nfc(without_md(name_of(path)))
    label = next(filter(None, own.values()), stem) if style != "wiki" else ""
    paths = _paths(vault, index, path, style)
    if model:
        theirs = vault.part(_facts, model.target).labels
        if shown := _label_of(vault.text(index), model.link):
            is_stem = shown == without_md(name_of(model.target))
            like = (own[source] for source in own if theirs[source] == shown)
            label = next(filter(None, (*like, stem if is_stem else "", *own.values())), stem)
        plain = model.link._replace(target=model.link.path, url=model.link.url.partition("#")[0])
        usual = _paths(vault, index, model.target, style)
        alike = [paths[usual.index(plain.target)]] if plain.target in usual else []
        if fold(without_md(name_of(plain.target))) != fold(without_md(name_of(model.target))):
            alike = [
                own[source] for source in own if own[source] and fold(theirs[source]) == fold(plain.target)
            ]
        paths = [*alike, *OBSIDIAN.spell(vault, index, plain, path, model.target), *paths]
    in_table = bool(model and model.link.form.in_table)
    if style == "wiki":
        label = "" if re.search(r"[\[\]|]|%%", label) else label
    else:
        label = as_text(label).replace("|", "\\|")
    links = (_written(style, spelling, label, in_table=in_table) for spelling in dict.fromkeys(paths))
    return next((link for link in links if _as_link(vault, index, link, path)), None)


def _line_like(model: _Entry, link: str, summary: str) -> str:
    if model.link.form.in_table:
        before, after = (re.sub(r"(?>\\.|[^|])++", " ", part) for part in (model.before, model.after))
        return f"{before}{link}{after}".rstrip()
    before = re.sub(r"\d+", lambda number: str(int(number[0]) + 1), re.sub(r"\[.\]", "[ ]", model.before))
    emphasis = before[len(before.rstrip("*_")) :]
    closing = model.after.find(emphasis[::-1])
    separator = _SEPARATOR.match(model.after, closing + len(emphasis)) if closing >= 0 else None
    ending = separator[0] + as_text(summary, link) if separator and summary else ""
    return f"{before}{link}{emphasis[::-1]}{ending}"

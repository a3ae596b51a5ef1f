"""Join the texts of notes for `merge`, so that each part still reads as it did alone."""

import json
import re
from collections.abc import Container, Iterator, Sequence
from contextlib import suppress
from itertools import count
from typing import Any

from vault_lint.model.counting import grouped
from vault_lint.model.errors import SpliceError
from vault_lint.model.paths import nfc
from vault_lint.model.plan import Edit, apply_edits
from vault_lint.model.text import line_end, line_start, text_start, with_lf
from vault_lint.syntax.facts import blanked
from vault_lint.syntax.frontmatter import find_block, find_toml_block, parse_frontmatter
from vault_lint.syntax.markdown.leaves import DEFINITION, LABEL, label_key
from vault_lint.syntax.markdown.regions import find_leaves
from vault_lint.syntax.targets import is_placeholder
from vault_lint.syntax.yaml.splice import append_item, inline, set_value
from vault_lint.syntax.yaml.tree import Node, same_value
from vault_lint.vault.privacy import HIDING

_LISTS = ("tags", "aliases", "cssclasses")  # one value here is a list of one
_COMMENT = re.compile(r"(?<!\S)#[^\r\n]*+")
_INLINE_CODE = re.compile(r"(?<![`\\])(`++)(?>[^`\r\n]++|(?!\1(?!`))`++)*+\1|\$\$.*?\$\$|\\[\[\]]")
_TOML_TABLE = re.compile(r"(?m)^(?:\r?\n)?[ \t]*+\[")
_FOOTNOTE = re.compile(r"\[\^([^\s\[\]]++)\]")
# What has brackets and no label: a wikilink, a task's box, or the text of an inline link.
_NOT_A_LABEL = re.compile(r"(?m)\[\[[^\[\]\n]*+\]\]|^[ \t>]*+(?:[-*+]|\d++[.)]) ++\[.\](?= )|\[[^\[\]]*+\]\(")
_USE = re.compile(rf"(?:\[(?>[^\[\]]|\[[^\[\]]*+\])*+\])??{LABEL.pattern}(?!\[[^\]])(\[\])?")


def body_start(text: str) -> int:
    block = find_block(text) or find_toml_block(text)
    return block.body_start if block else text_start(text)


def free_name(name: str, taken: Container[str]) -> str:
    """Return the name with the first number after it that makes it new. `taken` is in lower case."""
    return next(new for number in count(2) if (new := f"{name}-{number}").lower() not in taken)


# Bodies.


def _outside_code(text: str) -> str:
    """Return the note with spaces in place of its frontmatter and its code."""
    start, same_length = body_start(text), text.replace("\r\n", " \n").replace("\r", "\n")
    leaves = find_leaves(same_length, start)
    code = [(leaf.start, leaf.end) for leaf in leaves if leaf.kind in ("code", "indented")]
    prose = blanked(same_length, [(0, start), *code])
    return blanked(prose, (found.span() for found in _INLINE_CODE.finditer(prose)))


def footnote_marks(text: str) -> list[re.Match[str]]:
    """Return the marks and definitions of the note's footnotes. The group is the label."""
    if "[^" not in text:
        return []
    prose = _outside_code(text)
    return [mark for mark in _FOOTNOTE.finditer(prose) if not prose.endswith("#", 0, mark.start())]


class _Labels:
    """The link definitions of one note with LF line ends, and their uses."""

    def __init__(self, text: str) -> None:
        leaves = (leaf for leaf in find_leaves(text, body_start(text)) if leaf.kind == "definition")
        self.definitions = [
            found for leaf in leaves if (found := DEFINITION.match(text, leaf.start, leaf.end))
        ]
        self.targets = {
            label_key(found["label"]): text[found.end("label") + len("]:") : found.end()].strip()
            for found in reversed(self.definitions)
        }
        prose = blanked(_outside_code(text), (found.span() for found in self.definitions))
        self.uses = list(
            _USE.finditer(blanked(prose, (found.span() for found in _NOT_A_LABEL.finditer(prose))))
        )
        self.text = text
        self.used = set(map(self._key, self.uses))

    def _key(self, use: re.Match[str]) -> str:
        return label_key(self.text[slice(*use.span(1))])

    def renaming(self, names: dict[str, str]) -> Iterator[Edit]:
        for found in self.definitions:
            if name := names.get(label_key(found["label"])):
                yield Edit("", *found.span("label"), name)
        for use in self.uses:
            if not (name := names.get(self._key(use))):
                continue
            if use.start(1) > use.start() + 1:
                yield Edit("", *use.span(1), name)
            else:  # the label is also the text that is shown
                yield Edit("", use.end(1) + 1, use.end(), f"[{name}]")


def with_labels_apart(texts: Sequence[str]) -> list[str]:
    """Rename each link label that another note defines otherwise, or has as plain text."""
    if not any("]:" in text for text in texts):
        return list(texts)
    notes = [_Labels(with_lf(text)) for text in texts]
    plain = {label for note in notes for label in note.used - note.targets.keys()}
    taken = plain.union(*(note.targets for note in notes))
    first: dict[str, str] = {}
    results = []
    for text, note in zip(texts, notes, strict=True):
        names = {}
        for label, target in note.targets.items():
            if label in plain or (first.setdefault(label, target) != target and label in note.used):
                names[label] = free_name(label, taken)
                taken.add(names[label])
        results.append(apply_edits(text, _as_saved(text, list(note.renaming(names)))))
    return results


def _as_saved(text: str, edits: list[Edit]) -> list[Edit]:
    """Return edits to `with_lf(text)` as edits to `text`."""
    if not edits:
        return []
    offsets = [*(found.start() for found in re.finditer(r"(?s)\r\n|.", text)), len(text)]
    return [edit._replace(start=offsets[edit.start], end=offsets[edit.end]) for edit in edits]


def _blocks(text: str) -> list[tuple[str, str, bool]]:
    return [(leaf.kind, text[leaf.start : leaf.end].strip(), leaf.nested) for leaf in find_leaves(text, 0)]


def joint(above: str, below: str, heading: str = "") -> str | None:
    """Return what must stand between two bodies to keep their blocks apart; None if `above` never ends."""
    above, below = with_lf(above), with_lf(below)
    gap = "\n" * (2 - above[-2:].count("\n") if above.endswith("\n") else 2) if above.strip() else ""
    # Indented text would continue a list or a footnote, and a rule ends those.
    for divider in [heading + "\n\n"] if heading else ["", "***\n\n"]:
        is_captured = not divider and below.lstrip("\n").startswith("^")  # a lone id marks the block above
        apart = [*_blocks(above + gap), *_blocks(divider), *_blocks(below)]
        if not is_captured and _blocks(above + gap + divider + below) == apart:
            return gap + divider
    return None


# Frontmatter.


def _entries(text: str) -> dict[str, tuple[Any, str]]:
    """Return each property's value and its lines."""
    root = parse_frontmatter(text)
    entries = {}
    for key, node in root.children.items() if root else ():
        start = line_start(text, (node.key or node).start)
        end = node.start + len(text[node.start : node.end].rstrip())
        entries[str(key)] = node.value, text[start:end]
    return entries


def _comments(text: str) -> list[str]:
    """Return the comments in the note's frontmatter."""
    if not (block := find_block(text) or find_toml_block(text)):
        return []
    root = parse_frontmatter(text)
    nodes: Iterator[Node | None] = (
        part for node in (root.walk() if root else ()) for part in (node, node.key)
    )
    values = [(node.start, node.end) for node in nodes if node and isinstance(node.value, str)]
    return _COMMENT.findall(blanked(text, values), *block.yaml)


def _with_lines(text: str, lines: str) -> str:
    """Add lines after the note's properties, whose block is made if there is none."""
    start, ending = text_start(text), line_end(text)
    lines = (with_lf(lines) + "\n").replace("\n", ending)
    if block := find_block(text) or find_toml_block(text):
        table = find_toml_block(text) and _TOML_TABLE.search(text, *block.yaml)  # it would take them in
        end = table.start() if table else block.yaml.end
        return text[:end] + lines + text[end:]
    return f"{text[:start]}---{ending}{lines}---{ending}{text[start:]}"


def _items(name: str, value: Any) -> list[Any]:
    if name == "tags" and isinstance(value, str) and not is_placeholder(value):
        return value.replace(",", " ").split()
    return value if isinstance(value, list) else [value]


def _item_key(name: str, item: Any) -> str:
    is_tag = name == "tags" and isinstance(item, str)
    return nfc(item).lower().removeprefix("#") if is_tag else json.dumps(item, sort_keys=True)


def _with_property(text: str, key: str, value: Any, lines: str) -> str:
    """Add a property, as it was written if that means the same here."""
    added = _with_lines(text, lines)
    return added if _differs_by(text, added, key, value) else _with_value(text, key, value)


def _differs_by(text: str, changed: str, key: str, value: Any) -> bool:
    root, result = parse_frontmatter(text), parse_frontmatter(changed)
    return result is not None and same_value(result.value, {**(root.value if root else {}), key: value})


def _as_toml(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(map(_as_toml_pair, value, value.values())) + "}"
    return f"[{', '.join(map(_as_toml, value))}]" if isinstance(value, list) else inline(value, "double")


def _as_toml_pair(key: str, value: Any) -> str:
    return f"{key if re.fullmatch('[A-Za-z0-9_-]+', key) else _as_toml(key)} = {_as_toml(value)}"


def _with_value(text: str, key: str, value: Any) -> str:
    if not find_toml_block(text):
        return set_value(text, (key,), value)
    if value is None:  # TOML has no such value
        return text
    root = parse_frontmatter(text)
    if not (node := root.children.get(key) if root else None):
        changed = _with_lines(text, _as_toml_pair(key, value))
    elif node.style == "flow" and (last := node.children.get(len(node.children) - 1)):
        changed = f"{text[: last.end]}, {_as_toml(value[len(node.children) :])[1:-1]}{text[last.end :]}"
    else:
        changed = text[: node.start] + _as_toml(value) + text[node.end :]
    if not _differs_by(text, changed, key, value):
        raise SpliceError(f'"{key}" cannot be written in its TOML')
    return changed


def _with_items(text: str, key: str, own: Any, items: list[Any]) -> str:
    if isinstance(own, list):
        with suppress(SpliceError):
            return append_item(text, (key,), *items)
    return _with_value(text, key, [*_items(key.lower(), own), *items])


def _numbers(text: str) -> Iterator[tuple[tuple[str, str], Node]]:
    """Yield the numbers in the note's properties, in the order of the text, each with its key and value."""
    root = parse_frontmatter(text)
    for key, child in root.children.items() if root else ():
        numbers = (
            node for node in child.walk() if type(node.value) in (int, float) and node.style == "plain"
        )
        yield from (((nfc(str(key)).lower(), repr(node.value)), node) for node in numbers)


def _with_numbers_as_typed(text: str, sources: Sequence[str]) -> str:
    """Return the note with `3.10` again where adding to a list has made `3.1` of it."""
    typed = grouped(
        (key, source[node.start : node.end]) for source in sources for key, node in _numbers(source)
    )
    edits = [
        Edit("", node.start, node.end, typed[key][0])
        for key, node in _numbers(text)
        if key in typed and text[node.start : node.end] not in typed[key]
    ]
    if not edits:
        return text
    changed = apply_edits(text, edits)
    before, after = parse_frontmatter(text), parse_frontmatter(changed)
    return changed if before and after and same_value(before.value, after.value) else text


def with_properties_of(text: str, other: str, unwanted: Container[str]) -> tuple[str, dict[str, Any]]:
    """Return the note with the other's properties and their comments, and the values that had to go.

    Raises SpliceError if its frontmatter cannot take them.
    """
    own = {nfc(key).lower(): (key, value) for key, (value, _) in _entries(text).items()}
    original, comments, dropped = text, dict.fromkeys([*_comments(text), *_comments(other)]), {}
    for key, (value, lines) in _entries(other).items():
        name = nfc(key).lower()
        own_key, own_value = own.get(name, (key, None))
        is_list = name in _LISTS or isinstance(value, list) or isinstance(own_value, list)
        if name in own and (value in (None, "", []) or same_value(value, own_value)):
            continue
        if name in HIDING and str(value).lower() in ("true", "false"):
            dropped[key] = value  # a merge neither publishes a note nor withdraws it
        elif name in unwanted:
            dropped[key] = value
        elif name not in own:
            text, own[name] = _with_property(text, key, value, lines), (key, value)
        elif own_value in (None, ""):
            text = _with_value(text, own_key, value)
        elif is_list:
            known = {"null", *(_item_key(name, item) for item in _items(name, own_value))}
            new = {key: item for item in _items(name, value) if (key := _item_key(name, item)) not in known}
            text = _with_items(text, own_key, own_value, list(new.values())) if new else text
        else:
            dropped[key] = value
    text = _with_numbers_as_typed(text, (original, other))
    kept = set(_comments(text))
    missing = [comment for comment in comments if comment not in kept]
    return _with_lines(text, "\n".join(missing)) if missing else text, dropped

"""Find and parse the properties block at the top of a note."""

import re
from typing import Any, NamedTuple

from vault_lint.model.errors import MAX_REPAIRED_CHARACTERS
from vault_lint.model.hints import explain_yaml_error
from vault_lint.model.note import Problem, ProblemKind
from vault_lint.model.text import Span, regex, text_start, without_bom
from vault_lint.syntax.facts import Facts
from vault_lint.syntax.properties import read_link, read_property_references, read_tags
from vault_lint.syntax.targets import TAG_NAME
from vault_lint.syntax.yaml import parse_yaml
from vault_lint.syntax.yaml.flat import Flat, read_flat
from vault_lint.syntax.yaml.tree import Node, Repeat, YamlError

_OPENING = regex(r"---(?:\r\n?|\n)")
_ANY_OPENING = regex(r"---[^\r\n]*+(?:\r\n?|\n)")
_CLOSING = regex(r"---(?<=[\r\n]---)[^\r\n]*+(?:\r\n?|\n)?")
_KEY_LINE = r"[\w\"'-][\w \"'.-]{0,60}+:(?:[ \t]|$)"
_STARTS_WITH_KEY = regex(rf"(?>#[^\n]*+\n)*+{_KEY_LINE}", re.MULTILINE)
_MISPLACED = regex(
    rf"""[\s\ufeff\u200b]*+(?:(?:(?P<title>\#)|(?P<comment><!--|%%))[^\n]*+\n\s*+)?
    (?P<opening>-{{3,}}+)[^\S\n]*+\n(?P<yaml>(?-x:{_KEY_LINE})(?:[^\n]*+\n){{1,200}}?)---""",
    re.MULTILINE | re.VERBOSE,
)
_TOML_BLOCK = regex(r"(?s)\+\+\+[ \t]*+(?:\r\n?|\n)(.*?)(?<=[\r\n])\+\+\+[ \t]*+(?:\r\n?|\n|\Z)")
_TOML_KEY = regex(r"(?<![^\r\n])[ \t]*+[\w\"'][\w \t\"'.-]*+=")
_HASH_AS_VALUE = regex(r"[:-]\s++#[^\s#]")
# Tags that are typed with their #, and that YAML therefore reads as a comment.
_TAGS = regex(
    r"""^["']?tags?["']?:(?P<rest>[ \t][^\n]*+)?(?P<below>(?>\n(?=[ #\n-])[^\n]*+)*+)""",
    re.MULTILINE | re.IGNORECASE,
)
_HASH_TAGS = rf"\#(?!\d++(?![^\s,])){TAG_NAME}(?>[ \t,]++\#?{TAG_NAME})*+,?(?=[ \t]*+$|[ \t]++\#[ \t])"
_AFTER_KEY = regex(rf"[ \t]++({_HASH_TAGS})")
_AFTER_DASH = regex(rf"^ *+-[ \t]++({_HASH_TAGS})", re.MULTILINE)
_BELOW_KEY = regex(rf"\n ++({_HASH_TAGS})[ \t]*+(?=\n*+\Z)", re.MULTILINE)
_CONTENT = regex(r"^ *+[^\s#]", re.MULTILINE)
_PROSE = regex(r"(?<!,)(?<![ \t])[ \t]++[^\s#]")
# A comment has a space after its #, or more than one before it. A sentence goes on with "#12" or "#raku".
_GLUED_HASH = regex(r"(?<=\S) #[^\W_]")
_NUMBERED = regex(r" #\d++(?![a-fA-F\d]{2})[^\r\n]*(?<=\S)")
_HASHTAG = regex(r" #(?!(?i:todo|fixme|note|optional|required|default)\b)[^\W_][^\r\n]*(?<=\S)")
_MID_SENTENCE = regex(r"\s[a-z]++,?\Z")
_NUMBERED_SENTENCE = regex(r": (#\d++ [^\W\d][^\r\n]*(?<=\S))")


class Block(NamedTuple):
    yaml: Span  # between the two --- lines
    body_start: int


def find_block(text: str) -> Block | None:
    return _block_after(text, _OPENING.match(text, text_start(text)))


def find_misplaced(text: str, opening: int) -> Block | None:
    """The block that would be frontmatter if the dashes at `opening` began the note."""
    return _block_after(text, _ANY_OPENING.match(text, opening))


def _block_after(text: str, opening: re.Match[str] | None) -> Block | None:
    closing = opening and _CLOSING.search(text, opening.end())
    return Block(Span(opening.end(), closing.start()), closing.end()) if opening and closing else None


def find_toml_block(text: str) -> Block | None:
    """The block between +++ lines, as in Hugo and Zola. Without a `key =` in it, it is text."""
    start = text_start(text)
    found = text.startswith("+++", start) and _TOML_BLOCK.match(text, start)
    if not found or (found[1].strip() and not _TOML_KEY.search(found[1])):
        return None
    return Block(Span(*found.span(1)), found.end())


def starts_with_toml(text: str) -> bool:
    """Whether the note has TOML frontmatter, even after blank lines."""
    return find_toml_block(without_bom(text).lstrip(" \t\r\n")) is not None


def _parse_toml(text: str, block: Block) -> Node:
    from vault_lint.syntax.yaml.toml import parse_toml

    return parse_toml(re.sub(r"\r(?!\n)", "\n", text[slice(*block.yaml)]), block.yaml.start)


def _read_toml(text: str, block: Block, facts: Facts) -> dict[str, Any] | None:
    try:
        root = _parse_toml(text, block)
    except YamlError as error:
        message = f"the frontmatter is ignored: {error.message}"
        # Hugo makes new pages from such templates.
        kind: ProblemKind = "templated-frontmatter" if "{{" in text[slice(*block.yaml)] else "frontmatter"
        facts.problems.append(Problem(kind, message, *error.span))
        return None
    # TOML's long strings have no counterpart among YAML's ways of quoting.
    short = [node for node in root.walk() if not text.startswith(('"""', "'''"), node.start)]
    read_property_references(short, text, block.body_start, facts)
    if tags := root.children.get("tags"):
        read_tags(tags.children.values(), facts)
    return dict(root.value)


def parse_frontmatter(text: str, *, strict: bool = True) -> Node | None:
    """The tree of a note's properties, with spans in `text`; None unless there is a valid mapping."""
    block = find_block(text)
    try:
        if block is None and (toml := find_toml_block(text)):
            return _parse_toml(text, toml)
        root = parse_yaml(text[slice(*block.yaml)], block.yaml.start, strict=strict) if block else None
    except YamlError:
        return None
    return root if root and isinstance(root.value, dict) else None


def first_repeated_key(text: str) -> Node | None:
    """The second use of a key, in frontmatter that a lax parser otherwise accepts."""
    block = find_block(text)
    repeats: list[Repeat] = []
    try:
        root = block and parse_yaml(text[slice(*block.yaml)], block.yaml.start, repeats=repeats)
    except YamlError:
        return None
    return repeats[0].again.key if root and repeats else None


def read_frontmatter(
    text: str, facts: Facts, shortcuts: bool = True, *, strict: bool = True
) -> tuple[dict[str, Any] | None, int]:
    """The properties, and where the body starts."""
    block = find_block(text)
    if block is None:
        if toml := find_toml_block(text):
            return _read_toml(text, toml, facts), toml.body_start
        facts.problems.extend(_why_none(text))
        return None, text_start(text)
    source = text[block.yaml.start : block.yaml.end]
    try:
        flat = read_flat(source, block.yaml.start) if shortcuts else None
        properties, strings, tags = flat or _read_yaml(source, block.yaml.start, strict)
    except YamlError as error:
        kind: ProblemKind = "templated-frontmatter" if "<%" in source else "frontmatter"
        facts.problems.append(Problem(kind, *_explained(text, block, error)))
        return None, block.body_start
    for node in strings:
        read_link(node, text, facts)
    read_property_references(strings, text, block.body_start, facts)
    read_tags(tags, facts)
    _read_commented_tags(source, block.yaml.start, facts)
    _read_truncated_values(source, block.yaml.start, facts)
    return properties, block.body_start


def _read_yaml(source: str, offset: int, strict: bool) -> Flat:
    """What `read_flat` gives, for any YAML. Raises YamlError unless it is a mapping or empty."""
    root = parse_yaml(source, offset, strict=strict)
    if root is None or root.value is None:
        return Flat({}, [], [])
    if not isinstance(root.value, dict):
        shape = "a list" if isinstance(root.value, list) else "plain text"
        raise YamlError(f"it is {shape}; write 'key: value' lines", root.start, root.end)
    tags: list[Node] = []
    for key, node in root.children.items():
        if str(key).lower() == "tags":
            tags += node.children.values() if isinstance(node.value, list) else [node]
    may_have_links = "[" in source or "\\" in source or "." in source
    return Flat(root.value, list(root.walk()) if may_have_links else [], tags)


def _explained(text: str, block: Block, error: YamlError) -> tuple[str, int, int]:
    from vault_lint.syntax.yaml.repair import first_mistake

    source = text[slice(*block.yaml)]
    # Prose or a list between two rules is not a mistake in a line.
    if re.search(r"(?m)^[^\s:#-][^\n:]*+:", source) or not error.message.startswith("it is "):
        error = first_mistake(source, block.yaml.start, error)
    cause = error.message
    if "no-break" not in cause:
        cause = explain_yaml_error(text, text.count("\n", 0, error.span.start) + 1, cause)
    if len(source) > MAX_REPAIRED_CHARACTERS and "limit of" not in cause:
        cause += f"; over the limit of {MAX_REPAIRED_CHARACTERS:,} characters, no repair is tried"
    return f"the frontmatter is ignored: {cause}", *error.span


def _has_properties(source: str) -> bool:
    from vault_lint.syntax.yaml.repair import made_valid

    repair = made_valid(source)
    return repair is not None and repair.safety == "safe"


def _why_none(text: str) -> list[Problem]:
    if opening := _OPENING.match(text, text_start(text)):
        if not _STARTS_WITH_KEY.match(text, opening.end()):
            return []  # a horizontal rule
        message = "the frontmatter is never closed; end it with a --- line"
        return [Problem("frontmatter", message, 0, opening.end() - 1)]
    misplaced = _MISPLACED.match(text)
    if not misplaced or not _has_properties(misplaced["yaml"]):
        return []
    above = text[text_start(text) : misplaced.start("opening")]
    if misplaced["title"] or misplaced["comment"]:
        what = "title" if misplaced["title"] else "comment"
        cause = f"there is a {what} above it; move the {what} below it"
    elif above:
        what = "whitespace" if above.isspace() else "an invisible character"
        cause = f"{what} comes before it; make --- the very first line"
    elif misplaced["opening"] != "---":
        cause = "it opens with more than three dashes; write ---"
    else:
        cause = "a space follows its opening ---; remove the space"
    message = f"Obsidian ignores this frontmatter: {cause}"
    return [Problem("misplaced-frontmatter", message, *misplaced.span("opening"))]


def _read_truncated_values(source: str, offset: int, facts: Facts) -> None:
    """Report unquoted text whose end valid YAML reads as a comment."""
    if " #" not in source or not _GLUED_HASH.search(source):
        return
    try:
        root = parse_yaml(source, 0, strict=False)
    except YamlError:
        return
    for key, top in root.children.items() if root else ():
        for node in top.walk() if str(key).lower() not in ("tags", "tag") else ():
            if span := _uncut_text(source, node):
                message = (
                    "YAML reads the rest of this text, from its #, as a comment; put the value in quotes"
                )
                problem = Problem("truncated-value", message, offset + span.start, offset + span.end)
                if problem not in facts.problems[-1:]:
                    facts.problems.append(problem)


def _uncut_text(source: str, node: Node) -> Span | None:
    if node.value is None and node.key:
        whole = _NUMBERED_SENTENCE.match(source, node.key.end)
        return Span(*whole.span(1)) if whole else None
    if node.style != "plain" or not isinstance(node.value, str) or source[node.start] in "&!*":
        return None
    if not any(map(str.isalpha, node.value)):
        return None  # such as a date
    rest = (_HASHTAG if _MID_SENTENCE.search(node.value) else _NUMBERED).match(source, node.end)
    return Span(node.start, rest.end()) if rest else None


def _read_commented_tags(source: str, offset: int, facts: Facts) -> None:
    """Report tags that valid YAML reads as comments. Several words, or a remark after a value, are none."""
    if "#" not in source or not _HASH_AS_VALUE.search(source):
        return
    for entry in _TAGS.finditer(source):
        rest = (entry["rest"] or "").strip()
        if rest[:1] not in ("", "#"):
            continue
        places = list(_AFTER_DASH.finditer(source, *entry.span("below")))
        if not _CONTENT.search(entry["below"]):
            alone = (
                _AFTER_KEY.match(source, *entry.span("rest"))
                if rest
                else _BELOW_KEY.match(source, *entry.span("below"))
            )
            places = [alone] if alone and not _PROSE.search(alone[1]) else []
        for place in places:
            message = "YAML reads an unquoted # as a comment, so this gives no tag; leave the # out"
            start, end = place.span(1)
            facts.problems.append(Problem("commented-tags", message, offset + start, offset + end))

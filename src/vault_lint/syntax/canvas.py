"""JSON Canvas files: their shape, their file cards, and the Markdown in their text cards."""

import json
from typing import Any

from vault_lint.model.hints import explain_json_error
from vault_lint.model.note import Link, Place, Problem
from vault_lint.model.paths import nfc
from vault_lint.model.plan import Steps
from vault_lint.model.text import Span, bom_as_space, regex
from vault_lint.syntax.facts import Facts, form, with_form
from vault_lint.syntax.markdown.document import read_markdown
from vault_lint.syntax.quoted import offsets_in_source

_TOKEN = regex(r'"(?>[^"\\]++|\\.)*+"(?P<key>\s*+:)?|[\[\]{},]')


def string_spans(text: str, depths: range = range(3, 4)) -> dict[Steps, Span]:
    """Where the strings of valid JSON stand, quotes included, by their route. A card's are 3 steps deep."""
    spans = {}
    steps: list[str | int] = []
    for token in _TOKEN.finditer(text):
        sign = token[0][0]
        if token["key"]:
            steps[-1] = json.loads(text[token.start() : token.start("key")], strict=False)
        elif sign == '"':
            if len(steps) in depths:
                spans[tuple(steps)] = Span(*token.span())
        elif sign in "[{":
            steps.append(0 if sign == "[" else "")
        elif sign in "]}":
            steps.pop()
        elif isinstance(steps[-1], int):
            steps[-1] += 1
    return spans


def read_canvas(text: str, facts: Facts) -> None:
    source = bom_as_space(text)
    if not source.strip():
        return  # a new canvas
    try:
        canvas = json.loads(source)
    except json.JSONDecodeError as error:
        message = f"this is not valid JSON: {explain_json_error(error)[1]}"
        facts.problems.append(Problem("canvas", message, error.pos, error.pos))
        return
    except (RecursionError, ValueError):
        facts.problems.append(Problem("canvas", "this JSON nests too deeply, or holds too long a number"))
        return
    if message := _shape_error(canvas):
        facts.problems.append(Problem("canvas", message))
        return
    spans = string_spans(source)
    nodes = canvas.get("nodes") or []
    for index, node in enumerate(nodes):
        strings = {key: spans["nodes", index, key] for key, value in node.items() if isinstance(value, str)}
        _read_node(node, strings, text, facts)
    ids = {node["id"] for node in nodes if isinstance(node.get("id"), str)}
    for index, edge in enumerate(canvas.get("edges") or []):
        for end in ("fromNode", "toNode"):
            if isinstance(edge.get(end), str) and edge[end] not in ids:
                message = (
                    f'an edge ends at "{edge[end]}", which is not a card in this canvas; remove the edge'
                )
                facts.problems.append(Problem("loose-edge", message, *spans["edges", index, end]))


def _shape_error(canvas: Any) -> str:
    if not isinstance(canvas, dict):
        return 'a canvas is a JSON object with "nodes" and "edges"'
    for key in ("nodes", "edges"):
        items = [] if canvas.get(key) is None else canvas[key]
        if not isinstance(items, list) or not all(isinstance(item, dict) for item in items):
            return f'"{key}" must be a list of objects'
    return ""


def _read_node(node: dict[str, Any], strings: dict[str, Span], text: str, facts: Facts) -> None:
    kind = node.get("type")
    key = "file" if kind == "file" else "background" if kind == "group" else ""
    # A card can show a file with "#" in its path, which no link's target can spell.
    if key in strings and node[key] and "://" not in node[key] and "#" not in node[key]:
        start, end = strings[key]
        subpath = node["subpath"] if key == "file" and "subpath" in strings else ""
        how = form("card", "canvas", True, False, "json")
        facts.links.append(Link(nfc(node[key] + subpath), start, end, start + 1, end - 1, how))
    elif kind == "text" and "text" in strings:
        card = Facts()
        read_markdown(node["text"], card, with_frontmatter=False)
        card.move(offsets_in_source(node["text"], text, *strings["text"], "json"))
        for link in card.links:
            place: Place = "comment" if link.form.place == "comment" else "canvas"
            facts.links.append(with_form(link, place=place, quoting="json"))
        # A string in YAML in JSON has too many layers of escapes to be written back.
        plain = (link for link in card.references if link.form.quoting in ("", "plain"))
        facts.references += [with_form(link, quoting="json") for link in plain]
        for symbol in card.symbols:
            if symbol.kind != "footnote" and symbol.quoting in ("", "plain"):
                facts.symbols.append(symbol._replace(quoting="json"))
        facts.near_links += card.near_links
        facts.suppressions += card.suppressions
        facts.tags += card.tags

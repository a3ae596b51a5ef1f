"""MIF's fixes: the lines that mirror edges, and a memory's id and dates."""

import datetime
import hashlib
import re
import uuid
from collections.abc import Iterator, Sequence
from urllib.parse import unquote

from vault_lint.git.history import Lifetime, lifetimes
from vault_lint.model.dates import moment_or_none
from vault_lint.model.diagnostic import Diagnostic, Safety
from vault_lint.model.errors import SpliceError
from vault_lint.model.plan import Edit, Fix, Steps
from vault_lint.model.text import Span, encode, line_end, line_start, regex
from vault_lint.profiles.mif.edges import Edge, kebab, parse_memory, section
from vault_lint.profiles.mif.layout import PLACEHOLDER, URN, UUID, flavour, id_of, slug_of, title_of
from vault_lint.profiles.mif.schemas import REPAIRABLE
from vault_lint.profiles.okf.layout import as_destination
from vault_lint.profiles.values import texts_in
from vault_lint.rules.index_lines import REST_OF_ITEM, REST_OF_LINE, end_of
from vault_lint.rules.property_values import rewriting
from vault_lint.rules.safety import is_allowed
from vault_lint.syntax.parse import parse
from vault_lint.syntax.yaml.splice import set_value
from vault_lint.vault.recording import memoized
from vault_lint.vault.vault import Vault

_TEXT_BELOW = regex(r"(?:\r\n?+|\n)[ \t]*+\S")
_LABEL_MARKUP = regex(r"[\\\[\]`*_<>$%|#]")


def mirror_line(vault: Vault, kind: str, target: str, reached: str | None) -> str:
    """An edge as a line of the body, without the list marker."""
    label = title_of(reached, vault.note(reached)) if reached else slug_of(target.removeprefix(URN))
    label = _LABEL_MARKUP.sub(r"\\\g<0>", label)
    path, mark, fragment = target.partition("#")
    destination = (
        target
        if "://" in target
        else as_destination(unquote(path)) + mark + as_destination(unquote(fragment))
    )
    return f"{kebab(kind)} [{label}]({destination})"


def mirrors(line: str, edge: Edge) -> bool:
    """Whether the line is read back as the edge. No line can express a type such as `a+b`."""
    text = f"## Relationships\n\n- {line}\n"
    return [found.mirror_key for found in parse_memory(text, parse(encode(text))).lines] == [edge.mirror_key]


def with_mirror_lines(text: str, lines: Sequence[str]) -> str:
    """Add items under `## Relationships`, which is added at the end if need be. Raises SpliceError."""
    newline = line_end(text)
    note = parse(encode(text))
    if not section(note, "relationships", len(text)):
        ends = len(text[len(text.rstrip("\r\n")) :].splitlines())
        text += newline * (2 - ends) + "## Relationships" + newline
        note = parse(encode(text))
    place = section(note, "relationships", len(text))
    if place is None:
        raise SpliceError("the note ends inside a code block or a comment")
    edges = parse_memory(text, note).lines
    if edges and isinstance(last := edges[-1].at, Span):
        marker, end = text[line_start(text, last.start) : last.start], end_of(REST_OF_ITEM, text, last.end)
        before = after = ""
    else:
        marker, end = "- ", end_of(REST_OF_LINE, text, place[0].end)
        before, after = newline, newline if _TEXT_BELOW.match(text, end) else ""
    text = text[:end] + before + "".join(newline + marker + line for line in lines) + after + text[end:]
    if len(parse_memory(text, parse(encode(text))).lines) != len(edges) + len(lines):
        raise SpliceError("the new lines would not be read as list items there")
    return text


# MIF's fix for the core rule `schema-violation`: it repairs a memory's id and dates.


def repair_field(vault: Vault, diagnostic: Diagnostic) -> Fix | None:
    """Repair the field and, for an id, every reference to it. Finding those reads the whole store."""
    fix, path = _repair_field_alone(vault, diagnostic), diagnostic.path
    if not fix or diagnostic.violated_key != "id" or not (old := id_of(vault.note(path))):
        return fix
    new, references = _new_id(vault, path), dict(_references(vault, path, old))
    edits = [
        Edit(source, *span, new) for source, span in references if vault.text(source)[slice(*span)] != new
    ]
    routes = [(source, steps) for (source, _), steps in references.items() if steps]
    return fix._replace(edits=(*fix.edits, *edits), routes=(*fix.routes, *routes))


def safety_of_repair(vault: Vault, diagnostic: Diagnostic) -> Safety | None:
    """The safety of `repair_field`, which does not depend on the references."""
    try:
        fix = _repair_field_alone(vault, diagnostic)
    except SpliceError:
        return None
    return fix.safety if fix and is_allowed(vault, diagnostic, fix) else None


def _repair_field_alone(vault: Vault, diagnostic: Diagnostic) -> Fix | None:
    if diagnostic.kind != REPAIRABLE:
        return None
    path, key = diagnostic.path, diagnostic.violated_key
    return _repair_id(vault, path) if key == "id" else _repair_date(vault, path, key)


def _new_id(vault: Vault, path: str) -> str:
    """The same UUID in lower case, or else one derived from the file, which a dry run can show."""
    if UUID.fullmatch(old := id_of(vault.note(path)) or ""):
        return old.lower()
    digest = hashlib.sha256(encode(f"{path}\0{vault.text(path)}")).digest()
    return str(uuid.UUID(bytes=digest[:16], version=4))


def _repair_id(vault: Vault, path: str) -> Fix:
    note, new = vault.note(path), _new_id(vault, path)
    is_only_case = new == (id_of(note) or "").lower()
    safety: Safety = "safe" if is_only_case or PLACEHOLDER.search(str(note.get("id"))) else "unsafe"
    title = "write the id in lower case" if is_only_case else f"give it the id {new}"
    return rewriting(vault, title, {path: set_value(vault.text(path), ("id",), new)}, ("id",), safety=safety)


def _key(name: str) -> str:
    name = name.strip().removeprefix(URN)
    return name.lower() if UUID.fullmatch(name) else name


@memoized
def _mentions(vault: Vault) -> dict[str, set[str]]:
    """The documents in which each name is a link's target or a memory's frontmatter value."""
    vault.read_everything()
    found: dict[str, set[str]] = {}
    for path in vault.documents:
        names = [link.path for link in vault.links(path)]
        names += [text for _, text in texts_in(vault.note(path).properties)] if flavour(vault, path) else []
        for name in names:
            found.setdefault(_key(name), set()).add(path)
    return found


def _references(vault: Vault, path: str, old: str) -> Iterator[tuple[tuple[str, Span], Steps]]:
    """Where other text has the memory's id, with the route if that is in frontmatter."""
    is_uuid = bool(UUID.fullmatch(old))
    spelling = re.compile(re.escape(old), re.IGNORECASE if is_uuid else 0)
    for source in sorted(_mentions(vault).get(_key(old), ())):
        text, root = vault.text(source), vault.frontmatter(source)
        values = [
            (steps, value, node)
            for steps, value in texts_in(root.value if root else None)
            if root and steps != ("id",) and (node := root.find(steps))
        ]
        # Such as provenance.wasDerivedFrom, which is not an edge.
        places = [
            (node.start, node.end)
            for _, value, node in values
            if _key(value) == _key(old) and (is_uuid or value.startswith(URN))
        ]
        for link, outcome in vault.outcomes(source):
            if _key(link.path) == _key(old) and outcome.path in (path, None):
                places.append((link.target_start, link.target_end))
        for start, end in places:
            past_prefix = text.find(URN, start, end) + len(URN) if URN in text[start:end] else start
            if found := spelling.search(text, past_prefix, end):
                steps = next((steps for steps, _, node in values if node.start <= start < node.end), ())
                yield (source, Span(*found.span())), steps


def _repair_date(vault: Vault, path: str, key: str) -> Fix | None:
    """Reformat a readable date. Otherwise use the time when git added or last changed the file."""
    written = moment_or_none(vault.note(path).get(key))
    moment = written.at if written else _from_history(vault, path, key)
    if moment is None:
        return None
    value = moment.isoformat(timespec="seconds").replace("+00:00", "Z")
    title = f"set {key} to {value}{'' if written else ', from git history'}"
    return rewriting(
        vault, title, {path: set_value(vault.text(path), (key,), value)}, (key,), safety="unsafe"
    )


def _from_history(vault: Vault, path: str, key: str) -> datetime.datetime | None:
    lifetime = _lifetimes(vault).get(path)
    return lifetime and (lifetime.added if key == "created" else lifetime.changed)


@memoized
def _lifetimes(vault: Vault) -> dict[str, Lifetime]:
    return lifetimes(vault.history(), vault.prefix)

"""Rules about the typed edges between memories, and the fixes that add edges and their mirror lines."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence, Set
from typing import Any, NamedTuple
from urllib.parse import unquote

from vault_lint.model.dates import moment_or_none
from vault_lint.model.diagnostic import Diagnostic, Route, Severity
from vault_lint.model.errors import SpliceError
from vault_lint.model.hints import did_you_mean
from vault_lint.model.note import Note
from vault_lint.model.paths import fold
from vault_lint.model.plan import Fix, Steps
from vault_lint.model.text import Span, counted, encode, line_end, line_start, regex
from vault_lint.profiles.detection import has_mif_folder
from vault_lint.profiles.mif.edges import (
    Edge,
    lacking_inverse,
    parse_memory,
    parsed_memory,
    reached,
    section,
    type_for,
    typed_edges,
    unmirrored,
)
from vault_lint.profiles.mif.layout import (
    URN,
    UUID,
    checked_memories,
    flavour,
    id_of,
    is_id,
    is_path,
    named,
    namespace_of,
    project_of,
    slug_of,
    title_of,
)
from vault_lint.profiles.mif.settings import RELATES_TO, kebab, relations_of, store_problems, type_key
from vault_lint.profiles.okf import bundle_profile
from vault_lint.profiles.okf.layout import as_destination
from vault_lint.rules.index_lines import REST_OF_ITEM, REST_OF_LINE, end_of
from vault_lint.rules.links import fix_missing_file
from vault_lint.rules.property_values import rewriting
from vault_lint.rules.rule import Context, rule
from vault_lint.syntax.parse import parse
from vault_lint.syntax.yaml.splice import append_item
from vault_lint.vault.privacy import would_expose
from vault_lint.vault.recording import memoized
from vault_lint.vault.vault import Vault

_POINTING_TO_OLDER = ("derived-from", "supersedes", "cites")
_SAME_PROJECT, _SAME_KIND, _SAME_NAMESPACE, _SHARED_WORD = 20, 15, 10, 10
_ENOUGH, _ENOUGH_IN_A_TINY_PROJECT = 30, 25
_MANY_HOLDERS = 20
_WORD = regex(r"[^\W_]{3,}")
_FILLERS = frozenset(("and", "are", "for", "from", "into", "not", "that", "the", "this", "with"))
_TEXT_BELOW = regex(r"(?:\r\n?+|\n)[ \t]*+\S")
_LABEL_MARKUP = regex(r"[\\\[\]`*_<>$%|#]")
_RELATIONSHIPS: Steps = ("relationships",)


def _advise(vault: Vault, diagnostic: Diagnostic) -> str:
    from vault_lint.rules.link_advice import advise_on_name

    return advise_on_name(vault, diagnostic.link.target) if diagnostic.link else ""


def _is_lenient(vault: Vault, path: str) -> bool:
    return flavour(vault, path) == "1.x" and not has_mif_folder(vault)


@rule("error")
def unknown_relationship(ctx: Context) -> Iterator[Diagnostic]:
    """A relationship whose type is not built in, and is declared in no ontology or `.mif/config.yaml`.

    Casing does not matter. This is a warning in MIF 1.x without a `.mif/` folder, for a `prefix:type`
    whose prefix the store does not declare, and while a file of declarations is damaged.

    Given:
        ==> outage.memory.md <==
        ---
        relationships: [{type: caused_by, target: deploy}]
        ---

    Bad:
        ==> ontology.yaml <==
        relationships: {}

    Good:
        ==> ontology.yaml <==
        relationships:
          caused_by: {description: What led to it}
    """
    vault, path = ctx.vault, ctx.path
    for edge in typed_edges(vault, path):
        relations = relations_of(vault, path)
        if relations.find(edge.type):
            continue
        prefix = edge.type.rpartition(":")[0]
        is_foreign = bool(prefix) and not relations.has_prefix(prefix)
        is_doubtful = is_foreign or _is_lenient(vault, path) or bool(store_problems(vault))
        place = ".mif/config.yaml" if flavour(vault, path) == "1.x" else "ontology.yaml"
        hint = did_you_mean(kebab(edge.type), (relation.name for relation in relations.by_key.values()))
        message = f'"{edge.type}" is not a known relationship type{hint or f"; declare it in {place}"}'
        severity: Severity = "warning" if is_doubtful else "error"
        yield Diagnostic(path, edge.type_at, message, type_key(edge.type), severity=severity)


@rule("error", advice=_advise, fix=fix_missing_file)
def broken_relationship(ctx: Context) -> Iterator[Diagnostic]:
    """A frontmatter relationship whose target is not a memory's id, slug, `urn:mif:` name or path.

    Given:
        ==> deploy.memory.md <==

    Bad:
        ==> outage.memory.md <==
        ---
        relationships: [{type: relates_to, target: release}]
        ---

    Good:
        ==> outage.memory.md <==
        ---
        relationships: [{type: relates_to, target: deploy}]
        ---
    """
    for link, outcome in ctx.outcomes:
        if link.form.style == "relationship" and outcome.trouble == "missing":
            message = f'no memory {"is at" if is_path(link.target) else "has the id or slug"} "{link.target}"'
            at = Span(link.start, link.end)
            yield Diagnostic(ctx.path, at, message, fold(link.target), link=link, trouble="missing")


def _mirror_line(vault: Vault, kind: str, target: str, reached: str | None) -> str:
    """An edge as a line of the body, without the list marker."""
    label = title_of(reached, vault.note(reached)) if reached else slug_of(target.removeprefix(URN))
    label = _LABEL_MARKUP.sub(r"\\\g<0>", label)
    path, mark, fragment = target.partition("#")
    escaped = as_destination(unquote(path)) + mark + as_destination(unquote(fragment))
    return f"{kebab(kind)} [{label}]({target if '://' in target else escaped})"


def _mirrors(line: str, edge: Edge) -> bool:
    """Whether the line is read back as the edge. No line can express a type such as `a+b`."""
    text = f"## Relationships\n\n- {line}\n"
    return [found.mirror_key for found in parse_memory(text, parse(encode(text))).lines] == [edge.mirror_key]


def _with_mirror_lines(text: str, lines: Sequence[str]) -> str:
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


def _add_mirrors(vault: Vault, diagnostic: Diagnostic) -> Fix | None:
    """Only an edge without its line has a fix. For a line without its edge, either could be the mistake."""
    return _with_mirrors(vault, diagnostic.path) if isinstance(diagnostic.at, Route) else None


@memoized
def _with_mirrors(vault: Vault, path: str) -> Fix | None:
    """Add the missing mirror lines. A dead edge gets none, since that would add a dead link."""
    lacking = unmirrored(vault, path)[0]
    edges = [edge for edge in lacking if not edge.link or vault.follow(path, edge.link).trouble != "missing"]
    lines = [_mirror_line(vault, edge.type, edge.target, reached(vault, path, edge)) for edge in edges]
    lines = [line for line, edge in zip(lines, edges, strict=True) if _mirrors(line, edge)]
    if not lines:
        return None
    title = f'add {counted(len(lines), "line")} under "## Relationships"'
    try:
        fix = rewriting(vault, title, {path: _with_mirror_lines(vault.text(path), lines)})
    except SpliceError:  # only a result is remembered, and each of the findings asks
        return None
    return fix._replace(names=tuple(filter(None, (reached(vault, path, edge) for edge in edges))))


@rule("error", fix=_add_mirrors)
def unmirrored_relationship(ctx: Context) -> Iterator[Diagnostic]:
    """A MIF 1.x relationship that is in the frontmatter or under `## Relationships`, but not in both.

    The line in the body is what OKF readers see. `vault-lint fix` adds a missing one. Without a
    `.mif/` folder this is a warning.

    Given:
        ==> .mif/config.yaml <==
        mif_version: "1.0.0"

    Bad:
        ==> api.md <==
        ---
        type: semantic
        relationships: [{type: uses, target: /cache.md}]
        ---

    Good:
        ==> api.md <==
        ---
        type: semantic
        relationships: [{type: uses, target: /cache.md}]
        ---
        ## Relationships

        - uses [Cache](/cache.md)
    """
    path = ctx.path
    if flavour(ctx.vault, path) != "1.x":
        return
    severity: Severity = "warning" if _is_lenient(ctx.vault, path) else "error"
    listed, lines = unmirrored(ctx.vault, path)
    # The identity omits the target, so repairing a dead edge does not make the finding new.
    for edge in listed:
        message = f'"## Relationships" lacks the line "- {kebab(edge.type)} […]({edge.target})"'
        yield Diagnostic(path, edge.at, message, type_key(edge.type), severity=severity)
    for edge in lines:
        message = "the frontmatter lacks this edge; add it to relationships, or remove the line"
        yield Diagnostic(path, edge.at, message, f"{type_key(edge.type)} line", severity=severity)


@rule("warning")
def temporal_order(ctx: Context) -> Iterator[Diagnostic]:
    """A memory that derives from, supersedes or cites one that was created after it.

    A time without a zone is UTC. If either has no time, the dates are compared.

    Given:
        ==> new.memory.md <==
        ---
        created: 2026-03-01
        relationships: [{type: supersedes, target: old}]
        ---

    Bad:
        ==> old.memory.md <==
        ---
        created: 2026-04-01
        ---

    Good:
        ==> old.memory.md <==
        ---
        created: 2026-02-01
        ---
    """
    edges = [edge for edge in typed_edges(ctx.vault, ctx.path) if kebab(edge.type) in _POINTING_TO_OLDER]
    own = moment_or_none(ctx.note.get("created")) if edges else None
    for edge in edges:
        target = reached(ctx.vault, ctx.path, edge)
        other = moment_or_none(ctx.vault.note(target).get("created")) if target else None
        if own and other and (other.at > own.at if own.has_time and other.has_time else other.day > own.day):
            message = f'"{edge.type}" points forward in time: {target} was created later, on {other.day}'
            yield Diagnostic(ctx.path, edge.at, message, type_key(edge.type), target)


class _Place(NamedTuple):
    project: str
    namespace: tuple[str, ...]

    def score(self, other: "_Place") -> int:
        points = _SAME_PROJECT if self.project == other.project else 0
        if self.namespace and self.namespace[:1] == other.namespace[:1]:
            points += _SAME_KIND + (_SAME_NAMESPACE if self.namespace == other.namespace else 0)
        return points


class Matcher:
    """Finds the memory that is most like another, by the scores of mnemonic's custodian."""

    def __init__(self, vault: Vault) -> None:
        self._places: dict[str, _Place] = {}
        self._words: dict[str, set[str]] = {}
        self._by_place: dict[_Place, list[str]] = {}
        self._by_word: dict[str, list[str]] = {}
        self._leaders: dict[tuple[_Place, frozenset[str]], list[str]] = {}
        for path in checked_memories(vault):
            note = vault.note(path)
            if note.properties is None:
                continue
            self._places[path] = place = _Place(project_of(path, note), tuple(namespace_of(note)))
            self._by_place.setdefault(place, []).append(path)
            words = set(_WORD.findall(title_of(path, note).lower())) - _FILLERS
            self._words[path] = words | {"#" + tag.lower() for tag in note.names("tags")}
            for word in self._words[path]:
                self._by_word.setdefault(word, []).append(path)
        self._sizes = Counter(place.project for place in self._places.values())

    def _scores(self, place: _Place, words: Set[str], others: Iterable[str]) -> Counter[str]:
        scores: Counter[str] = Counter()
        for other in others:
            scores[other] = place.score(self._places[other]) + _SHARED_WORD * len(words & self._words[other])
        return scores

    def _holders(self, words: Iterable[str]) -> set[str]:
        return {path for word in words for path in self._by_word[word]}

    def best(self, path: str) -> str | None:
        """The most similar other memory; None if none scores enough, or if the best two score the same."""
        if path not in self._places:
            return None
        own, words = self._places[path], self._words[path]
        common = frozenset(word for word in words if len(self._by_word[word]) > _MANY_HOLDERS)
        # Of those that share only common words, or none, the best three show whether there is a tie.
        if (own, common) not in self._leaders:
            others = self._holders(common).union(*(paths[:3] for paths in self._by_place.values()))
            self._leaders[own, common] = list(dict(self._scores(own, common, others).most_common(3)))
        likely = self._holders(words - common).union(self._leaders[own, common])
        scores = self._scores(own, words, likely - {path})
        (winner, top), (_, second), *_ = [*scores.most_common(2), ("", 0), ("", 0)]
        enough = _ENOUGH_IN_A_TINY_PROJECT if self._sizes[own.project] <= 2 else _ENOUGH
        return winner if top >= enough and top > second else None


@memoized
def _matcher(vault: Vault) -> Matcher:
    return Matcher(vault)


class _NewEdge(NamedTuple):
    type: str
    to: str
    model: Edge | None  # an edge to copy the style from


def _reference(vault: Vault, source: str, new: _NewEdge) -> str:
    """A name that reaches the memory from `source`, of the kind that the model uses."""
    is_concept = flavour(vault, source) == "1.x"
    identifier = id_of(vault.note(new.to))
    model = new.model.target.partition("#")[0] if new.model else "/" if is_concept else ""
    prefix = URN if model.startswith(URN) or is_concept else ""
    names = [identifier, slug_of(new.to)]
    is_by_slug = model and not is_concept and not is_id(vault, model)
    if is_by_slug or not (is_concept or UUID.fullmatch(identifier or "")):
        names.reverse()
    for name in () if is_path(model) else names:
        if name and named(vault, name, source) == [new.to]:
            return prefix + name
    path = next(bundle_profile(vault).paths_like(model if is_path(model) else "/", source, new.to))
    return as_destination(path) if is_concept else path


def _with_edges(vault: Vault, path: str, edges: Iterable[_NewEdge]) -> str:
    text, is_concept = vault.text(path), flavour(vault, path) == "1.x"
    items, lines = [], []
    present = {(type_key(line.type), line.target) for line in parsed_memory(vault, path).lines}
    for new in edges:
        reference = _reference(vault, path, new)
        item: dict[str, Any] = {"type": new.type, "target": reference}
        if new.model and not is_concept and isinstance(new.model.type_at, Route):
            key, is_object = str(new.model.type_at.steps[-1]), new.model.target_steps[-1] == "@id"
            item = {key: new.type, "target": {"@id": reference} if is_object else reference}
        items.append(item)
        if is_concept and (type_key(new.type), reference) not in present:
            lines.append(_mirror_line(vault, new.type, reference, new.to))
    text = append_item(text, _RELATIONSHIPS, *items) if items else text
    return _with_mirror_lines(text, lines) if lines else text


def _wants_inverses(note: Note) -> bool:
    suppressed = (comment.rules.split(",") for comment in note.suppressions if comment.whole_file)
    return not any(missing_backreference.name in rules for rules in suppressed)


@memoized
def _inverses(vault: Vault) -> dict[str, list[_NewEdge]]:
    """The inverse edges that each memory lacks, but for those that would name a private memory."""
    lacking: dict[str, dict[tuple[str, str], _NewEdge]] = {}
    for path in checked_memories(vault):
        if _wants_inverses(vault.note(path)):
            for edge, target, inverse in lacking_inverse(vault, path):
                if not would_expose(vault, (path,), target):
                    edges = lacking.setdefault(target, {})
                    edges.setdefault((type_key(inverse), path), _NewEdge(inverse, path, edge))
    return {target: list(edges.values()) for target, edges in lacking.items()}


def _add_inverses(vault: Vault, diagnostic: Diagnostic) -> Fix | None:
    return _with_inverses(vault, diagnostic.about) if diagnostic.about else None


@memoized
def _with_inverses(vault: Vault, target: str) -> Fix | None:
    """All the additions to one memory, as one fix, so that one with many neighbours takes one round."""
    edges = _inverses(vault).get(target)
    if not edges:
        return None
    title = f"add {len(edges)} inverse edges" if edges[1:] else f'add "{edges[0].type}" back to {edges[0].to}'
    try:
        return rewriting(vault, title, {target: _with_edges(vault, target, edges)}, _RELATIONSHIPS)
    except SpliceError:  # as in `_with_mirrors`
        return None


@rule("warning", fix=_add_inverses, fix_on_request=True)
def missing_backreference(ctx: Context) -> Iterator[Diagnostic]:
    """A frontmatter relationship whose target has no edge back, of the inverse type or `relates-to`.

    Types without a known inverse need none. The fix changes the other memory, so it is made only
    on request: `vault-lint fix --select missing-backreference`.

    Given:
        ==> new.memory.md <==
        ---
        relationships: [{type: supersedes, target: old}]
        ---

    Bad:
        ==> old.memory.md <==
        ---
        title: The old way
        ---

    Good:
        ==> old.memory.md <==
        ---
        relationships: [{type: superseded_by, target: new}]
        ---
    """
    for edge, target, inverse in lacking_inverse(ctx.vault, ctx.path):
        message = f'{target} has no "{inverse}" edge back to this memory'
        yield Diagnostic(ctx.path, edge.at, message, type_key(edge.type), target)


def _new_relation(vault: Vault, path: str, other: str) -> list[_NewEdge]:
    """A `relates-to` edge to the other memory, unless there is an edge already."""
    listed = parsed_memory(vault, path).listed
    if any(reached(vault, path, edge) == other for edge in listed):
        return []
    model = listed[-1] if listed else None
    casing = model.type if model and model.type else "relates_to"
    return [_NewEdge(type_for(vault, path, RELATES_TO, casing), other, model)]


def relate_orphan(vault: Vault, diagnostic: Diagnostic) -> Fix | None:
    orphan = diagnostic.path
    match = _matcher(vault).best(orphan) if flavour(vault, orphan) else None
    if match is None:
        return None
    pairs = ((orphan, match), (match, orphan))
    texts = {path: _with_edges(vault, path, _new_relation(vault, path, other)) for path, other in pairs}
    fix = rewriting(vault, f"relate it to {match}", texts, _RELATIONSHIPS, safety="unsafe")
    return fix._replace(names=(match,))


@rule("off", fix=relate_orphan)
def orphan_memory(ctx: Context) -> Iterator[Diagnostic]:
    """A memory that no link or relationship points to.

    Unlike `orphan-note`, it ignores ordinary notes, and counts memories in the store's root.
    With `--unsafe-fixes`, an orphan and its best match get mutual `relates-to` edges.

    Given:
        ==> cache.memory.md <==

    Bad:
        ==> Home.md <==
        We cache prices.

    Good:
        ==> Home.md <==
        We [[cache]] prices.
    """
    if flavour(ctx.vault, ctx.path) and not ctx.vault.backlinks(ctx.path):
        message = "no link or relationship points to this memory; relate it to another"
        yield Diagnostic(ctx.path, None, message)

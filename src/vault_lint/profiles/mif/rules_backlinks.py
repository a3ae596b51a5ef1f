"""Rules about memories that lack an edge pointing to them, and the fixes that add one.

All the additions to one memory are one fix, so that a memory with many neighbours is fixed in one round.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from vault_lint.model.diagnostic import Diagnostic, Route
from vault_lint.model.plan import Fix, Steps
from vault_lint.model.text import regex
from vault_lint.profiles.mif.edges import RELATES_TO, Edge, parsed_memory, type_key
from vault_lint.profiles.mif.fixes import mirror_line, with_mirror_lines
from vault_lint.profiles.mif.graph import lacking_inverse, reached, type_for
from vault_lint.profiles.mif.layout import (
    URN,
    UUID,
    checked_memories,
    flavour,
    id_of,
    is_path,
    namespace_of,
    project_of,
    slug_of,
    title_of,
)
from vault_lint.profiles.mif.names import is_id, named
from vault_lint.profiles.okf import bundle_profile
from vault_lint.profiles.okf.layout import as_destination
from vault_lint.rules.property_values import rewriting
from vault_lint.rules.rule import Context, rule
from vault_lint.syntax.yaml.splice import append_item
from vault_lint.vault.recording import memoized
from vault_lint.vault.vault import Vault

_SAME_PROJECT, _SAME_KIND, _SAME_NAMESPACE, _SHARED_WORD = 20, 15, 10, 10
_ENOUGH, _ENOUGH_IN_A_TINY_PROJECT = 30, 25
_WORD = regex(r"[^\W_]{3,}")
_FILLERS = frozenset(("and", "are", "for", "from", "into", "not", "that", "the", "this", "with"))
_RELATIONSHIPS: Steps = ("relationships",)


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

    def best(self, path: str) -> str | None:
        """The most similar other memory; None if none scores enough, or if the best two score the same."""
        if path not in self._places:
            return None
        own = self._places[path]
        # Memories of one place that share no word all score alike, so three show whether there is a tie.
        shared = Counter({other: 0 for paths in self._by_place.values() for other in paths[:3]})
        for word in self._words[path]:
            shared.update(self._by_word[word])
        del shared[path]
        nearness = {place: own.score(place) for place in self._by_place}
        scores = Counter(
            {other: nearness[self._places[other]] + _SHARED_WORD * count for other, count in shared.items()}
        )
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
    lines = []
    present = {(type_key(line.type), line.target) for line in parsed_memory(vault, path).lines}
    for new in edges:
        reference = _reference(vault, path, new)
        item: dict[str, Any] = {"type": new.type, "target": reference}
        if new.model and not is_concept and isinstance(new.model.type_at, Route):
            is_object = new.model.target_steps[-1] == "@id"
            item = {
                str(new.model.type_at.steps[-1]): new.type,
                "target": {"@id": reference} if is_object else reference,
            }
        text = append_item(text, _RELATIONSHIPS, item)
        if is_concept and (type_key(new.type), reference) not in present:
            lines.append(mirror_line(vault, new.type, reference, new.to))
    return with_mirror_lines(text, lines) if lines else text


def _wants_fix(vault: Vault, path: str, rule: str) -> bool:
    comments = vault.note(path).suppressions
    return not any(comment.whole_file and rule in comment.rules.split(",") for comment in comments)


@memoized
def _inverses(vault: Vault) -> dict[str, list[_NewEdge]]:
    """The inverse edges that each memory lacks."""
    lacking: dict[str, dict[tuple[str, str], _NewEdge]] = {}
    for path in checked_memories(vault):
        if _wants_fix(vault, path, "missing-backreference"):
            for edge, target, inverse in lacking_inverse(vault, path):
                lacking.setdefault(target, {}).setdefault(
                    (type_key(inverse), path), _NewEdge(inverse, path, edge)
                )
    return {target: list(edges.values()) for target, edges in lacking.items()}


def _add_inverses(vault: Vault, diagnostic: Diagnostic) -> Fix | None:
    return _with_inverses(vault, diagnostic.about) if diagnostic.about else None


@memoized
def _with_inverses(vault: Vault, target: str) -> Fix | None:
    edges = _inverses(vault).get(target)
    if not edges:
        return None
    title = f"add {len(edges)} inverse edges" if edges[1:] else f'add "{edges[0].type}" back to {edges[0].to}'
    fix = rewriting(vault, title, {target: _with_edges(vault, target, edges)}, _RELATIONSHIPS)
    return fix._replace(names=tuple(edge.to for edge in edges))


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

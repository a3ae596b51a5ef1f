"""What no fix may do, whichever rule proposes it, and how a fix declares what it changes."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from vault_lint.links.resolving import is_plain_markdown
from vault_lint.model.counting import grouped
from vault_lint.model.diagnostic import Diagnostic, Safety
from vault_lint.model.note import Link, is_attachment, is_text, kind_of
from vault_lint.model.paths import is_within, join, name_of
from vault_lint.model.plan import Edit, Fix, Steps, apply_edits
from vault_lint.model.text import regex
from vault_lint.readers.obsidian import in_obsidian
from vault_lint.readers.routes import ground_of
from vault_lint.syntax.targets import is_placeholder
from vault_lint.vault.privacy import would_expose
from vault_lint.vault.recording import memoized
from vault_lint.vault.vault import Vault

if TYPE_CHECKING:
    from vault_lint.syntax.yaml.tree import Node

_TEMPLATE_CODE = regex(r"\{\{.{1,500}?\}\}|\{%.{1,500}?%\}|<%.{1,500}?%>")
_CODE_REACH = 504  # the longest match, in characters
_LARGE_FIX = 20  # edits and names. Such a fix is mostly shared by as many findings


def is_allowed(vault: Vault, diagnostic: Diagnostic, fix: Fix) -> bool:
    """Whether the fix keeps private files out of public ones, and leaves template code as it is."""
    if len(fix.edits) + len(fix.names) > _LARGE_FIX:
        is_harmless, edited = _judged_once(vault, _SameFix(fix))
    else:
        is_harmless, edited = _judged(vault, fix, diagnostic)
    concerned = diagnostic.path, diagnostic.about
    return is_harmless and not any(would_expose(vault, concerned, path) for path in edited)


def _judged(vault: Vault, fix: Fix, diagnostic: Diagnostic | None) -> tuple[bool, list[str]]:
    """Whether the fix's own names and edits are allowed, and the files that it edits."""
    by_path = grouped((edit.path, edit) for edit in fix.edits)
    for path, edits in by_path.items():
        outside_tags = [edit for edit in edits if not (diagnostic and _is_in_tag(diagnostic, edit))]
        if would_expose(vault, fix.names, path) or _changes_template_code(vault.text(path), outside_tags):
            return False, []
    return True, list(by_path)


class _SameFix:
    """A key for one fix. Hashing the fix itself would cost its size for each finding that shares it."""

    def __init__(self, fix: Fix) -> None:
        self.fix = fix

    def __hash__(self) -> int:
        return id(self.fix)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _SameFix) and other.fix is self.fix


@memoized
def _judged_once(vault: Vault, key: _SameFix) -> tuple[bool, list[str]]:
    return _judged(vault, key.fix, None)


def _is_in_tag(diagnostic: Diagnostic, edit: Edit) -> bool:
    """Whether the edit changes only the target of a link in a tag that a reader knows, such as `ref`."""
    link = diagnostic.link
    if link is None or not link.form.tag or is_placeholder(link.target) or edit.path != diagnostic.path:
        return False
    return link.target_start <= edit.start <= edit.end <= link.target_end


def _changes_template_code(text: str, edits: list[Edit]) -> bool:
    if not edits:
        return False
    start = max(min(edit.start for edit in edits) - _CODE_REACH, 0)
    before = text[start : max(edit.end for edit in edits) + _CODE_REACH]
    if not (code := set(_TEMPLATE_CODE.findall(before))):
        return False
    shifted = (edit._replace(start=edit.start - start, end=edit.end - start) for edit in edits)
    return not code <= set(_TEMPLATE_CODE.findall(apply_edits(before, shifted)))


def link_fix(
    vault: Vault,
    diagnostic: Diagnostic,
    title: str,
    edits: Iterable[Edit],
    safety: Safety = "safe",
    *,
    to: str | None,
) -> Fix:
    """A fix that is allowed to change the diagnostic's link, and any property that contains it.

    `to` is the file that the link then reaches, or None if the fix takes nothing from another file.
    """
    edits = tuple(edits)
    if diagnostic.link and to and _may_break_a_site(vault, diagnostic.path, diagnostic.link, edits, to):
        safety = "unsafe"
    retargets = ((diagnostic.path, diagnostic.link.start),) if diagnostic.link else ()
    return Fix("", title, edits, safety, tuple(routes_of(vault, edits)), retargets, names=(to,) if to else ())


def _may_break_a_site(vault: Vault, source: str, link: Link, edits: Sequence[Edit], to: str) -> bool:
    """Whether the link may work as it is, or the new one fail, on a site whose ways we do not know."""
    start, end = link.target_start, link.target_end
    written = vault.text(source)[start:end]
    inside = [edit for edit in edits if edit.path == source and start <= edit.start <= edit.end <= end]
    new = apply_edits(
        written, (edit._replace(start=edit.start - start, end=edit.end - start) for edit in inside)
    )
    (old_path, _, old_anchor), (new_path, _, new_anchor) = written.partition("#"), new.partition("#")
    inexact = [reader for reader in vault.readers.covering(source) if not reader.is_exact]
    if link.url and _is_route(old_path) and is_text(new_path):
        is_name = in_obsidian(vault, source, link.path).path == to  # Obsidian needs no ending
        if inexact or not is_name or (is_plain_markdown(vault) and not vault.readers.general):
            return True
    if ground := ground_of(vault, source):
        is_elsewhere = not is_within(join(vault.prefix, to), ground.folder)
    else:
        is_elsewhere = any(not reader.covers(to) for reader in inexact) and not is_attachment(to)
    is_anchor_fix = old_anchor != new_anchor or (
        bool(old_anchor) and vault.follow(source, link).trouble == "heading"
    )
    return is_elsewhere or (is_anchor_fix and bool(ground or inexact))


def _is_route(path: str) -> bool:
    return bool(path) and (path.lower().endswith(".html") or "." not in name_of(path).strip("."))


# Which frontmatter values an edit changes.


class _Values(NamedTuple):
    nodes: list[tuple[Steps, "Node"]]  # in the order of the text, each before those inside it
    starts: list[int]
    by_steps: dict[Steps, "Node"]
    aliases: dict[int, list[Steps]]  # by the identity of the value that they repeat


def _with_steps(node: "Node", steps: Steps) -> Iterator[tuple[Steps, "Node"]]:
    yield steps, node
    for step, child in node.children.items():
        yield from _with_steps(child, (*steps, step))


@memoized
def _values(vault: Vault, path: str) -> _Values:
    root = vault.frontmatter(path)
    nodes = sorted(_with_steps(root, ()), key=lambda pair: pair[1].start) if root else []
    aliases = grouped((id(node.value), steps) for steps, node in nodes if node.style == "alias")
    return _Values(nodes, [node.start for _, node in nodes], dict(nodes), aliases)


def routes_of(vault: Vault, edits: Iterable[Edit]) -> list[tuple[str, Steps]]:
    """The frontmatter values that the edits fall in, and any YAML aliases of them."""
    routes = []
    for edit in edits:
        if kind_of(edit.path) != "note" or edit.start >= vault.note(edit.path).body_start:
            continue
        nodes, starts, by_steps, aliases = _values(vault, edit.path)
        if not (last := bisect_right(starts, edit.start)):
            continue
        steps = nodes[last - 1][0]
        above = [steps[:depth] for depth in range(len(steps) + 1)]
        around = [
            route
            for route in above
            if by_steps[route].start <= edit.start and edit.end <= by_steps[route].end
        ]
        repeats = [alias for route in around for alias in aliases.get(id(by_steps[route].value), ())]
        routes += [(edit.path, route) for route in (*around[1:][-1:], *repeats)]
    return routes

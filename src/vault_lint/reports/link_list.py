"""Every link of a vault, with where it leads."""

from collections.abc import Iterator
from typing import NamedTuple

from vault_lint.model.note import Place, Style
from vault_lint.model.paths import is_within, nfc
from vault_lint.model.text import counted
from vault_lint.reports.terminal import printable_lines, to_json
from vault_lint.workspace.results import path_shower, too_private
from vault_lint.workspace.workspace import Workspace

# The styles that only a generator or another app reads. They are listed with the references.
_OTHER_STYLES = ("path", "include", "tag", "mention", "block")


class ListedLink(NamedTuple):
    path: str  # relative to the current folder, as `resolved` is
    line: int
    column: int
    target: str
    embed: bool
    style: Style
    place: Place
    resolved: str | None


def list_links(
    workspace: Workspace, to: str | None = None, *, references: bool = False
) -> Iterator[ListedLink]:
    """Yield the links, those of excluded files too. `to` keeps only the links to one file or folder."""
    vault, show = workspace.vault, path_shower(workspace)
    hidden = too_private(workspace)
    paths = list(filter(workspace.in_scope, vault.referrers if references else vault.documents))
    if left_out := hidden.intersection(paths):
        notes = counted(len(left_out), "note")
        workspace.options.notify(f"left out the links of {notes} more private than the output file")
        paths = [path for path in paths if path not in left_out]
    vault.load(paths)
    for path in paths:
        outcomes = vault.all_outcomes(path) if references else vault.outcomes(path)
        for link, end in sorted(outcomes, key=lambda pair: pair[0].start):
            form = link.form
            if form.style in _OTHER_STYLES and not references:
                continue
            if to is None or (end.path and is_within(nfc(end.path), nfc(to))):
                line, column = vault.lines(path).position(link.start)
                # The link already gives a private file's name, but not its folder.
                resolved = end.path and show(vault.snapshot.without_outside_names(end.path, link.path))
                resolved = link.path if end.path in hidden else resolved
                yield ListedLink(
                    show(path), line, column, link.target, form.embed, form.style, form.place, resolved
                )


def render_links(links: list[ListedLink]) -> str:
    rows = (
        f"{link.path}:{link.line}:{link.column}: {link.target} -> {link.resolved or '(unresolved)'}"
        for link in links
    )
    return printable_lines(rows)


def render_links_json(links: list[ListedLink]) -> str:
    keys = ["in" if field == "place" else field for field in ListedLink._fields]
    return to_json({"version": 1, "links": [dict(zip(keys, link, strict=True)) for link in links]})

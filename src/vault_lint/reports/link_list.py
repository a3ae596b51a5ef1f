"""Every link of a vault, with where it leads."""

from collections.abc import Iterator
from typing import NamedTuple

from vault_lint.model.note import Place, Style
from vault_lint.model.paths import is_within, nfc
from vault_lint.workspace.results import path_shower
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
    """The links, those of excluded files too. `to` keeps only the links to one file or folder."""
    vault, show = workspace.vault, path_shower(workspace)
    paths = list(filter(workspace.in_scope, vault.referrers if references else vault.documents))
    vault.load(paths)
    for path in paths:
        outcomes = vault.all_outcomes(path) if references else vault.outcomes(path)
        if not references:
            outcomes = [(link, end) for link, end in outcomes if link.form.style not in _OTHER_STYLES]
        if to is not None:
            outcomes = [
                (link, end) for link, end in outcomes if end.path and is_within(nfc(end.path), nfc(to))
            ]
        if not outcomes:
            continue
        lines = vault.lines(path)
        for link, outcome in sorted(outcomes, key=lambda pair: pair[0].start):
            form, resolved = (
                link.form,
                outcome.path and show(vault.snapshot.without_outside_names(outcome.path, link.path)),
            )
            yield ListedLink(
                show(path),
                *lines.position(link.start),
                link.target,
                form.embed,
                form.style,
                form.place,
                resolved,
            )

"""Apply moves and edits to a stage, rewrite the links that they affect, and verify the result."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from pathlib import Path

from vault_lint.engine.checker import Checker
from vault_lint.engine.workspace import Workspace
from vault_lint.links.properties import routes_of
from vault_lint.model.plan import Edit, Move, Steps, moved_path
from vault_lint.write import relink, verify
from vault_lint.write.bounds import refused_moves
from vault_lint.write.definitions import label_edits
from vault_lint.write.stage import Stage, by_path, from_top, moves_within
from vault_lint.write.verify import Intent, Objection, Objections


def relocate(
    start: Stage,
    workspace: Workspace,
    moves: Sequence[Move],
    own_edits: Sequence[Edit],
    own_intent: Intent,
) -> tuple[Stage, int, Objections]:
    """Return the stage with the changes and their link edits, how many those are, and any objections."""
    if objections := [(workspace, one) for one in refused_moves(start, workspace, moves)]:
        return start, 0, objections
    from_the_top = [Move(from_top(workspace, old), from_top(workspace, new)) for old, new in moves]
    steps = {root: dict(moves_within(one, from_the_top)) for root, one in start.workspaces.items()}
    stage = start.moved(from_the_top).edited({workspace.root: own_edits})
    routes: dict[Path, list[tuple[str, Steps]]] = {root: [] for root in steps}
    routes[workspace.root] += own_intent.routes
    rewritten = 0
    # Links are spelled for the readers' settings as they will be.
    configured = stage.edited(
        {
            root: relink.config_edits(one.vault, stage.workspaces[root].vault, steps[root])
            for root, one in start.workspaces.items()
            if moves
        }
    )
    # Paths come first: a heading that holds a link changes with it, and its own links must follow.
    for find in (relink.path_edits, relink.fragment_edits) if moves else (relink.fragment_edits,):
        edits = {}
        for root, before in start.workspaces.items():
            after = stage.workspaces[root].checker
            found = list(find(before.checker, configured.workspaces[root].checker, steps[root]))
            objections += [(before, one) for one in found if isinstance(one, Objection)]
            edits[root] = [one for one in found if isinstance(one, Edit)]
            routes[root] += routes_of(after.vault, edits[root])
            rewritten += len(edits[root])
            edits[root] += [*label_edits(after.vault, edits[root])]
        if objections:
            return start, 0, objections
        stage = configured = stage.edited(edits)
    for root, before in start.workspaces.items():
        old, new = before.checker, stage.workspaces[root].checker
        back = {there: here for here, there in steps[root].items()}
        retargets = (
            {*own_intent.retargets, *_links_within(old, own_edits)} if root == workspace.root else set()
        )
        intent = Intent(steps[root], [(moved_path(path, back), at) for path, at in routes[root]], retargets)
        problems = [*verify.unintended_changes(old, new, intent)] or verify.newly_broken_links(
            old, new, steps[root]
        )
        objections += [(before, one) for one in problems]
    baselines = {root: [*relink.baseline_edits(one, steps[root])] for root, one in stage.workspaces.items()}
    return stage.edited(baselines), rewritten, objections


def _links_within(checker: Checker, edits: Sequence[Edit]) -> Iterator[tuple[str, int]]:
    for path, in_file in by_path(edits).items():
        starts = sorted(link.start for link in checker.vault.links(path))
        for edit in in_file:
            inside = starts[bisect_left(starts, edit.start) : bisect_left(starts, edit.end)]
            yield from ((path, start) for start in inside)

"""Carry out a plan on a sandbox, as a command would."""

import contextlib

from vault_lint.cli.writing import WriteFlags, apply_draft, start_draft
from vault_lint.model.plan import Edit, Fix
from vault_lint.workspace.opening import open_workspaces
from vault_lint.workspace.workspace import Options
from vault_lint.write.planning import add_plan


def drafted(box, *plans):
    with contextlib.chdir(box.root):
        (workspace,) = open_workspaces(Options(vault=box.root, cache=False))
        draft = start_draft([workspace], WriteFlags())
        for plan in plans:
            assert add_plan(draft, workspace, plan) == []
    assert not draft.dropped
    return draft


def deliver(box, *plans, **how):
    """Returns the report of the plans."""
    draft = drafted(box, *plans)
    with contextlib.chdir(box.root):
        plan = apply_draft(draft, "test", WriteFlags(**how))
    assert not plan.is_rejected
    return plan


def relinking(box, path, old, new):
    """A fix that replaces one link by other text."""
    start = box.read(path).index(old)
    return Fix("test", "relink", (Edit(path, start, start + len(old), new),), retargets=((path, start),))

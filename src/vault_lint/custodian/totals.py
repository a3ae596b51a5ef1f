"""The totals that mnemonic's custodian reports as info, in its words, since scripts search for them."""

from collections.abc import Sequence

from vault_lint.custodian.ledger import Ledger
from vault_lint.engine.workspace import Workspace
from vault_lint.profiles.mif.layout import checked_memories
from vault_lint.profiles.okf.dialect import dialect_of


def scanned(workspaces: Sequence[Workspace]) -> str:
    """The "Scanning N memories" total. Call it before anything is written."""
    count = 0
    for workspace in workspaces:
        vault = workspace.vault
        is_okf = workspace.profile.name == "okf"
        paths = filter(dialect_of(vault).is_concept, vault.notes) if is_okf else checked_memories(vault)
        count += sum(map(workspace.in_scope, paths))
    return f"Scanning {count} memories across {sum(len(one.scope) for one in workspaces)} roots"


def total(operation: str, ledger: Ledger, scan: str, moved: int) -> list[tuple[str, str]]:
    """The category and the text of the operation's total, if it has one."""
    errors = sum(item.severity == "error" for item in ledger.items)
    missing = sum(item.rule == "missing-backreference" for item in ledger.items)
    totals = {
        "audit": ("audit", scan),
        "validate-memories": ("frontmatter", f"Found {errors} frontmatter errors"),
        "validate-relationships": ("relationships", f"Found {errors} relationship errors"),
        "ensure-bidirectional": ("bidirectional", f"Found {missing} missing back-references"),
        "decay": ("decay", f"Updated {ledger.fixed} memories"),
        "summarize": ("summarize", f"Found {len(ledger.candidates or ())} compression candidates"),
        "relocate": ("relocate", f"Total relocated: {moved}"),
    }
    return [totals[operation]] if operation in totals else []

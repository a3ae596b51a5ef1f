"""Which fix answers which rule."""

from collections.abc import Callable
from functools import cache, partial

from vault_lint.model.finding import Fault
from vault_lint.model.plan import Fix
from vault_lint.profiles.mif import edge_fixes, field_fixes
from vault_lint.profiles.profile import Fixer
from vault_lint.syntax.yaml_splice import SpliceError
from vault_lint.vault.vault import Vault

Propose = Callable[[Vault, Fault], Fix | None]


def _fixer(propose: Propose, *, on_request: bool = False) -> Fixer:
    def if_spliceable(vault: Vault, fault: Fault) -> Fix | None:
        try:
            return propose(vault, fault)
        except SpliceError:
            return None

    return Fixer(if_spliceable, on_request)


def _per_memory(mend: Callable[[Vault, str], Fix | None], choose: Callable[[Fault], str | None]) -> Propose:
    """For faults that share one fix: that of the memory which `choose` names."""

    def remembered(vault: Vault) -> Callable[[str], Fix | None]:
        return cache(partial(mend, vault))

    return lambda vault, fault: vault.derived(remembered)(path) if (path := choose(fault)) else None


FIXERS = {
    "schema-violation": _fixer(field_fixes.mend_field),
    "outdated-strength": _fixer(field_fixes.update_strength),
    "unmirrored-relationship": _fixer(_per_memory(edge_fixes.add_mirrors, edge_fixes.lacks_line)),
    "missing-backreference": _fixer(
        _per_memory(edge_fixes.add_inverses, lambda fault: fault.about), on_request=True
    ),
    **{
        rule: _fixer(partial(edge_fixes.adopt_orphan, rule=rule)) for rule in ("orphan-note", "orphan-memory")
    },
}

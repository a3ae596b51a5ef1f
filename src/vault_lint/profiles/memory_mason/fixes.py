"""Repairs for Memory Mason's rules."""

from vault_lint.model.finding import Fault
from vault_lint.model.plan import Edit, Fix
from vault_lint.profiles.memory_mason.dialect import dialect_of
from vault_lint.profiles.memory_mason.layout import page_of
from vault_lint.profiles.profile import Fixer
from vault_lint.vault.vault import Vault


def _full_path(rule: str) -> Fixer:
    def propose(vault: Vault, fault: Fault) -> Fix | None:
        base, link = dialect_of(vault).holder(fault.path), fault.link
        if base is None or link is None:
            return None
        page = page_of(link)
        pages = base.pages_named(page)
        if len(pages) != 1 or not vault.text(fault.path).startswith(page, link.target_start):
            return None
        target = base.full_target(pages[0])
        edit = Edit(fault.path, link.target_start, link.target_start + len(page), target)
        if fault.about == pages[0]:
            return Fix(rule, f'link to "{target}"', (edit,))
        # Obsidian takes it to a namesake outside this knowledge base, so the fix changes where it leads.
        return Fix(rule, f'link to "{target}"', (edit,), "unsafe", retargets=((fault.path, link.start),))

    return Fixer(propose)


FIXERS = {rule: _full_path(rule) for rule in ("short-form-link", "missing-subfolder-prefix")}

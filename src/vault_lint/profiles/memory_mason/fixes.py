"""Repairs for Memory Mason's rules."""

import json

from vault_lint.model.finding import Fault
from vault_lint.model.plan import Edit, Fix
from vault_lint.model.text import Span
from vault_lint.profiles.memory_mason.dialect import dialect_of
from vault_lint.profiles.memory_mason.layout import KnowledgeBase, page_of
from vault_lint.profiles.profile import Fixer
from vault_lint.vault.past import Past
from vault_lint.vault.vault import Vault


def _renamed(base: KnowledgeBase, source: str, link_path: str) -> str | None:
    """The page of this knowledge base that git shows a missing one to have become."""
    path = base.vault.derived(Past).file(source, link_path)
    return path if path and dialect_of(base.vault).holder(path) is base else None


def _full_path(vault: Vault, fault: Fault) -> Fix | None:
    base, link = dialect_of(vault).holder(fault.path), fault.link
    if base is None or link is None:
        return None
    page = page_of(link)
    pages = base.pages_named(page)
    meant = pages[0] if len(pages) == 1 else None if fault.about else _renamed(base, fault.path, page)
    if meant is None or not vault.text(fault.path).startswith(page, link.target_start):
        return None
    target = base.full_target(meant)
    edit = Edit(fault.path, link.target_start, link.target_start + len(page), target)
    # Obsidian may take the link to a namesake outside this knowledge base.
    is_safe = fault.about in (meant, None)
    retargets = () if fault.about == meant else ((fault.path, link.start),)
    return Fix("", f'link to "{target}"', (edit,), "safe" if is_safe else "unsafe", retargets=retargets)


def _renamed_in_manifest(vault: Vault, fault: Fault) -> Fix | None:
    base, text = dialect_of(vault).holder(fault.path), vault.text(fault.path)
    if base is None or not isinstance(fault.at, Span) or not text.startswith('"', fault.at.start):
        return None
    page = json.loads(text[fault.at.start : fault.at.end])
    meant = _renamed(base, fault.path, "/" + base.path(page)) if fault.subject.endswith(" " + page) else None
    if meant is None:
        return None
    new = json.dumps(base.inner(meant), ensure_ascii=False)
    return Fix("", f'list "{page}" as {new}, its new name', (Edit(fault.path, *fault.at, new),))


FIXERS = {
    "short-form-link": Fixer(_full_path),
    "missing-subfolder-prefix": Fixer(_full_path),
    "manifest-page-missing": Fixer(_renamed_in_manifest),
}

"""Which fix answers a finding. `check` asks too, to mark what is fixable."""

from collections.abc import Mapping
from functools import cache

from vault_lint.engine.run import Hit
from vault_lint.engine.workspace import Workspace
from vault_lint.fixes import filenames, links, malformed, portable
from vault_lint.model.finding import Safety
from vault_lint.model.plan import Fix
from vault_lint.profiles.profile import Fixer
from vault_lint.vault.vault import Vault

_CORE: Mapping[str, Fixer] = {
    "broken-link": Fixer(links.missing_file),
    "missing-attachment": Fixer(links.missing_file),
    "broken-relationship": Fixer(links.missing_file),
    "broken-heading": Fixer(links.missing_heading),
    "ambiguous-link": Fixer(links.ambiguous, forecast=links.can_disambiguate),
    "malformed-link": Fixer(malformed.malformed_link),
    "malformed-callout": Fixer(malformed.malformed_callout),
    "unportable-link": Fixer(portable.unportable_link),
    "bad-filename": Fixer(filenames.bad_filename),
}


def _changes_anything(vault: Vault, fix: Fix) -> bool:
    return bool(fix.moves) or any(vault.text(path)[start:end] != text for path, start, end, text in fix.edits)


class Catalogue:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._sets = workspace.profile.fixers(), _CORE
        self._fixers = cache(self._offered)

    def _offered(self, rule: str) -> list[Fixer]:
        workspace = self._workspace
        if workspace.other_app and rule != "malformed-callout":
            return []  # its links mean something else
        offered = (fixers[rule] for fixers in self._sets if rule in fixers)
        return [fixer for fixer in offered if not fixer.on_request or rule in workspace.options.select]

    def fix_for(self, hit: Hit) -> Fix | None:
        vault = self._workspace.vault
        for fixer in self._fixers(hit.rule.name):
            if (fix := fixer.propose(vault, hit.fault)) and _changes_anything(vault, fix):
                return fix._replace(rule=fix.rule or hit.rule.name)
        return None

    def safety_of(self, hit: Hit) -> Safety | None:
        match self._fixers(hit.rule.name):
            case [only] if only.forecast:
                return only.forecast(self._workspace.vault, hit.fault)
        fix = self.fix_for(hit)
        return fix.safety if fix else None

"""Which fix answers a finding. `check` asks too, to mark what is fixable."""

from collections.abc import Mapping

from vault_lint.engine.run import Hit
from vault_lint.engine.workspace import Workspace
from vault_lint.fixes import filenames, links, malformed, portable
from vault_lint.model.finding import Safety
from vault_lint.model.plan import Fix
from vault_lint.profiles.profile import Fixer

_CORE: Mapping[str, Fixer] = {
    "broken-link": Fixer(links.missing_file),
    "missing-attachment": Fixer(links.missing_file),
    "broken-relationship": Fixer(links.missing_file),
    "broken-heading": Fixer(links.missing_heading),
    "ambiguous-link": Fixer(links.ambiguous),
    "malformed-link": Fixer(malformed.malformed_link),
    "malformed-callout": Fixer(malformed.malformed_callout),
    "unportable-link": Fixer(portable.unportable_link),
    "bad-filename": Fixer(filenames.bad_filename),
}


class Catalogue:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._sets = workspace.profile.fixers(), _CORE

    def fix_for(self, hit: Hit) -> Fix | None:
        workspace, rule = self._workspace, hit.rule.name
        if workspace.other_app and rule != "malformed-callout":
            return None  # its links mean something else
        for fixer in (fixers[rule] for fixers in self._sets if rule in fixers):
            is_wanted = not fixer.on_request or rule in workspace.options.select
            if is_wanted and (fix := fixer.propose(workspace.vault, hit.fault)):
                return fix._replace(rule=fix.rule or rule)
        return None

    def safety_of(self, hit: Hit) -> Safety | None:
        fix = self.fix_for(hit)
        return fix.safety if fix else None

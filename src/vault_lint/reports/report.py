"""What a check has to report, in the form that every format renders."""

from collections.abc import Mapping
from typing import NamedTuple

from vault_lint.engine.results import Located
from vault_lint.model.diagnostic import SEVERITIES, Severity


class Report(NamedTuple):
    findings: list[Located]  # those to show
    counts: Mapping[Severity, int]  # of all findings, shown or not
    files: int
    vaults: list[tuple[str, str, list[str]]]  # each root, with its profile and its readers
    mode: str = ""  # what was compared, such as "the staged changes"
    older: int = 0
    baselined: int = 0
    next_steps: tuple[str, ...] = ()
    command: str = "vault-lint check"  # lists all the findings, with the flags of this run
    which_files: str = ""  # follows their count, such as "that the move affects"
    after: str = ""  # such as "the fixes", if the files were checked with changes that are not written

    def errors_first(self) -> list[Located]:
        """The findings, for a reader that keeps only the first few."""
        return sorted(self.findings, key=lambda located: SEVERITIES.index(located.finding.severity))

"""What a check has to report, as every format gets it and as JSON, and what to do next."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from vault_lint.gate.modes import Mode
from vault_lint.model import shell
from vault_lint.model.diagnostic import SEVERITIES, Finding, Severity
from vault_lint.model.text import counted
from vault_lint.reports.terminal import to_json
from vault_lint.workspace.hints import as_run
from vault_lint.workspace.results import Located, Result

_MANY_ERRORS = 20


class Report(NamedTuple):
    findings: list[Located]  # those to show
    counts: Mapping[Severity, int]  # of all findings, shown or not
    files: int
    vaults: list[tuple[str, str, list[str]]]  # each root, with any profile to show, and its readers
    mode: str = ""  # what was compared, such as "the staged changes"
    older: int = 0
    baselined: int = 0
    next_steps: tuple[str, ...] = ()
    command: str = "vault-lint check"  # lists all the findings, with the flags of this run
    which_files: str = ""  # follows their count, such as "that the move affects"
    after: str = ""  # such as "the fixes", if the files were checked with changes that are not written

    def errors_first(self) -> list[Located]:
        """Return the findings by severity, for a reader that keeps only the first few."""
        return sorted(self.findings, key=lambda located: SEVERITIES.index(located.finding.severity))

    def by_rule(self) -> list[tuple[str, Severity, int]]:
        """Return each rule and severity with its number of findings, the most severe and frequent first."""
        counts = Counter((located.finding.severity, located.finding.rule) for located in self.findings)
        ordered = sorted(counts, key=lambda key: (SEVERITIES.index(key[0]), -counts[key], key[1]))
        return [(rule, severity, counts[severity, rule]) for severity, rule in ordered]


def finding_json(finding: Finding) -> dict[str, Any]:
    return {name: getattr(finding, name) for name in Finding.__slots__}


def render_json(report: Report) -> str:
    summary = {
        "files": report.files,
        "errors": report.counts.get("error", 0),
        "warnings": report.counts.get("warning", 0),
    }
    findings = [finding_json(located.finding) for located in report.findings]
    return to_json({"version": 1, "summary": summary, "findings": findings})


def next_steps(
    results: Sequence[Result],
    shown: Sequence[Located],
    mode: Mode,
    *,
    failed: bool,
    in_hook: bool,
    strict: bool = False,
    is_brief: bool = False,
) -> tuple[str, ...]:
    def hint(command: str) -> str:
        return as_run(f"vault-lint {command}", *(result.workspace for result in results))

    def recheck(flag: str) -> str:
        """Return a check that fails on the same findings as this one."""
        options = results[0].workspace.options
        rules = {"--select": options.select, "--ignore": options.ignore}
        chosen = "".join(f" {name} {','.join(names)}" for name, names in rules.items() if names)
        return hint(f"check {flag}{' --strict' if strict else ''}{chosen}")

    # Plain `fix` would rewrite the whole vault, older findings included.
    since = f" --since {shell.quote(mode.base)}"
    fix = "fix" + {"staged": " --staged", "since": since, "range": since}.get(mode.kind, "")
    steps = []
    if strict and any(located.finding.severity == "warning" for located in shown):
        steps.append("Warnings fail this check, because it runs with --strict.")
    safe, unsafe = (sum(located.finding.fix == safety for located in shown) for safety in ("safe", "unsafe"))
    if safe:
        more = f" ({unsafe:,} more with --unsafe-fixes)" if unsafe else ""
        steps.append(f"Run `{hint(fix)}` to repair {counted(safe, 'finding')}{more}.")
    elif unsafe:
        steps.append(
            f"Run `{hint(fix + ' --unsafe-fixes --dry-run')}` to see {counted(unsafe, 'likely repair')}."
        )
    errors = sum(located.finding.severity == "error" for located in shown)
    if is_brief:
        if errors:
            steps.append(f"Run `{hint('fix --interactive')}` to choose a fix for each cause.")
        if not all(result.workspace.has_config for result in results):
            steps.insert(0, f"Run `{hint('init')}` to fit a config to this vault and check each commit.")
        elif errors:
            steps.append(f"Run `{hint('check --write-baseline')}` to fail only on new findings.")
        return (*steps, f"Run `{recheck('--format text')}` to see every finding.")
    if not failed:
        return tuple(steps)
    if errors >= _MANY_ERRORS and not in_hook and mode.kind == "whole":
        steps.append(f"Run `{hint('fix --interactive')}` to choose a fix for each group of similar errors.")
    if not strict and (in_hook or errors >= _MANY_ERRORS) and any(located.is_unwritten for located in shown):
        steps.append(
            'If you link to notes before writing them, set unwritten-links = "warning" in .vault-lint.toml.'
        )
    if mode.kind in ("whole", "commit") and (in_hook or errors >= _MANY_ERRORS):
        steps.append(
            f"To fail only on new findings, run `{hint('check --write-baseline')}` and commit the baseline."
        )
    elif mode.kind == "staged" and in_hook:
        repo = results[0].workspace.vault.snapshot.repo
        if repo and not repo.commit_id("HEAD"):
            steps.append(
                "In a first commit, every problem counts as new. "
                f"To accept them for now, run `{hint('check --write-baseline')}` and stage the baseline."
            )
        steps.append(
            f"Stage your corrections, then run `{recheck('--staged')}` to see if the commit will pass."
        )
    elif mode.kind == "range":
        steps.append("To check your corrections before committing them: " + recheck(since.strip()))
    return tuple(steps)

"""Results that go to a file: `--output`, the report note and the baseline. None replaces a user's note."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

from vault_lint.cli.console import is_own_stream
from vault_lint.files.repo import find_repo
from vault_lint.files.snapshot import read_file
from vault_lint.files.state import encrypted_files, refuse_if_interrupted
from vault_lint.gate.baseline import BASELINE_NAME, check_whole, format_baseline, new_baseline
from vault_lint.model.diagnostic import subtract, tally
from vault_lint.model.errors import VaultLintError
from vault_lint.model.paths import home_folder, is_marked, join
from vault_lint.model.text import counted, decode, without_bom
from vault_lint.reports.markdown import MAX_ENTRIES, OPENING, render_note
from vault_lint.reports.report import Report
from vault_lint.workspace.discovery import existing_folder, top_outside_git, usable_repository
from vault_lint.workspace.hints import as_run
from vault_lint.workspace.opening import follow_profile, starting_points
from vault_lint.workspace.results import Result, locate_public, severity_counts
from vault_lint.workspace.workspace import Options, shown_path
from vault_lint.write.disk import create_file, first_symlink, write_file

_FRONTMATTER = r"(?:---\n(?:.*\n)*?---\n)?\s*+"  # plugins add it to every note
_CHECKED = r"Checked .*: [\d,]+ errors?, [\d,]+ warnings?"
_WRITTEN = r"(?:Changed|Moved|Created|Deleted) [\d,]+ files?\b.* reverts this\.$|Nothing to change\.$"
_FINDING = r"(?:error|warning|info)\[[a-z-]+\] "
_TITLE = r"(?:## {0}\n|{0} ─+\n)\s*+"
# How each report starts, in every release: a scheduled job finds the last release's report in its place.
_REPORTS = (
    # check, and the commands that write
    rf"(?:## vault-lint\n\n)?{_CHECKED}",
    rf"(?=.+:\d+:\d+: {_FINDING}|{_FINDING}| *\d+  (?:error|warning|info) |::\w+ title=vault-lint )"
    rf"(?:.*\n)+?{_CHECKED}",
    rf"(?=.+:\d+: (?:fixed\[|dropped\[|edited: )|Moved |Created |Deleted )(?:.*\n)+?(?:{_WRITTEN})",
    rf"Nothing to change\.\n(?:\Z|(?:.*\n)*?{_CHECKED})",
    re.escape(OPENING),
    r'diff --git "?a/(?!(?:.*\n)+?index \w+\.\.(?!0{40}))',  # git's own diffs name the new blob
    # JSON, GitLab's format and SARIF
    r'\{\s*"version": 1,\s*"(?:summary|links|rules|profile|operation|dry_run)": ',
    r'\[\s*(?:\]\s*\Z|\{\s*"description": ".*?",\s*"check_name": "[a-z-]+",\s*"fingerprint": )',
    r'\{\s*"\$schema": "[^"]*sarif[^{]*\{\s*"tool": \{\s*"driver": \{\s*"name": "vault-lint"',
    # links
    r"(?>(?=.+:\d+:\d+: )(?=.* -> ).*\n)++\Z",
    # status
    r"╭─.*╮\n(?:│.*\n)*?│ +\d+/100 ",
    r"# Vault health: .*\n\n\*\*Score: \d+/100\*\*",
    r"<!doctype html>\n(?:<.*\n){1,9}<title>.*: vault health \d+/100</title>",
    # review and custodian
    _TITLE.format("Due for review") + r"(?:.*\n)*?.*\d of [\d,]+ dated notes? due",
    _TITLE.format("Verdicts") + r"\|? ?Note[ |]+Verdict",
    _TITLE.format("Stamps") + r"(?:### )?(?:Stamped \d|Would be stamped|Failed stamps)",
    r"# Custodian Report: .*\n\*\*Dry run\*\*: ",
    # rule
    r"Core rules:\n  broken-link ",
    r"[a-z-]+ \(default: (?:error|warning|info|off)\)\n\n",
    r"# Rules\n\n<!-- Generated from the rules' docstrings",
    r"### [a-z]+(?:-[a-z]+)+\n\n(?:.*\n)+?\*\*Bad\*\* `",
)


def _is_replaceable(data: bytes) -> bool:
    """Return whether a file is blank, or is a report of any command in any format."""
    text = without_bom(decode(data)).replace("\r\n", "\n")
    opening = re.match(_FRONTMATTER, text)
    body = text[opening.end() :] if opening else text
    return not text.strip() or any(re.match(report, body, re.MULTILINE) for report in _REPORTS)


def refuse_to_overwrite(output: Path, vaults: Iterable[Path]) -> None:
    """Raise VaultLintError if the file is in a vault, one of these or any marked one, and is no report."""
    if not os.path.isfile(output) or is_own_stream(output):
        return
    file = output.resolve()
    try:
        if _is_replaceable(read_file(str(file))):
            return
    except OSError:
        pass  # then nothing shows that it is ours
    if _marked_folder(file) or any(
        os.path.samefile(vault, above) for vault in vaults for above in file.parents
    ):
        raise VaultLintError(
            f"--output {output}: this file is in the vault and is not a report of vault-lint's, "
            "so nothing was written; choose another name, or delete the file"
        )


def _marked_folder(path: Path) -> Path | None:
    home = home_folder()
    above = (folder for folder in (path, *path.parents) if not home.is_relative_to(folder))
    return next(filter(is_marked, above), None)


def vault_folders(options: Options) -> Iterator[Path]:
    """Yield the folders in which the command will look for notes, without opening a vault."""
    options = follow_profile(options)
    yield from options.roots
    for start in starting_points(options):
        if options.vault:
            yield start
        elif marked := _marked_folder(start):
            yield marked
        else:
            repo = usable_repository(existing_folder(start))
            yield repo.top if repo else top_outside_git(start, False)


def refuse_untrusted_symlinks(output: Path) -> None:
    """Raise VaultLintError unless each symlink on the way is the user's own, or the system's."""
    pending, seen = [output.absolute()], set()
    for path in pending:
        for step in (*reversed(path.parents), path):
            link = Path(os.path.realpath(step.parent), step.name)
            if link in seen or not os.path.islink(link):
                continue
            if _is_untrusted(link):
                raise VaultLintError(
                    f"--output {output}: {link} is a symlink that may have come with the vault, "
                    "so nothing was written; remove it, or give the real path"
                )
            seen.add(link)
            pending.append(link.parent / os.readlink(link))


def _is_untrusted(link: Path) -> bool:
    if repo := find_repo(link.parent):
        # Asking whether it is tracked would miss one that git spells in another case.
        return not repo.ask("ls-files", "--others", "--", os.path.relpath(link, repo.top))
    # Without git, as in an unpacked archive, nothing tells who made it.
    here, home = Path.cwd().resolve(), home_folder()
    return any(
        folder == here or is_marked(folder) for folder in link.parents if not home.is_relative_to(folder)
    )


def keep_report_note(result: Result, name: str) -> None:
    """Rewrite the report note. A failure gives a notice, and never changes the exit code."""
    try:
        _keep(result, name)
    except OSError as error:
        file = shown_path(result.workspace.root / name)
        result.workspace.options.notify(f"the report note {file} was not written: {error.strerror or error}")


def _keep(gated: Result, name: str) -> None:
    workspace = gated.workspace
    file, repo = workspace.root / name, workspace.vault.snapshot.repo
    # The config may have come with someone else's repository, so it must not overwrite arbitrary files.
    if first_symlink(workspace.root, name):
        raise OSError("it is reached through a symlink")
    if repo and not repo.ignores([join(workspace.vault.prefix, name)]):
        raise OSError("git does not ignore it; add it to .gitignore")
    old = read_file(str(file)) if file.exists() else None
    if old and not _is_replaceable(old):
        raise OSError("another note has that name")
    # The whole vault, or the next backup would wipe what this one broke. This commit's findings come first.
    whole = check_whole(workspace)
    found = [*gated.diagnostics, *subtract(whole.diagnostics, tally(gated.diagnostics))]
    found = [fault for level in ("error", "warning") for fault in found if fault.severity == level]
    counts = severity_counts([whole._replace(diagnostics=found)])
    workspace = workspace._replace(options=workspace.options._replace(output=file))
    command = as_run("vault-lint check", workspace)
    shown = locate_public(workspace, found, most=MAX_ENTRIES)
    report = Report(shown, counts, whole.files, [], command=command)
    if (data := render_note(report).encode("utf-8", "backslashreplace")) != old:
        file.parent.mkdir(parents=True, exist_ok=True)
        if old is None:
            create_file(file, data)
        else:
            write_file(file, data, old)


def write_baseline(result: Result) -> int:
    """Write the baseline, and return how many findings it holds."""
    refuse_if_interrupted(result.workspace.vault.snapshot)
    known, file = new_baseline(result), result.workspace.root / BASELINE_NAME
    if secret := encrypted_files(result.workspace.vault.snapshot, {entry.path for entry in known}):
        known = Counter({entry: count for entry, count in known.items() if entry.path not in secret})
        notes = counted(len(secret), "encrypted note")
        result.workspace.options.notify(f"the findings in {notes} are left out, since a baseline quotes them")
    try:
        write_file(file, format_baseline(known, result.workspace.vault))
    except OSError as error:
        raise VaultLintError(f"{shown_path(file)}: cannot be written: {error.strerror}") from None
    return known.total()

"""The note in which the hook keeps a vault's findings, for people who do not use a terminal."""

from vault_lint.engine.hints import as_run
from vault_lint.engine.identity import subtract, tally
from vault_lint.engine.results import Result, locate, severity_counts
from vault_lint.engine.whole import check_whole
from vault_lint.engine.workspace import shown_path
from vault_lint.files.snapshot import read_file
from vault_lint.model.paths import join
from vault_lint.reports.note import MAX_ENTRIES, OPENING, render_note
from vault_lint.reports.report import Report
from vault_lint.write.disk import first_symlink, write_file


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
    if old and OPENING.encode() not in old:
        raise OSError("another note has that name")
    # The whole vault, or the next backup would wipe what this one broke. This commit's findings come first.
    whole = check_whole(workspace)
    found = [*gated.diagnostics, *subtract(whole.diagnostics, tally(gated.diagnostics))]
    found = sorted((one for one in found if one.severity != "info"), key=lambda one: one.severity != "error")
    counts = severity_counts([whole._replace(diagnostics=found)])
    command = as_run("vault-lint check", workspace)
    report = Report(locate(workspace, found[:MAX_ENTRIES]), counts, whole.files, [], command=command)
    if (data := render_note(report).encode("utf-8", "backslashreplace")) != old:
        file.parent.mkdir(parents=True, exist_ok=True)
        write_file(file, data, old)

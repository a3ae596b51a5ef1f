"""The baseline: findings that a vault has accepted for now."""

import json
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any

from vault_lint.config.reading import SettingsError, read_settings
from vault_lint.files.repo import blob_id
from vault_lint.model.diagnostic import Diagnostic, Identity, count_serious, subtract, tally
from vault_lint.model.errors import VaultLintError
from vault_lint.model.note import kind_of
from vault_lint.model.paths import nfc
from vault_lint.model.text import encode
from vault_lint.vault.names import names_of
from vault_lint.vault.vault import Vault
from vault_lint.workspace.results import Result, count_checked
from vault_lint.workspace.workspace import Workspace, shown_path

BASELINE_NAME = ".vault-lint-baseline.json"
_VERSION = 1
_PRIVATE = "git-ignored:"  # starts what stands for such a path, since the baseline is committed


def read_baseline(workspace: Workspace, former: Iterable[str] = ()) -> Counter[Identity]:
    """`former` are further paths that may have been git-ignored when it was written."""
    name = shown_path(workspace.root / BASELINE_NAME)
    try:
        data = workspace.vault.snapshot.read_setting(BASELINE_NAME)
        known = _parse_baseline(data) if data is not None else Counter()
    except (OSError, ValueError, RecursionError) as error:
        raise VaultLintError(f"{name}: {error}; fix it, or write it again with --write-baseline") from None
    if not any(entry.about.startswith(_PRIVATE) for entry in known):
        return known
    paths = {*_ignored_files(workspace.vault), *former}
    return _with_other_files(known, {_disguised(path): path for path in paths})


def _ignored_files(vault: Vault) -> list[str]:
    return [path for path, why in vault.snapshot.target_only.items() if why == "ignored"]


def _disguised(path: str) -> str:
    return _PRIVATE + blob_id(encode(nfc(path)))[:16]


def _with_other_files(known: Counter[Identity], names: Mapping[str, str]) -> Counter[Identity]:
    renamed: Counter[Identity] = Counter()
    for entry, count in known.items():
        renamed[entry._replace(about=names.get(entry.about, entry.about))] += count
    return renamed


def _parse_baseline(data: bytes) -> Counter[Identity]:
    """The findings in a baseline file. Raises ValueError if it is malformed."""
    try:
        document = read_settings(data, "JSON").value
    except SettingsError as error:
        raise ValueError(error.line_and_cause) from None
    if not isinstance(document, dict) or not isinstance(document.get("findings"), list):
        raise ValueError('it is not a JSON object with a list of "findings"')
    if document.get("version") != _VERSION:
        version = json.dumps(document.get("version"))
        raise ValueError(f"it has version {version}, and this vault-lint reads version {_VERSION}")
    known: Counter[Identity] = Counter()
    for entry in document["findings"]:
        fields: list[Any] = (
            [entry.get(key, "") for key in Identity._fields] if isinstance(entry, dict) else [None]
        )
        if not all(isinstance(field, str) for field in fields) or type(entry.get("count", 1)) is not int:
            raise ValueError(f"the entry {json.dumps(entry)[:80]} has the wrong shape")
        known[Identity(*fields)] += entry.get("count", 1)
    return known


def format_baseline(known: Counter[Identity], vault: Vault) -> bytes:
    """One sorted line for each finding, so that git merges two branches' changes to it."""
    known = _with_other_files(known, {path: _disguised(path) for path in _ignored_files(vault)})
    entries = [
        {
            **{key: value for key, value in found._asdict().items() if value},
            **({"count": count} if count > 1 else {}),
        }
        for found, count in sorted(known.items())
    ]
    lines = ",\n".join("    " + json.dumps(entry, ensure_ascii=False) for entry in entries)
    text = f'{{\n  "version": {_VERSION},\n  "findings": [\n{lines and lines + chr(10)}  ]\n}}\n'
    return text.encode("utf-8", "backslashreplace")


def new_baseline(result: Result) -> Counter[Identity]:
    """The errors and warnings, and the old entries that this run did not look at."""
    workspace = result.workspace
    known = tally(diagnostic for diagnostic in result.diagnostics if diagnostic.severity != "info")
    if not workspace.is_whole:
        for old, count in read_baseline(workspace).items():
            if not workspace.reports_on(old.path, old.rule):
                known[old] = count
    return known


def _followed(entries: Counter[Identity], vault: Vault) -> Counter[Identity]:
    """The entries with the current paths of files that were moved or renamed."""
    gone = {path for entry in entries for path in (entry.path, entry.about)} - vault.snapshot.files.keys()
    renames = {}
    for old in filter(kind_of, gone):
        from vault_lint.links.history import successor

        namesakes = names_of(vault).candidates(old)
        renames[old] = namesakes[0] if len(namesakes) == 1 else successor(vault, old) or old
    followed: Counter[Identity] = Counter()
    for entry, count in entries.items():
        followed[entry.renamed(renames)] += count
    return followed


def _without_ignored_targets(diagnostics: list[Diagnostic], entries: Counter[Identity]) -> list[Diagnostic]:
    """A link to a git-ignored file is known by that file, but in a clone by its text. Either entry counts."""
    known = Counter((entry.path, entry.rule, bool(entry.about)) for entry in entries.elements())
    return subtract(
        diagnostics,
        known,
        lambda found: found.trouble == "untracked" and (found.path, found.rule, not found.about),
    )


def subtract_baseline(result: Result) -> Result:
    known = read_baseline(result.workspace, (found.about for found in result.diagnostics if found.about))
    if not known:
        return result
    diagnostics = subtract(result.diagnostics, known)
    if count_serious(diagnostics):
        unused = _followed(known - tally(result.diagnostics), result.workspace.vault)
        diagnostics = _without_ignored_targets(subtract(diagnostics, unused), unused - tally(diagnostics))
    return result._replace(
        diagnostics=diagnostics, baselined=count_serious(result.diagnostics) - count_serious(diagnostics)
    )


def check_whole(workspace: Workspace, *, use_baseline: bool = True) -> Result:
    result = Result(workspace, workspace.diagnostics(), count_checked(workspace))
    return subtract_baseline(result) if use_baseline else result

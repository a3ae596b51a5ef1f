"""What a write does, or would do, as text and as JSON."""

import re
from collections.abc import Iterable, Iterator, Mapping
from difflib import Match, SequenceMatcher
from pathlib import Path
from typing import Any, NamedTuple

from vault_lint.files.repo import file_blob_id
from vault_lint.files.snapshot import Snapshot
from vault_lint.files.state import encrypted_files
from vault_lint.model.errors import VaultLintError
from vault_lint.model.plan import Move, edit_between
from vault_lint.model.text import counted, decode, encode, first_few
from vault_lint.reports.report import Report, finding_json
from vault_lint.reports.terminal import UNICODE_CONTROLS, paint, printable
from vault_lint.workspace.hints import as_run
from vault_lint.workspace.workspace import path_from, shown_path
from vault_lint.write.draft import Change, Draft, Entry
from vault_lint.write.exposure import exposure_lines
from vault_lint.write.index import id_width
from vault_lint.write.transaction import NOT_STAGED, Trashed

_LINE = re.compile(r"[^\n]*+\n|[^\n]++")  # git does not end a line at a lone CR
_NEEDS_QUOTES = re.compile(f'[\0-\x1f"\\\\{UNICODE_CONTROLS}\udc80-\udcff]')
_STYLES = {"+": "good", "-": "error", "@": "accent", " ": ""}
_BINARY_PROBE = 8000  # git treats a file as binary if it has a NUL this early
_MAX_SHOWN_BYTES = 1024 * 1024  # of a deleted attachment


class PlanReport(NamedTuple):
    """What a write changes. Paths are relative to the current folder, except in `patch`."""

    applied: list[tuple[str, Entry]]
    dropped: list[tuple[str, Entry]]
    moves: list[Move]
    changes: list[Change]
    patch: list[Change]  # with paths as `git apply` takes them
    links_rewritten: int
    withheld: Mapping[str, int]  # counts of fixes not made, by the flag that enables them
    dry_run: bool
    commit: str | None = None
    is_rejected: bool = False  # whether git or a hook rejected the commit, which is exit 1
    blobs: Mapping[str, str] = {}  # git's id for each deleted file in `patch` whose text is not shown
    trashed: Trashed | None = None
    undo: str = "vault-lint undo"  # as it must be typed here
    exposed: tuple[str, ...] = ()  # what becomes public or private
    is_git_read_only: bool = False
    is_partly_staged: bool = False  # whether git's index has its moves or deletions, but not its edits


def describe(draft: Draft, withheld: Mapping[str, int], *, dry_run: bool) -> PlanReport:
    """Return the draft as a report. Call this before writing, which may move the current folder."""
    top, repo, here = draft.snapshot.top, draft.snapshot.repo, Path.cwd().resolve()

    def seen_from(folder: Path) -> list[Change]:
        return [
            change._replace(old=path_from(folder, top / change.old), new=path_from(folder, top / change.new))
            for change in draft.changes
        ]

    def placed(entries: Iterable[Entry]) -> list[tuple[str, Entry]]:
        return [
            (shown_path(entry.file), entry)
            for entry in sorted(entries, key=lambda entry: (entry.file, entry.line))
        ]

    changes = seen_from(here)
    patch = list(changes if repo is None and top.is_relative_to(here) else draft.changes)
    deleted = [(number, top / change.old) for number, change in enumerate(draft.changes) if change.is_deleted]
    blobs, width = {}, id_width(repo) if repo and dry_run and deleted else 40
    for number, file in deleted if dry_run else ():
        text = patch[number].before
        try:
            if text is None and file.stat().st_size <= _MAX_SHOWN_BYTES:
                text = file.read_bytes()
            if text is None or b"\0" in text[:_BINARY_PROBE]:
                blobs[patch[number].old] = file_blob_id(file, width)
            else:
                patch[number] = patch[number]._replace(before=text)
        except OSError as error:
            raise VaultLintError(f"{shown_path(file)}: cannot be read: {error.strerror}") from None
    return PlanReport(
        placed(draft.applied),
        placed(draft.dropped),
        [Move(shown_path(top / old), shown_path(top / new)) for old, new in draft.moves],
        changes,
        patch,
        draft.links_rewritten,
        {flag: count for flag, count in withheld.items() if count},
        dry_run,
        blobs=blobs,
        undo=as_run("vault-lint undo", *draft.named),
        exposed=tuple(exposure_lines(draft)),
        is_git_read_only=repo is not None and repo.is_read_only,
    )


def _is_repair(entry: Entry) -> bool:
    """Return whether the entry fixes a finding. Other entries have a command in place of a rule."""
    return entry.fix.rule not in ("merge", "mv", "rename", "rm")


def done_lines(plan: PlanReport, colour: bool = False) -> Iterator[str]:
    for path, entry in plan.applied:
        place = printable(f"{path}:{entry.line}:")
        label = f"fixed[{entry.fix.rule}]" if _is_repair(entry) else "edited:"
        yield f"{paint(place, 'bold', colour)} {paint(label, 'good', colour)} {printable(entry.fix.title)}"
    yield from (printable(f"Moved {old} to {new}") for old, new in plan.moves)
    yield from (printable(f"Created {change.new}") for change in plan.changes if change.is_created)
    yield from (printable(f"Deleted {change.old}") for change in plan.changes if change.is_deleted)


def summary_lines(plan: PlanReport) -> Iterator[str]:
    repairs = sum(_is_repair(entry) for _, entry in plan.applied)
    counts = {
        ("fix", "fixes"): repairs,
        ("edit", "edits"): len(plan.applied) - repairs,
        ("file moved", "files moved"): sum(change.old != change.new for change in plan.changes),
        ("file created", "files created"): sum(change.is_created for change in plan.changes),
        ("file deleted", "files deleted"): sum(change.is_deleted for change in plan.changes),
        ("link rewritten", "links rewritten"): plan.links_rewritten,
    }
    parts = ", ".join(counted(count, *nouns) for nouns, count in counts.items() if count)
    files = counted(len(plan.changes), "file")
    # If one thing is done to every file, the verb says it.
    verb = next((verb for verb in ("move", "create", "delete") if parts == f"{files} {verb}d"), "change")
    what = f"{files} ({parts})" if verb == "change" else files
    if not plan.changes:
        yield "Nothing to change."
    elif plan.dry_run:
        yield f"Would {verb} {what}. Nothing was written."
    else:
        yield f"{verb.capitalize()}d {what}. `{printable(plan.undo)}` reverts this."
        if plan.is_git_read_only:
            yield f"{NOT_STAGED.capitalize()}."
        elif plan.is_partly_staged:
            yield "The edits are not staged. `git add` them before you commit."
    if plan.trashed:
        folder, files_in_it, encrypted = plan.trashed
        yield printable(f"The trash has {counted(files_in_it, 'file')} that git cannot give back: {folder}")
        if plan.is_git_read_only:
            yield "That folder is git-ignored, so `git clean -x` would delete it."
        if encrypted:
            yield f"The trash is not encrypted, though git would encrypt {encrypted:,} of them."
    if plan.commit:
        yield f"Committed as {plan.commit[:12]}."
    for path, entry in plan.dropped:
        yield printable(f"{path}:{entry.line}: dropped[{entry.fix.rule}] {entry.fix.title}: {entry.reason}")
    yield from map(printable, first_few(plan.exposed))
    for flag, count in plan.withheld.items():
        yield f"{flag} would make {counted(count, 'more fix', 'more fixes')}."


def commit_message(title: str, plan: PlanReport, snapshot: Snapshot) -> str:
    """Return the message. Its body names no git-ignored file, and quotes no encrypted one."""
    files = {path_from(snapshot.root, entry.file): path for path, entry in plan.applied}
    secret = {files[path] for path in encrypted_files(snapshot, files)}  # a fix's title quotes its note
    ignored = {
        shown_path(snapshot.root / path) for path, why in snapshot.target_only.items() if why == "ignored"
    }
    edits = ((path, "edited" if path in secret else entry.fix.title) for path, entry in plan.applied)
    lines = [f"{path}: {what}" for path, what in edits if path not in ignored]
    lines += [f"{old} -> {new}" for old, new in plan.moves if old not in ignored]
    lines += [f"{change.new}: created" for change in plan.changes if change.is_created]
    lines += [f"{change.old}: deleted" for change in plan.changes if change.is_deleted]
    return "\n".join([printable(title), "", *(printable(f"- {line}") for line in first_few(lines, 50))])


def plan_json(plan: PlanReport, report: Report | None) -> dict[str, Any]:
    def fix(path: str, entry: Entry) -> dict[str, Any]:
        rule, title, safety = entry.fix.rule, entry.fix.title, entry.fix.safety
        return {"rule": rule, "path": path, "line": entry.line, "title": title, "safety": safety}

    return {
        "version": 1,
        "dry_run": plan.dry_run,
        "fixes": [fix(*pair) for pair in plan.applied],
        "dropped": [{**fix(path, entry), "reason": entry.reason} for path, entry in plan.dropped],
        "withheld": dict(plan.withheld),
        "moves": [
            {"old": change.old, "new": change.new} for change in plan.changes if change.old != change.new
        ],
        "edits": [
            {"path": change.old, "start": start, "end": end, "text": text}
            for change in plan.changes
            if not (change.is_created or change.is_deleted)
            for start, end, text in byte_edits(change)
        ],
        "creates": [
            {"path": change.new, "text": decode(change.after or b"")}
            for change in plan.changes
            if change.is_created
        ],
        "deletes": [{"path": change.old} for change in plan.changes if change.is_deleted],
        **({"exposed": list(plan.exposed)} if plan.exposed else {}),
        "trash": plan.trashed.folder if plan.trashed else None,
        "commit": plan.commit,
        "findings": [finding_json(located.finding) for located in report.findings] if report else [],
    }


# Changes as a unified diff that `git apply` accepts, and as byte edits.


def _lines(data: bytes | None) -> list[str]:
    return _LINE.findall(decode(data or b""))


class _LineMatcher(SequenceMatcher[str]):
    """difflib's own search takes quadratic time on a file with many similar changes."""

    def __init__(self, old: list[str], new: list[str]) -> None:
        from rapidfuzz.distance import Levenshtein  # slow to import

        super().__init__()
        numbers: dict[str, int] = {}  # rapidfuzz would compare the lines' hashes
        sides = ([numbers.setdefault(line, len(numbers)) for line in lines] for lines in (old, new))
        self._blocks = Levenshtein.editops(*sides, score_hint=1).as_matching_blocks()

    def get_matching_blocks(self) -> list[Match]:
        return [Match(block.a, block.b, block.size) for block in self._blocks]


def _hunks(old: list[str], new: list[str]) -> Iterator[str]:
    def extent(start: int, end: int) -> str:
        return str(end) if end - start == 1 else f"{min(start + 1, end)},{end - start}"

    for group in _LineMatcher(old, new).get_grouped_opcodes():
        yield f"@@ -{extent(group[0][1], group[-1][2])} +{extent(group[0][3], group[-1][4])} @@\n"
        for tag, first, last, new_first, new_last in group:
            yield from ((" " if tag == "equal" else "-") + line for line in old[first:last])
            if tag != "equal":
                yield from ("+" + line for line in new[new_first:new_last])


def _quoted(path: str) -> str:
    escaped = _NEEDS_QUOTES.sub(lambda sign: "".join(f"\\{byte:03o}" for byte in encode(sign[0])), path)
    return path if escaped == path else f'"{escaped}"'


def _file_diff(change: Change, blob: str | None) -> Iterator[tuple[str, str]]:
    """Yield each line with its style."""
    old, new = _quoted("a/" + change.old), _quoted("b/" + change.new)
    header = [f"diff --git {old} {new}"]
    if change.old != change.new:
        header += [f"rename from {_quoted(change.old)}", f"rename to {_quoted(change.new)}"]
    if change.is_created:
        header, old = [*header, "new file mode 100644"], "/dev/null"
    if change.is_deleted:
        header, new = [*header, "deleted file mode 100644"], "/dev/null"
    has_hunks = (change.before or b"") != (change.after or b"")
    if blob:
        # With the whole id, `git apply` can tell that it deletes the right bytes.
        header += [f"index {blob}..{'0' * len(blob)}", f"Binary files {old} and {new} differ"]
        has_hunks = False
    if has_hunks:
        header += [
            f"{mark} {name}\t" if " " in name else f"{mark} {name}"
            for mark, name in (("---", old), ("+++", new))
        ]
    yield from ((line, "bold") for line in header)
    for line in _hunks(_lines(change.before), _lines(change.after)) if has_hunks else ():
        yield line.removesuffix("\n"), _STYLES[line[0]]
        if not line.endswith("\n"):
            yield "\\ No newline at end of file", "dim"


def render_diff(
    changes: list[Change], *, for_terminal: bool = False, colour: bool = False, blobs: Mapping[str, str] = {}
) -> bytes:
    """Return the diff's exact bytes. For a terminal, a note's control characters are escaped.

    `blobs` has git's id for each deleted file whose text is not shown.
    """
    lines = []
    for change in changes:
        for line, style in _file_diff(change, blobs.get(change.old)):
            shown = "\t".join(map(printable, line.removesuffix("\r").split("\t"))) if for_terminal else line
            lines.append(paint(shown, style, colour and bool(style)) + "\n")
    return encode("".join(lines))


def byte_edits(change: Change) -> Iterator[tuple[int, int, str]]:
    """Yield ranges of the file's old bytes, each with the text that replaces it."""
    old, new = (_lines(change.before), _lines(change.after)) if change.is_edited else ([], [])
    offset = 0
    for tag, first, last, new_first, new_last in _LineMatcher(old, new).get_opcodes():
        was, now = old[first:last], new[new_first:new_last]
        pairs = zip(was, now, strict=True) if len(was) == len(now) else [("".join(was), "".join(now))]
        for before, after in pairs:
            if tag != "equal" and before != after:
                _, start, end, text = edit_between("", before, after)
                yield offset + len(encode(before[:start])), offset + len(encode(before[:end])), text
            offset += len(encode(before))

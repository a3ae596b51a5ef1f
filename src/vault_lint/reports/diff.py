"""Changes as a unified diff that `git apply` accepts, and as byte edits."""

import re
from collections.abc import Iterator, Mapping
from difflib import SequenceMatcher, unified_diff

from vault_lint.model.plan import edit_between
from vault_lint.model.text import decode, encode
from vault_lint.reports.terminal import paint, printable
from vault_lint.write.stage import Change

_LINE = re.compile(r"[^\n]*+\n|[^\n]++")  # git does not end a line at a lone CR
_NEEDS_QUOTES = re.compile('[\0-\x1f"\\\\\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\udc80-\udcff]')
_STYLES = {"+": "good", "-": "error", "@": "accent", " ": ""}


def _lines(data: bytes | None) -> list[str]:
    return _LINE.findall(decode(data or b""))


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
        header += [
            f"index {blob}..{'0' * len(blob)}",
            f"Binary files {old} and {new} differ",
        ]
        has_hunks = False
    if has_hunks:
        header += [f"{mark} {name}" + "\t" * (" " in name) for mark, name in (("---", old), ("+++", new))]
    yield from ((line, "bold") for line in header)
    for line in list(unified_diff(_lines(change.before), _lines(change.after)))[2:] if has_hunks else ():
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
    for tag, first, last, new_first, new_last in SequenceMatcher(None, old, new).get_opcodes():
        was, now = old[first:last], new[new_first:new_last]
        pairs = zip(was, now, strict=True) if len(was) == len(now) else [("".join(was), "".join(now))]
        for before, after in pairs:
            if tag != "equal" and before != after:
                _, start, end, text = edit_between("", before, after)
                yield offset + len(encode(before[:start])), offset + len(encode(before[:end])), text
            offset += len(encode(before))

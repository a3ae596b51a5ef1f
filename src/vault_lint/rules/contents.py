"""Rules about a file that cannot be read as what it is."""

from collections.abc import Iterator

from vault_lint.model.finding import Fault
from vault_lint.model.note import Note, ProblemKind
from vault_lint.model.text import Span
from vault_lint.rules.rule import file_rule, having
from vault_lint.vault.vault import Vault


def parse_faults(path: str, note: Note, *kinds: ProblemKind) -> list[Fault]:
    """The problems of these kinds that the parser met.

    The first kind is the gravest. The others have subjects, so that an old one does not excuse it.
    """
    return [
        Fault(
            path,
            Span(problem.start, problem.end),
            problem.message,
            "" if problem.kind == kinds[0] else problem.kind,
            kind=problem.kind,
        )
        for problem in note.problems
        if problem.kind in kinds
    ]


@file_rule("error", milder={"sealed": "warning"}, among=having("problems"))
def unreadable_file(vault: Vault, path: str, note: Note) -> list[Fault]:
    """A file that cannot be read in full.

    It is UTF-16 or binary, has bytes that are not UTF-8, is past a limit, or the system refuses it.
    With stray bytes, the rest of the note is still checked. A Git LFS pointer or a git-crypt file is
    only a warning: the note itself may be fine.

    Bad:
        ==> Big.md <==
        version https://git-lfs.github.com/spec/v1

    Good:
        ==> Big.md <==
        The real text.
    """
    return parse_faults(path, note, "unreadable", "sealed", "partly-read")


@file_rule("error", among=having("problems"))
def invalid_canvas(vault: Vault, path: str, note: Note) -> list[Fault]:
    """A canvas that is not valid JSON, has the wrong shape, or has an edge to a card that is gone.

    Bad:
        ==> Plot.canvas <==
        {"nodes": [], "edges": [],}

    Good:
        ==> Plot.canvas <==
        {"nodes": [], "edges": []}
    """
    return parse_faults(path, note, "canvas", "loose-edge")


@file_rule("error", among=having("problems"))
def invalid_base(vault: Vault, path: str, note: Note) -> list[Fault]:
    """A base that is not a valid YAML mapping, or whose `views` are no list.

    Bad:
        ==> Seeds.base <==
        views: [

    Good:
        ==> Seeds.base <==
        views: []
    """
    return parse_faults(path, note, "base")


@file_rule("error", among=having("problems"))
def merge_conflict(vault: Vault, path: str, note: Note) -> list[Fault]:
    """Conflict markers left outside code. Sync plugins commit them unnoticed.

    Bad:
        ==> Log.md <==
        <<<<<<< HEAD
        Sown on Monday.
        =======
        Sown on Tuesday.
        >>>>>>> origin/main

    Good:
        ==> Log.md <==
        Sown on Monday.
    """
    return parse_faults(path, note, "conflict")


@file_rule("warning", among=having("repeated-ids"))
def duplicate_block_id(vault: Vault, path: str, note: Note) -> Iterator[Fault]:
    """A block id that a note uses twice, so that links can reach only one of the blocks.

    Bad:
        ==> Rules.md <==
        - Shut the gate. ^gate
        - Oil the gate. ^gate

    Good:
        ==> Rules.md <==
        - Shut the gate. ^gate
        - Oil the gate. ^oil
    """
    seen = set()
    for block in note.blocks:
        name = block.name.lower()
        if block.dead:
            continue
        if name in seen:
            message = f'"^{block.name}" already names an earlier block; give this one an id of its own'
            yield Fault(path, Span(block.start, block.end), message, name)
        seen.add(name)

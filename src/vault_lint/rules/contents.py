"""Rules about files that are unreadable or invalid, and about duplicate block ids."""

from collections.abc import Iterator

from vault_lint.model.diagnostic import Diagnostic
from vault_lint.model.note import ProblemKind
from vault_lint.model.paths import is_hidden
from vault_lint.model.text import Span
from vault_lint.rules.rule import Context, rule


def parse_problems(ctx: Context, *kinds: ProblemKind) -> list[Diagnostic]:
    """The problems of these kinds that the parser found.

    The first kind is the most serious. The others get a subject, so that an old one cannot hide a new
    problem of the first kind.
    """
    if not ctx.note.problems:
        return []
    return [
        Diagnostic(
            ctx.path,
            Span(problem.start, problem.end),
            problem.message,
            "" if problem.kind == kinds[0] else problem.kind,
            kind=problem.kind,
        )
        for problem in ctx.note.problems
        if problem.kind in kinds
    ]


@rule("error", ("documents", "vault"), milder={"sealed": "warning", "deep-fence": "warning"})
def unreadable_file(ctx: Context) -> list[Diagnostic]:
    """A file that cannot be read in full.

    The file is UTF-16 or binary, has bytes that are not UTF-8, is over a limit, or cannot be opened.
    If only some bytes are invalid, the rest of the note is still checked. A Git LFS pointer or a file
    that git-crypt has encrypted is only a warning, because the note itself may be fine.

    Bad:
        ==> Big.md <==
        version https://git-lfs.github.com/spec/v1

    Good:
        ==> Big.md <==
        The real text.
    """
    if ctx.path:
        return parse_problems(ctx, "unreadable", "sealed", "partly-read", "deep-fence")
    return [
        Diagnostic(folder, None, f"this folder cannot be listed: {reason}")
        for folder, reason in ctx.vault.unreadable_folders().items()
        if not is_hidden(folder) and not ctx.vault.is_excluded(folder + "/")
    ]


@rule("error")
def invalid_canvas(ctx: Context) -> list[Diagnostic]:
    """A canvas that is not valid JSON, has the wrong shape, or has an edge to a missing card.

    Bad:
        ==> Plot.canvas <==
        {"nodes": [], "edges": [],}

    Good:
        ==> Plot.canvas <==
        {"nodes": [], "edges": []}
    """
    return parse_problems(ctx, "canvas", "loose-edge")


@rule("error")
def invalid_base(ctx: Context) -> list[Diagnostic]:
    """A base that is not a valid YAML mapping, or whose `views` is not a list.

    Bad:
        ==> Seeds.base <==
        views: [

    Good:
        ==> Seeds.base <==
        views: []
    """
    return parse_problems(ctx, "base")


@rule("error")
def merge_conflict(ctx: Context) -> list[Diagnostic]:
    """Git's conflict markers outside a code block.

    Sync plugins can commit them without anyone noticing.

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
    return parse_problems(ctx, "conflict")


@rule("warning")
def duplicate_block_id(ctx: Context) -> Iterator[Diagnostic]:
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
    for block in ctx.note.blocks:
        name = block.name.lower()
        if block.dead:
            continue
        if name in seen:
            message = f'"^{block.name}" is already the id of an earlier block; give this block another id'
            yield Diagnostic(ctx.path, Span(block.start, block.end), message, name)
        seen.add(name)

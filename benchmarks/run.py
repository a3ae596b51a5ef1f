"""Time vault-lint beside lychee. docs/performance.md describes the method."""

import argparse
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from generate import Generator

BIN = Path(sys.executable).parent
OURS = shutil.which("vault-lint", path=BIN)
LYCHEE = shutil.which("lychee", path=BIN) or shutil.which("lychee")
LISTED_LINK = re.compile(r"(.*?):\d+:\d+: .* -> (?P<to>.*\.md)$")
IDENTITY = ("-c", "user.name=bench", "-c", "user.email=bench@example.org", "-c", "gc.auto=0")


class Timing(NamedTuple):
    seconds: float
    megabytes: float  # the peak of the largest process


def git(vault, *args, stdin=None):
    subprocess.run(
        ["git", "--literal-pathspecs", *IDENTITY, *args],
        cwd=vault,
        check=True,
        input=stdin,
        stdout=subprocess.DEVNULL,
    )


def commit_all(vault):
    git(vault, "init", "-q", "-b", "main")
    git(vault, "add", "-A")
    git(vault, "commit", "-q", "-m", "notes")
    git(vault, "repack", "-adq")
    time.sleep(2)  # files saved a moment ago are not trusted by their timestamps, by git or by us
    git(vault, "status")
    return vault


def once(vault, command):
    start = time.perf_counter()
    process = subprocess.Popen(command, cwd=vault, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    # lychee exits with 2 for a broken link. For us, that would be a run that did no work.
    if process.returncode not in ((0, 1) if command[0] == OURS else (0, 2)):
        sys.exit(f"{' '.join(command)} exited with {process.returncode} in {vault}")
    return Timing(
        time.perf_counter() - start, usage.ru_maxrss / (1 << 20 if sys.platform == "darwin" else 1 << 10)
    )


def timed(vault, command, runs, prepare=None):
    timings = []
    for _ in range(1 + runs):  # the first fills the caches, and does not count
        if prepare:
            prepare()
        timings.append(once(vault, command))
    seconds, megabytes = zip(*timings[1:], strict=True)
    return Timing(statistics.median(seconds), max(megabytes))


def ours(vault, runs, *args, prepare=None):
    return timed(vault, [OURS, *args], runs, prepare)


def lychee(vault, runs):
    flags = ["--offline", "--include-wikilinks", "--base-url", str(vault), "--root-dir", str(vault)]
    return timed(
        vault, [LYCHEE, *flags, "--fallback-extensions", "md", "--include-fragments", "-n", "**/*.md"], runs
    )


def most_linked(vault):
    """The first ten notes, each with the number of files that link to it."""
    # Through a file: the peak memory of a child starts from that of this process.
    with tempfile.TemporaryFile("w+", encoding="utf-8") as listing:
        subprocess.run([OURS, "links"], cwd=vault, stdout=listing, check=True)
        listing.seek(0)
        links = filter(None, map(LISTED_LINK.match, listing))
        by_file = groupby(links, lambda link: link[1])
        counts = Counter(note for _, own in by_file for note in sorted({link["to"] for link in own}))
    return counts.most_common(10)


def everyday_runs(vault, runs):
    yield "check --no-cache", ours(vault, runs, "check", "--no-cache")
    yield "check, warm", ours(vault, runs, "check")
    yield "status, warm", ours(vault, runs, "status")
    yield "fix --dry-run, warm", ours(vault, runs, "fix", "--dry-run")
    ranking = most_linked(vault)
    edited = ranking[0][0]

    def edit():
        with open(vault / edited, "a", encoding="utf-8") as file:
            file.write(f"\nOne more line, with a link to [[{edited[:-3]}]].\n")
        git(vault, "add", "--", edited)

    edit()
    yield "check --staged, one edited note, warm", ours(vault, runs, "check", "--staged")
    yield "The same, edited anew before each run", ours(vault, runs, "check", "--staged", prepare=edit)
    for note, linkers in (ranking[-1], ranking[0]):
        git(vault, "reset", "-q", "--hard")
        git(vault, "rm", "-q", "--", note)
        yield f"The same, deleting a note that {linkers:,} link to", ours(vault, runs, "check", "--staged")


def add_history(vault, commits):
    """Commits that each edit a note, and now and then rename one, which breaks its links."""
    notes = sorted(path.relative_to(vault).as_posix() for path in vault.rglob("*.md"))
    stream = []
    for number in range(commits):
        path = notes[number % len(notes)]
        committer = f"committer b <b@example.org> {1_700_000_000 + number} +0000"
        stream.append(f"commit refs/heads/main\n{committer}\ndata 0\n".encode())
        stream.append(b"from refs/heads/main^0\n" * (number == 0))
        if number % 100 == 0 and number + len(notes) >= commits:
            stream.append(f'R "{path}" "{path[:-3]} renamed.md"\n'.encode())
        else:
            text = (vault / path).read_bytes() + f"\nEdit {number}.\n".encode()
            stream.append(f"M 100644 inline {path}\ndata {len(text)}\n".encode() + text + b"\n")
    git(vault, "fast-import", "--quiet", stdin=b"".join(stream))
    git(vault, "reset", "-q", "--hard")


def generated(scratch, name, size, **shape):
    Generator(size, **shape).write(scratch / name)
    return commit_all(scratch / name)


def hard_cases(scratch, size, runs):
    clean = generated(scratch, "clean", size)
    base = ours(clean, runs, "check", "--no-cache")
    table(
        "Hard vaults, check --no-cache",
        ("clean", base),
        [
            (
                "20,000 broken links",
                ours(generated(scratch, "broken", size, broken_links=20_000), runs, "check", "--no-cache"),
            ),
            (
                "every note named index.md",
                ours(generated(scratch, "index", size, all_index=True), runs, "check", "--no-cache"),
            ),
        ],
    )
    add_history(clean, 5000)
    rows = [("fix --dry-run", ours(clean, runs, "fix", "--dry-run"))]
    table("With 5,000 commits, warm", ("check", ours(clean, runs, "check")), rows)


def table(title, reference, rows):
    print(f"\n| {title} | Seconds | Ratio to {reference[0]} | Peak MB |\n|---|--:|--:|--:|")
    for group in ([reference], rows):
        for name, timing in group:
            ratio = timing.seconds / reference[1].seconds
            print(f"| {name} | {timing.seconds:.2f} | {ratio:.2f} | {timing.megabytes:.0f} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--vault", type=Path, help="time a copy of this vault, in place of a generated one")
    parser.add_argument("--notes", type=int, default=6500, help="the size of the generated vault")
    parser.add_argument("--runs", type=int, default=5, help="how many runs the median is taken of")
    parser.add_argument("--hard", action="store_true", help="time broken links, namesakes and a long history")
    options = parser.parse_args()
    if not (OURS and LYCHEE):
        sys.exit("vault-lint and lychee must be installed: run `make bench`")
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder).resolve()
        if options.hard:
            hard_cases(scratch, options.notes, options.runs)
            return
        if options.vault:
            vault = commit_all(
                shutil.copytree(options.vault, scratch / "vault", ignore=shutil.ignore_patterns(".git"))
            )
        else:
            vault = generated(scratch, "vault", options.notes)
        title = f"{sum(1 for _ in vault.rglob('*.md')):,} notes"
        table(title, ("lychee", lychee(vault, options.runs)), everyday_runs(vault, options.runs))


if __name__ == "__main__":
    main()

"""Time vault-lint beside lychee. docs/performance.md describes the method."""

import argparse
import json
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from functools import partial
from itertools import count, groupby
from pathlib import Path
from typing import NamedTuple

import editing
from stores import SHAPES

BIN = Path(sys.executable).parent
OURS = shutil.which("vault-lint", path=BIN)
LYCHEE = shutil.which("lychee", path=BIN) or shutil.which("lychee")
CHECK, GATE = [OURS, "check"], [OURS, "check", "--staged"]
CACHE_MARKER = ".gitignore"  # if it is replaced, the cache is taken for a copy from elsewhere and not opened
FEW_NOTES, USUAL_NOTES, MANY_NOTES = 200, 6500, 65_000
LISTED_LINK = re.compile(r"(.*?):\d+:\d+: .* -> (?P<to>.*\.md)$")
IDENTITY = ("-c", "user.name=bench", "-c", "user.email=bench@example.org", "-c", "gc.auto=0")
CONVENTIONS = "".join(
    f"\n[[conventions]]\n{entry}\n"
    for entry in (
        'files = "FOLDER/**"\nlisted-in = "All notes.md"',
        "words = { max = 100_000 }",
        "lines = { max = 20_000 }",
        'files = "FOLDER/**"\nlinks-in = { min = 1 }',
        'links-out = { max = 100_000, except = ["All notes.md"] }',
        'files = "FOLDER/**"\npath = "FOLDER/**/*.md"',
        "name = '^[^#|]+$'",
        'unique = ["id", "permalink"]',
        'no-links-to = ["/Private.md", "*.tmp"]',
        "forbid = ['\\bFIXME\\b']",
    )
)


class Run(NamedTuple):
    name: str
    vault: Path
    command: list[str]
    prepare: Callable[[], None] = lambda: None
    stdin: bytes = b""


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


def once(run):
    """The wall time and the CPU time in seconds, and the peak memory of the largest process in MB."""
    run.prepare()
    start = time.perf_counter()
    quiet = subprocess.DEVNULL
    process = subprocess.Popen(run.command, cwd=run.vault, stdin=subprocess.PIPE, stdout=quiet, stderr=quiet)
    with process.stdin:
        process.stdin.write(run.stdin)
    _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - start
    process.returncode = os.waitstatus_to_exitcode(status)
    # lychee exits with 2 for a broken link. For us, that would be a run that did no work.
    if process.returncode not in ((0, 1) if run.command[0] == OURS else (0, 2)):
        sys.exit(f"{' '.join(run.command)} exited with {process.returncode} in {run.vault}")
    peak = usage.ru_maxrss / (1 << 20 if sys.platform == "darwin" else 1 << 10)
    return seconds, usage.ru_utime + usage.ru_stime, peak


def compare(title, runs, rounds):
    """Print each run's ratio to the first. They take turns, so that a busy spell slows all alike."""
    results = [[once(run) for run in runs] for _ in range(1 + rounds)][1:]  # the first round fills caches
    print(f"\n| {title} | Seconds | Ratio to {runs[0].name} | CPU seconds | Peak MB |\n|---|--:|--:|--:|--:|")
    for index, run in enumerate(runs):
        seconds = statistics.median(one[index][0] for one in results)
        ratio = statistics.median(one[index][0] / one[0][0] for one in results)
        cpu = statistics.median(one[index][1] for one in results)
        peak = max(one[index][2] for one in results)
        print(f"| {run.name} | {seconds:.2f} | {ratio:.2f} | {cpu:.2f} | {peak:.0f} |", flush=True)


def lychee(vault):
    flags = ["--offline", "--include-wikilinks", "--base-url", str(vault), "--root-dir", str(vault)]
    return [LYCHEE, *flags, "--fallback-extensions", "md", "--include-fragments", "-n", "**/*.md"]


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


class Bench:
    """Puts a vault back to one commit before each run, with the cache as that commit left it."""

    def __init__(self, vault):
        self.vault = vault
        self.ranking = most_linked(vault)
        self.edited = self.ranking[0][0]
        self.serial = count()
        self.cache = vault / ".git/vault-lint"
        self.saved_cache = vault.with_name(f"{vault.name} cache")
        once(Run("", vault, CHECK))
        self.append_line()
        once(Run("", vault, GATE))
        git(vault, "commit", "-q", "-m", "edit")
        shutil.copytree(self.cache, self.saved_cache, ignore=shutil.ignore_patterns(CACHE_MARKER))

    def append_line(self):
        with open(self.vault / self.edited, "a", encoding="utf-8") as file:
            file.write(f"\nLine {next(self.serial)}, with a link to [[{self.edited[:-3]}]].\n")
        git(self.vault, "add", "--", self.edited)

    def without_cache(self):
        git(self.vault, "reset", "-q", "--hard")
        for file in list(self.cache.rglob("*")):
            if file.is_file() and file.name != CACHE_MARKER:
                file.unlink()

    def unchanged(self):
        self.without_cache()
        shutil.copytree(self.saved_cache, self.cache, dirs_exist_ok=True)

    def edit(self):
        self.unchanged()
        self.append_line()

    def edit_after(self, run):
        """An edit, with what an earlier run has stored."""
        self.unchanged()
        once(run)
        self.append_line()

    def delete(self, note):
        self.unchanged()
        git(self.vault, "rm", "-q", "--", note)


def agent_event(vault, name):
    return json.dumps({"hook_event_name": name, "session_id": "bench", "cwd": str(vault)}).encode()


def everyday_runs(vault):
    bench = Bench(vault)
    status = Run("status, after one edit", vault, [OURS, "status"])
    start = Run(
        "", vault, [OURS, "agent-hook", "claude", "--vault", "."], stdin=agent_event(vault, "SessionStart")
    )
    return [
        Run("lychee", vault, lychee(vault), bench.unchanged),
        Run("check --no-cache", vault, [*CHECK, "--no-cache"]),
        Run("check, filling the cache", vault, CHECK, bench.without_cache),
        Run("check, warm, after one edit", vault, CHECK, bench.edit),
        start._replace(
            name="agent-hook, after one edit",
            prepare=partial(bench.edit_after, start),
            stdin=agent_event(vault, "PostToolUse"),
        ),
        status._replace(prepare=partial(bench.edit_after, status)),
        Run("fix --dry-run, warm", vault, [OURS, "fix", "--dry-run"]),
        Run("check --staged, one edit not yet cached", vault, GATE, bench.edit),
        *(
            Run(
                f"The same, deleting a note that {linkers:,} link to",
                vault,
                GATE,
                partial(bench.delete, note),
            )
            for note, linkers in (bench.ranking[-1], bench.ranking[0])
        ),
    ]


def with_conventions(vault):
    """A copy of the vault with ten conventions that its notes nearly all keep, as an owner's do."""
    copy = shutil.copytree(vault, vault.with_name("conventions"), ignore=shutil.ignore_patterns(".git"))
    notes = [path.relative_to(copy).as_posix() for path in sorted(copy.rglob("*.md"))]
    notes = [path for path in notes if not re.search(r"(^|/)\.|[#|^\[\]]", path)]
    folder = Counter(path.partition("/")[0] for path in notes).most_common(1)[0][0]
    config = copy / ".vault-lint.toml"
    own = config.read_text("utf-8") if config.exists() else ""
    config.write_text(own + CONVENTIONS.replace("FOLDER", folder), "utf-8")
    (copy / "All notes.md").write_text("".join(f"- [[{path[:-3]}]]\n" for path in notes), "utf-8")
    shutil.copy(copy / "All notes.md", vault)  # so that only the config differs
    git(vault, "add", "-A")
    git(vault, "commit", "-q", "-m", "index")
    return commit_all(copy)


def conventions(vault, rounds):
    benches = {"no conventions": vault, "ten conventions": with_conventions(vault)}
    benches = {name: Bench(folder) for name, folder in benches.items()}
    for title, command in (("check --staged, one edit", GATE), ("check, warm, after one edit", CHECK)):
        compare(
            title, [Run(name, bench.vault, command, bench.edit) for name, bench in benches.items()], rounds
        )
    git(vault, "reset", "-q", "--hard")


def gates(scratch, size, rounds):
    benches = {shape: Bench(generated(scratch, shape, size, shape)) for shape in SHAPES}
    runs = [Run(shape, bench.vault, GATE, bench.edit) for shape, bench in benches.items()]
    compare(f"check --staged, one edit in {size:,} notes", runs, rounds)


def scale(scratch, size, rounds):
    """The gate among few notes and many. With a git-ignored file, the index is not all that it needs."""
    runs = []
    for notes in (FEW_NOTES, size):
        vault = generated(scratch, str(notes), notes)
        (vault / ".git/info").mkdir(exist_ok=True)
        (vault / ".git/info/exclude").write_text("*.tmp\n", "utf-8")
        (vault / "draft.tmp").touch()
        runs.append(Run(f"{notes:,} notes", vault, GATE, Bench(vault).edit))
    compare("check --staged, one edit, with a git-ignored file", runs, rounds)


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


def generated(scratch, name, size, shape="wiki", **options):
    SHAPES[shape](size, **options).write(scratch / name)
    return commit_all(scratch / name)


def hard_cases(scratch, size, rounds):
    shapes = {
        "clean": {},
        "20,000 broken links": {"broken_links": 20_000},
        "every note named index.md": {"all_index": True},
    }
    vaults = {name: generated(scratch, name, size, **shape) for name, shape in shapes.items()}
    for flags in (["--no-cache"], []):
        runs = [Run(name, vault, [OURS, "check", *flags]) for name, vault in vaults.items()]
        compare(f"check {''.join(flags) or 'warm'}", runs, rounds)
    add_history(vaults["clean"], 5000)
    commands = (["check"], ["fix", "--dry-run"])
    runs = [Run(" ".join(command), vaults["clean"], [OURS, *command]) for command in commands]
    compare("With 5,000 commits, warm", runs, rounds)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--vault", type=Path, help="time a copy of this vault, in place of a generated one")
    parser.add_argument("--notes", type=int, help="the size of the generated vault")
    parser.add_argument("--shape", choices=SHAPES, default="wiki", help="the kind of vault to generate")
    parser.add_argument("--rounds", type=int, default=7, help="how many rounds the median is taken of")
    parser.add_argument("--edits", type=int, default=10_000, help="how many the language server is sent")
    parser.add_argument("--hard", action="store_true", help="time broken links, namesakes and a long history")
    parser.add_argument("--gates", action="store_true", help="time the one-note gate on every shape")
    parser.add_argument("--scale", action="store_true", help="time it among 65,000 notes and among 200")
    options = parser.parse_args()
    notes = options.notes or (MANY_NOTES if options.scale else USUAL_NOTES)
    if not (OURS and LYCHEE):
        sys.exit("vault-lint and lychee must be installed: run `make bench`")
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder).resolve()
        if options.hard or options.gates or options.scale:
            (hard_cases if options.hard else gates if options.gates else scale)(
                scratch, notes, options.rounds
            )
            return
        if options.vault:
            vault = commit_all(
                shutil.copytree(options.vault, scratch / "vault", ignore=shutil.ignore_patterns(".git"))
            )
        else:
            vault = generated(scratch, "vault", notes, options.shape)
        title = f"{sum(1 for _ in vault.rglob('*.md')):,} notes"
        compare(title, everyday_runs(vault), options.rounds)
        git(vault, "reset", "-q", "--hard")
        shutil.rmtree(vault.with_name(f"{vault.name} cache"))
        conventions(vault, options.rounds)
        editing.report(vault, most_linked(vault)[0][0], options.edits)


if __name__ == "__main__":
    main()

"""Run an earlier revision and the working tree on copies of some vaults, and print what differs.

Exits with 1 if anything does, and with 2 if they could not be compared.
"""

import argparse
import datetime
import io
import json
import os
import posixpath
import re
import shlex
import shutil
import subprocess
import sys
import tarfile
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

PROJECT = Path(__file__).resolve().parent.parent
BUILDS = PROJECT / ".compare"


class Build(NamedTuple):
    python: Path
    env: dict[str, str]


class Output(NamedTuple):
    document: dict
    lines: Counter  # of (group, text)


def output_of(*command, cwd=PROJECT):
    return subprocess.run(command, cwd=cwd, check=True, capture_output=True).stdout


def git(*args, cwd=PROJECT):
    return os.fsdecode(output_of("git", *args, cwd=cwd)).rstrip("\n")


def build(revision):
    """Install the revision with its own dependencies, unless an earlier run has."""
    commit = git("rev-parse", "--verify", "--end-of-options", f"{revision}^{{commit}}")
    folder = BUILDS / commit
    python = folder / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    if not (folder / "finished").exists():
        print(f"Building {commit[:7]}", file=sys.stderr)
        output_of(sys.executable, "-m", "venv", "--clear", "--without-pip", folder)
        with tempfile.TemporaryDirectory() as source:
            with tarfile.open(fileobj=io.BytesIO(output_of("git", "archive", commit))) as archive:
                archive.extraction_filter = getattr(tarfile, "data_filter", None)  # from Python 3.11.4
                archive.extractall(source)
            output_of(sys.executable, "-m", "pip", "--python", python, "install", "--quiet", source)
        (folder / "finished").touch()
    return Build(python, {"PYTHONPATH": ""})


def repository_of(vault):
    """None outside git, which includes a folder that its repository ignores."""
    try:
        top = Path(git("rev-parse", "--show-toplevel", cwd=vault)).resolve()
    except subprocess.CalledProcessError:
        return None
    is_ignored = subprocess.run(["git", "check-ignore", "--quiet", "."], cwd=vault).returncode == 0
    return None if is_ignored and top != vault else top


def copy_vault(vault, folder):
    """Copy the files as they are on disk, with the history if there is one. Returns the vault's copy."""
    top = repository_of(vault)
    copy = folder / (top or vault).name
    if top:
        git("clone", "--quiet", "--no-checkout", "--", top, copy)
        if git("rev-list", "--all", "--max-count=1", cwd=copy):
            git("reset", "--quiet", "--mixed" if top == vault else "--hard", cwd=copy)
        copy /= vault.relative_to(top)
        if top != vault and copy.exists():
            shutil.rmtree(copy)
    ignored = shutil.ignore_patterns(".git", ".vault-lint-cache")
    shutil.copytree(vault, copy, symlinks=True, ignore=ignored, dirs_exist_ok=True)
    return copy


def compact(value):
    return json.dumps(value, ensure_ascii=False)


def describe(item):
    """A list's item on one line, led by its place if it has one."""
    if not isinstance(item, dict):
        return compact(item)
    place = [key for key in ("path", "line", "column") if key in item]
    rest = (f"{key}={compact(item[key])}" for key in sorted(item) if key not in place)
    return " ".join([":".join(compact(item[key]).strip('"') for key in place), *rest]).strip()


def flatten(value, key=""):
    """Yield (group, text) for each value of a JSON document, and for each item of its lists."""
    if isinstance(value, dict) and value:
        for name, inner in value.items():
            yield from flatten(inner, f"{key}.{name}" if key else name)
    elif isinstance(value, list):
        for item in value:
            rule = item.get("rule") if isinstance(item, dict) else None
            yield f"{key}[{rule}]" if rule else key, f"{key}: {describe(item)}"
    else:
        yield key, f"{key}: {compact(value)}"


def run(one, vault, args):
    done = subprocess.run(
        [one.python, "-P", "-m", "vault_lint", *args, "--format", "json"],
        cwd=vault,
        env=os.environ | one.env,
        capture_output=True,
        encoding="utf-8",
        errors="backslashreplace",
    )
    try:
        document = json.loads(done.stdout)
    except ValueError:
        document = {"stdout": done.stdout.splitlines()}
    notices = done.stderr.replace(str(vault), ".").splitlines()
    return Output(document, Counter(flatten({**document, "exit": done.returncode, "stderr": notices})))


def moves(links, findings):
    """Arguments for `mv` that rewrite many links: a note, an attachment, a folder and a heading."""
    reached = [link for link in links if link["resolved"] and not link["resolved"].startswith("../")]
    paths = [link["resolved"] for link in reached]

    def commonest(names):
        counts = Counter(names)
        return sorted(counts, key=lambda name: (-counts[name], name))[:1]

    for note in commonest(path for path in paths if path.endswith(".md")):
        yield f"./{note}", f"Moved/Renamed {posixpath.basename(note)}"
    for attachment in commonest(path for path in paths if not path.endswith(".md")):
        yield f"./{attachment}", "Moved/"
    for folder in commonest(filter(None, map(posixpath.dirname, paths))):
        yield f"./{folder}", "Moved/Renamed"
    faulty = {(found["path"], found["line"]) for found in findings}
    headings = (
        (link["resolved"], link["target"].rpartition("#")[2])
        for link in reached
        if link["style"] == "wiki"
        and link["resolved"].endswith(".md")
        and re.search(r"#[^#^]+$", link["target"])
        and (link["path"], link["line"]) not in faulty
    )
    for note, heading in commonest(headings):
        yield f"./{note}#{heading}", f"./{note}#Renamed"


def print_differences(title, old, new, limit):
    """Returns how many lines differ."""
    gone, come = old.lines - new.lines, new.lines - old.lines
    if not gone and not come:
        stopped = "" if "version" in new.document else ", but neither printed a result"
        print(f"  {title}: same ({new.lines.total():,} lines){stopped}")
        return 0
    print(f"  {title}: -{gone.total():,} +{come.total():,} (of {old.lines.total():,} lines)")
    groups = {}
    for sign, lines in (("-", gone), ("+", come)):
        for group, text in lines.elements():
            groups.setdefault(group, []).append((sign, text))
    for group, lines in sorted(groups.items()):
        # By place, so that a changed line stands beside its earlier form.
        lines.sort(key=lambda line: line[1].partition("=")[0].rpartition(" ")[0])
        for sign, text in lines[: limit or None]:
            print(f"    {sign} {text}")
        if 0 < limit < len(lines):
            signs = Counter(sign for sign, _ in lines)
            print(f"    … {group}: -{signs['-']:,} +{signs['+']:,} in all")
    return gone.total() + come.total()


def compare(builds, vault, limit):
    """Print the differences on one vault, and return how many there are."""
    today = ["--today", datetime.date.today().isoformat()]
    differences = 0
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor() as pool:
        copies = [copy_vault(vault, Path(scratch).resolve() / side) for side in ("old", "new")]

        def both(*args, title=None):
            nonlocal differences
            old, new = pool.map(run, builds, copies, [[*args, *today]] * 2)
            differences += print_differences(title or shlex.join(args), old, new, limit)
            return old.document

        findings = both("check").get("findings", [])
        both("check", title="check, from the cache")
        rules = run(builds[0], copies[0], ["rule"]).document["rules"]
        opt_in = ",".join(rule["name"] for rule in rules if rule["default"] == "off")
        both("check", "--select", opt_in, title="check, the rules that are off")
        links = both("links").get("links", [])
        both("fix", "--dry-run")
        both("fix", "--dry-run", "--unsafe-fixes")
        for old, new in moves(links, findings):
            both("mv", "--dry-run", old, new)
        both("status")
    return differences


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("base", help="the revision to compare the working tree with")
    parser.add_argument("vaults", nargs="+", type=Path)
    parser.add_argument("--limit", type=int, default=6, help="lines to show of each kind; 0 shows all")
    args = parser.parse_args()
    for vault in args.vaults:
        if not vault.is_dir():
            parser.error(f"{vault} is not a folder")
    sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace", line_buffering=True)
    differences = 0
    try:
        builds = build(args.base), Build(Path(sys.executable), {"PYTHONPATH": str(PROJECT / "src")})
        for vault in args.vaults:
            print(vault)
            differences += compare(builds, vault.resolve(), args.limit)
    except subprocess.CalledProcessError as error:
        parser.exit(2, f"{shlex.join(map(str, error.cmd))} failed:\n{os.fsdecode(error.stderr)}")
    print(f"Lines that differ from {args.base}: {differences:,}")
    return 1 if differences else 0


if __name__ == "__main__":
    sys.exit(main())

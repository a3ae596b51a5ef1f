"""Every command, in every format, on the vaults in examples/."""

import shlex
import shutil

import pytest

from sandbox import PROJECT, posix_only
from stored import EXPECTED, assert_snapshot
from transcript import transcript

# A note of each example that others link to.
LINKED = {
    "garden": "Crops/Leek.md",
    "memory-mason": "ai-knowledge/concepts/jitter.md",
    "mif": "acme/shop/_episodic/incidents/stale-sale-prices.memory.md",
    "mnemo": "MOC — Firing.md",
    "projects": "projects/shop/mail-worker.md",
}


def in_formats(command, *formats):
    return [command, *(f"{command} --format {name}" for name in formats)]


# The commands of one snapshot run in turn, on one copy of the vault.
EVERYWHERE = {
    "check": [
        *in_formats("check", "json", "github", "gitlab", "markdown"),
        "check --verbose --strict",
        "check --statistics",
        "check --select orphan-note,unused-attachment,empty-note,rare-tag,stale-note",
    ],
    "sarif": ["check --format sarif"],
    "baseline": ["check --write-baseline", "check"],
    "links": [*in_formats("links", "json"), "links --to {note}"],
    "fix": [
        *in_formats("fix --dry-run", "json"),
        "fix --dry-run --unsafe-fixes --unlink",
        "fix --unsafe-fixes",
        "undo",
    ],
    "mv": [*in_formats("mv {note} {renamed} --dry-run", "json"), "mv {note} {renamed} --commit", "undo"],
    "status": [*in_formats("status --history 3", "markdown", "json"), "status --verbose --min-score 99"],
    "html": ["status --history 3 --format html"],
    "review": [*in_formats("review --stale-days 20", "markdown", "json"), "review --stamp {note}"],
    "init": ["init --infer-schemas --repo https://example.org/vault-lint --rev v1"],
}
SNAPSHOTS = {(example, name): commands for example in LINKED for name, commands in EVERYWHERE.items()} | {
    ("wiki", "conventions"): [
        *in_formats("check", "json"),
        "links",
        "fix --dry-run",
        "mv tools/kiln.md tools/oven.md",
    ],
    ("garden", "rule"): [*in_formats("rule broken-link", "json", "markdown"), "rule"],
    ("garden", "heading"): ["mv Crops/Leek.md#Sowing Crops/Leek.md#Seeds", "mv Crops Plants", "undo", "undo"],
    ("garden", "rename"): [
        "rename link Leak Crops/Leek.md",
        "rename tag crop allium --dry-run",
        "rename property due deadline",
        "rm Crops/Aubergine.md",
        *in_formats("rm Crops/Aubergine.md --unlink --dry-run", "json"),
        "rm Crops/Aubergine.md --to Crops/Leek.md",
        "undo",
    ],
    ("mif", "okf"): ["check --profile okf --verbose", "status --profile okf"],
    ("okf", "bundle"): [
        "check",
        "fix --select outdated-index",
        "mv knowledge/tools/kiln.md knowledge/tools/small-kiln.md",
        "review",
        "status --format markdown",
    ],
    ("mif", "custodian"): [
        *in_formats("custodian audit", "json"),
        "custodian validate-memories",
        "custodian validate-links",
        "custodian validate-relationships",
        "custodian summarize",
        "custodian ensure-bidirectional --fix",
        "custodian decay",
        "custodian relocate acme/shop acme/store --dry-run",
    ],
    ("projects", "project"): ["status --project shop"],
}
GATE = [*in_formats("check --staged", "json", "github"), "check --since HEAD~1", "fix --hook"]
TERMINAL = [("status --history 3", 100), ("status", 60), ("review --stale-days 20", 80), ("check", 80)]


def copy_example(box, monkeypatch, example):
    """In three commits at fixed times, so that it has a history to show."""
    monkeypatch.setenv("TZ", "UTC")
    shutil.copytree(
        PROJECT / "examples" / example,
        box.root,
        dirs_exist_ok=True,
        ignore=shutil.ignore_patterns(".vault-lint-cache"),
    )
    files = box.tree()
    notes = sorted(path for path in files if path.endswith(".md"))
    box.write(dict.fromkeys(notes))
    for month in range(3):
        for role in ("AUTHOR", "COMMITTER"):
            monkeypatch.setenv(f"GIT_{role}_DATE", f"2026-0{month + 1}-15T12:00:00Z")
        box.commit({path: files[path] for path in notes[month::3]})


@pytest.mark.parametrize(("example", "name"), SNAPSHOTS)
def test_commands(box, monkeypatch, example, name):
    copy_example(box, monkeypatch, example)
    note = LINKED.get(example, "")
    paths = {"note": shlex.quote(note), "renamed": shlex.quote(note.replace(".", "-2.", 1))}
    shown = [transcript(box, command.format(**paths)) for command in SNAPSHOTS[example, name]]
    assert_snapshot(f"{example}/{name}.txt", "\n".join(shown))


@pytest.mark.parametrize("example", LINKED)
def test_the_gate_on_a_deleted_note(box, monkeypatch, example):
    copy_example(box, monkeypatch, example)
    box.stage({LINKED[example]: None})
    assert_snapshot(f"{example}/gate.txt", "\n".join(transcript(box, command) for command in GATE))


@posix_only
@pytest.mark.parametrize("example", LINKED)
def test_in_a_terminal(box, monkeypatch, example):
    copy_example(box, monkeypatch, example)
    assert_snapshot(f"{example}/terminal.txt", "\n".join(transcript(box, *one) for one in TERMINAL))


def test_every_example_has_snapshots_and_every_snapshot_a_test():
    examples = {folder.name for folder in (PROJECT / "examples").iterdir() if folder.is_dir()}
    assert examples == {example for example, _ in SNAPSHOTS}
    tested = {*SNAPSHOTS, *((example, name) for example in LINKED for name in ("gate", "terminal"))}
    assert {(file.parent.name, file.stem) for file in EXPECTED.glob("*/*.txt")} == tested

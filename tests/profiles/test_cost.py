"""A vault pays only for its own profile, and a commit only for what it changed."""

import subprocess
import sys
from importlib import import_module

import pytest

from memories import memory, uid
from sandbox import PROJECT
from vault_lint.files.notes import Notes

PACKAGES = {file.parent.name for file in PROJECT.glob("src/vault_lint/profiles/*/__init__.py")}


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("garden", set()),
        ("okf", {"okf"}),
        ("mif", {"mif", "okf"}),
        ("memory-mason", {"memory_mason"}),
        ("mnemo", {"mnemo"}),
        ("projects", {"projects"}),
    ],
)
def test_check_imports_no_other_profile_and_no_report(example, name, expected):
    script = "import sys, vault_lint.cli as cli; cli.run(['check']); print(*sys.modules)"
    done = subprocess.run([sys.executable, "-c", script], cwd=example(name).root, capture_output=True)
    modules = done.stdout.decode().splitlines()[-1].split()
    parts = {part for one in modules if one.startswith("vault_lint.profiles.") for part in one.split(".")}
    assert parts & {*PACKAGES, "report"} == expected


@pytest.fixture
def notes_read(monkeypatch):
    """The paths of the notes that are taken from the cache."""
    paths, get = set(), Notes.get
    monkeypatch.setattr(Notes, "get", lambda self, path: paths.add(path) or get(self, path))
    return paths


@pytest.mark.parametrize("profile", ["okf", "mif", "memory-mason", "mnemo", "projects"])
def test_a_commit_of_one_note_reads_few_others(box, monkeypatch, notes_read, profile):
    monkeypatch.syspath_prepend(PROJECT / "benchmarks")
    store = import_module("stores").SHAPES[profile](100)
    store.write(box.root)
    path = store.paths[store.names[-1]]
    box.commit({})
    for text in ("One.\n", "Two.\n"):  # the first run fills the cache
        notes_read.clear()
        assert f"(profile {profile})" in box.stage({path: box.read(path) + text}).run("--staged").out
    assert len(notes_read) < 20


def test_marking_a_bad_id_as_fixable_reads_no_other_memory(box, notes_read):
    box.commit({f"m{number}.memory.md": memory(number) for number in range(1, 9)}).run("--staged", "--all")
    notes_read.clear()
    outcome = box.stage({"new.memory.md": memory(9, id=uid(9).upper())}).run("--staged")
    assert "[fixable]" in outcome.out
    assert notes_read <= {"new.memory.md", "m1.memory.md"}  # the first shows that this is a store

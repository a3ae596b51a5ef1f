"""A checker that is updated or forked agrees with one that starts afresh."""

import datetime
import gc
import weakref

import pytest

from changing_vaults import SCENARIOS, SEEDS, walk
from memories import memory
from vault_lint import load_vault
from vault_lint.files.snapshot import Moved
from vault_lint.gate.comparison import Before, compare
from vault_lint.workspace.opening import open_workspace
from vault_lint.workspace.results import locate
from vault_lint.workspace.workspace import Options

FILES = {
    "Kiln.md": "## Heat\n",
    "ByName.md": "[[Kiln]]",
    "ByHeading.md": "[[Kiln#Heat]]",
    "Ahead.md": "[[Glaze]]",
}


def opened(box, profile=None):
    return open_workspace(
        Options(vault=box.root, profile=profile, cache=False, today=datetime.date(2026, 6, 1))
    )


def findings(workspace):
    return [one.finding for one in locate(workspace, workspace.diagnostics(), with_fixes=True)]


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("name", sorted(SCENARIOS.keys() - {"obsidian"}))
def test_updates_agree_with_a_fresh_check(box, name, seed):
    """An update keeps the profile that the vault was opened with."""
    scenario = SCENARIOS[name]
    workspace = opened(box.write(scenario.files))
    workspace = opened(box, workspace.profile.name)
    for edit, change, _ in walk(scenario, seed):
        findings(workspace)
        workspace.checker.update(
            {path: None if text is None else text.encode() for path, text in change.items()}
        )
        box.write(change)
        for path in change:
            for folder in (box.root / path).parents:
                if folder != box.root and folder.is_dir() and not any(folder.iterdir()):
                    folder.rmdir()
        assert findings(workspace) == findings(opened(box, workspace.profile.name)), edit


@pytest.mark.parametrize(
    ("changes", "rechecked"),
    [
        ({"Kiln.md": b"Text.\n\n## Heat\n"}, {"Kiln.md"}),
        ({"Kiln.md": b"## Cold\n"}, {"Kiln.md", "ByHeading.md"}),
        ({"Kiln.md": None}, {"Kiln.md", "ByName.md", "ByHeading.md"}),
        ({"Glaze.md": b""}, {"Glaze.md", "Ahead.md"}),
        ({"Clay.md": Moved("Ahead.md")}, {"Clay.md", "Ahead.md"}),
        ({"Kiln.md": b"## Heat\n"}, set()),
    ],
)
def test_an_update_checks_only_what_it_affects(box, changes, rechecked):
    assert opened(box.write(FILES)).checker.update(changes) == rechecked


def test_a_fork_leaves_its_base_alone(box):
    base = opened(box.write(FILES)).checker
    before = base.diagnostics()
    fork = base.fork({"Kiln.md": b"## Cold\n"}).fork({"Ahead.md": b"More.\n[[Glaze]]"})
    assert [(one.path, one.rule) for one in compare([Before(base, {})], fork).new] == [
        ("ByHeading.md", "broken-heading")
    ]
    assert base.diagnostics() == before
    assert compare([Before(fork, {})], base).new == []


def test_an_update_lets_go_of_the_earlier_state(box):
    checker = opened(box.write(FILES)).checker
    earlier = weakref.ref(checker.vault)
    checker.update({"Kiln.md": b"## Cold\n"})
    gc.collect()
    assert earlier() is None


def test_the_api_keeps_to_the_files_as_it_found_them(box):
    vault = load_vault(box.write({"A.md": "[[Gone]]\n"}).root)
    box.write({"A.md": "Now\nthere\nis [[More]]\n"})
    assert [(link.line, link.column, link.target) for link in vault.links("A.md")] == [(1, 1, "Gone")]
    assert [(found.line, found.end_column) for found in vault.check()] == [(1, 9)]


def test_advice_follows_a_name_that_an_edit_adds(box):
    box.write({"a.memory.md": memory(1, id="clay"), "b.memory.md": memory(2, body="[[kiln-timer]]")})
    workspace = opened(box)

    def advice():
        return [one.message.partition(";")[2] for one in findings(workspace) if one.rule == "broken-link"]

    assert advice() == [""]
    workspace.checker.update({"a.memory.md": memory(1, id="kiln_timer").encode()})
    assert advice() == [' did you mean "kiln_timer"?']

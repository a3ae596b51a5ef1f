"""A vault that stays open says what a fresh check says, and keeps nothing of past edits."""

import datetime
import gc

import pytest

from changing_vaults import SCENARIOS, TODAY, remove_empty_folders, walk
from vault_lint.gate.baseline import check_whole
from vault_lint.lsp import live_vault, navigation
from vault_lint.lsp.session import Document
from vault_lint.vault.vault import Vault
from vault_lint.workspace.discovery import repository_at
from vault_lint.workspace.opening import open_workspace
from vault_lint.workspace.workspace import Options

OPTIONS = Options(cache=False, today=datetime.date.fromisoformat(TODAY[-1]))


def opened(box):
    options = OPTIONS._replace(vault=box.root)
    return live_vault.open_vault(box.root, repository_at(box.root), box.root / "A.md", options)


@pytest.mark.parametrize("name", ["detected", "apps"])
def test_changes_on_disk_give_the_findings_of_a_fresh_check(box, name):
    live = opened(box.commit(SCENARIOS[name].files))
    first = check_whole(live.workspace, use_baseline=False).diagnostics
    for step in walk(SCENARIOS[name], 0):
        box.write(step.change)
        remove_empty_folders(box, step.change)
        assert live.rescan(), step.edit
        fresh = open_workspace(OPTIONS._replace(vault=box.root))
        now = fresh.diagnostics()
        assert {one.path for one in {*now} ^ {*first}} <= live.affected, step.edit
        paths = {one.path for one in now} | live.affected
        assert {*live.diagnostics(paths)} == {*check_whole(fresh).diagnostics}, step.edit


def test_a_rename_that_is_committed_later_is_seen(box):
    live = opened(box.commit({".vault-lint.toml": 'unwritten-links = "info"\n', "A.md": "[[Kiln]]"}))
    assert [one.severity for one in live.diagnostics({"A.md"})] == ["info"]
    box.commit({"Kiln.md": "It burns."}).commit({"Kiln.md": None, "Stove.md": "It burns."})
    assert live.rescan()
    assert [one.severity for one in live.diagnostics({"A.md"})] == ["error"]


def test_typing_leaves_nothing_behind(box, monkeypatch):
    monkeypatch.setattr(live_vault, "_SPARE_MEMOS", 20)
    live = opened(box.write({"A.md": "", "B.md": "[[A#Heat]]"}))
    for number in range(200):
        live.set_buffers({"A.md": f"[[Unwritten {number}]] #tag{number}".encode()})
        assert len(live.diagnostics({"A.md", "B.md"})) == 2
    gc.collect()
    assert sum(type(one) is Vault and one.root == box.root for one in gc.get_objects()) == 1
    assert len(live.workspace.vault.memos) < 60


def test_a_links_heading_is_found_as_its_own_readers_find_it(box):
    site = {"mkdocs.yml": "site_name: Kilns\n", "docs/kiln.md": "Intro\n\n## Heat & time\n"}
    live = opened(box.commit({**site, "A.md": "[x](docs/kiln.md#heat--time)\n"}))  # GitHub's slug
    assert navigation.definition(Document(live, "A.md"), 1) == ("docs/kiln.md", (10, 21))
    heading = navigation.subject_at(Document(live, "docs/kiln.md"), 12)
    assert [*navigation.references(live.workspace.vault, heading, with_itself=False)] == [("A.md", (0, 28))]

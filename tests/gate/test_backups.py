"""Obsidian Git's timed commits, and the report that its users read."""

import re
import sys
import tomllib
from urllib.parse import parse_qs, urlsplit

import pytest

from conversations import VAULT
from installs import attempt
from sandbox import posix_only

COMMIT = {"GIT_INDEX_FILE": ".git/index"}
BACKUP = {**COMMIT, "OBSIDIAN_GIT": "1"}
PASS = {**VAULT, ".vault-lint.toml": 'backups = "pass"\n'}
PLUGIN = {**VAULT, ".obsidian/community-plugins.json": '["dataview", "obsidian-git"]'}
NOTE = "Vault problems.md"
NOTED = {**VAULT, ".vault-lint.toml": f'report-note = "{NOTE}"\n', ".gitignore": f"/{NOTE}\n"}


@pytest.mark.parametrize("command", ["check", "fix"])
def test_only_a_backup_passes_and_only_if_the_config_says_so(box, command):
    before = box.commit(PASS).stage({"A.md": "[[K-iln]]\n"}).tree()
    outcome = box.run(command, "--hook", env=BACKUP)
    assert (outcome.code, box.tree()) == (0, before) and "K-iln" in outcome.out
    assert box.run("check", "--staged", env=BACKUP).code == 1
    assert box.run(command, "--hook", env=COMMIT).code == 1
    box.stage({".vault-lint.toml": "", "A.md": "[[Gone]]\n"})
    assert box.run(command, "--hook", env=BACKUP).code == 1


@pytest.mark.parametrize(
    "damage", [{".vault-lint-baseline.json": "{"}, {".vault-lint.toml": 'backups = "pass"\nexclud = []\n'}]
)
def test_a_check_that_cannot_run_stops_no_backup(box, damage):
    box.commit({}).stage({f"notes/{path}": text for path, text in {**PASS, **damage}.items()})
    outcome = box.run("check", "--hook", env=BACKUP)
    assert outcome.code == 0 and f"notes/{next(iter(damage))}" in outcome.err
    assert box.run("check", "--hook", env=COMMIT).code == 2


@posix_only
def test_a_config_outside_the_repository_cannot_pass_a_backup(box):
    box.commit(VAULT).write({"../outside.toml": 'backups = "pass"\n'})
    (box.root / ".vault-lint.toml").symlink_to("../outside.toml")
    assert box.run("check", "--hook", env=BACKUP).code == 2


def test_the_note_opens_the_faulty_notes_and_has_no_links_or_tags(box):
    odd = "Odd (1) & 100%/é.md"
    box.write({**VAULT, odd: "[[Kiln#x %%y #tag]] ![[<b>.png]] [[a\n"})
    findings = box.findings()
    assert box.run("check", "--format", "note", "-o", "../Report.md", cwd="Odd (1) & 100%").code == 1
    uris = [parse_qs(urlsplit(uri).query) for uri in re.findall(r"\]\((\S+)\)$", box.read("Report.md"), re.M)]
    assert uris[:2] == [{"vault": ["vault"], "file": [path]} for path in ("Hub.md", odd)]
    assert box.read("Report.md").count("- Line ") == len(findings)
    assert box.findings() == findings
    assert box.run("links", "Report.md").out == ""
    assert not re.search(r"(?<![\\#])#\w", box.read("Report.md"))


def test_the_hook_keeps_all_that_is_wrong_in_the_note(box):
    box.commit(NOTED).stage({"Kiln.md": None}).run("check", "--hook", env=COMMIT)
    assert "Kiln.md is deleted" in box.read(NOTE) and "Old ghost" in box.read(NOTE)
    assert box.commit({}).stage({"B.md": "Text.\n"}).run("check", "--hook", env=COMMIT).code == 0
    assert '"Kiln"' in box.read(NOTE)
    box.stage({"Hub.md": "Text.\n"}).run("check", "--hook", env=COMMIT)
    assert box.read(NOTE).endswith("0 errors and 0 warnings.\n")


@pytest.mark.parametrize(
    ("files", "why"), [({NOTE: "Mine.\n"}, "another note"), ({".gitignore": ""}, "does not ignore")]
)
def test_the_note_replaces_nothing_of_the_users(box, files, why):
    before = box.commit({**NOTED, **files}).tree()
    outcome = box.run("check", "--hook", env=COMMIT)
    assert (outcome.code, box.tree()) == (0, before) and why in outcome.err


@pytest.mark.parametrize("name", ["../a.md", ".git/a.md", "a/../../a.md", "/a.md", "a.sh", ""])
def test_the_note_is_in_the_vault(box, name):
    outcome = box.write({".vault-lint.toml": f'report-note = "{name}"\n'}).run("check")
    assert outcome.code == 2 and "report-note" in outcome.err


@posix_only
def test_after_init_a_real_backup_goes_through_and_leaves_the_note(box, monkeypatch):
    said = box.commit({**PLUGIN, ".gitignore": ".trash"}).run("init").out
    assert "Obsidian Git is enabled" in said and "will not stop a commit" in said
    assert box.read(".gitignore").startswith(".trash\n")
    hook = box.root / ".git/hooks/pre-commit"
    box.write({hook: f'#!/bin/sh\nexec "{sys.executable}" -m vault_lint check --hook\n'})
    hook.chmod(0o755)
    box.stage({"A.md": "![[gone.png]]\n"})
    assert attempt("git", "commit", "-m", "mine", cwd=box.root).code == 1
    monkeypatch.setenv("OBSIDIAN_GIT", "1")
    box.commit({})
    assert "gone.png" in box.read(NOTE) and box.git("status", "--porcelain") == ""
    before = box.tree()
    assert (box.run("init").code, box.tree()) == (0, before)


@pytest.mark.parametrize("opening", ["", "\ufeff", "#:schema x\r\n\r\n", 'unwritten-links = "info"\r\n'])
def test_init_adds_to_a_config_and_overrules_nothing(box, opening):
    text = opening + '# Mine.\r\n[rules]\r\nempty-note = "off"\r\n'
    box.commit({**PLUGIN, ".vault-lint.toml": text, NOTE: "Mine.\n"}).run("init")
    written = box.read(".vault-lint.toml")
    assert tomllib.loads(written.removeprefix("\ufeff")) == {
        "backups": "pass",
        "unwritten-links": "info" if "info" in opening else "warning",
        "report-note": "Vault problems 2.md",
        "rules": {"empty-note": "off"},
    }
    assert written.endswith(text[len(opening) :]) and written.count("\n") == written.count("\r\n")


@pytest.mark.parametrize(
    "files", [{".obsidian/community-plugins.json": "[]"}, {".vault-lint.toml": 'backups = "block"\n'}]
)
def test_init_leaves_other_vaults_alone(box, files):
    box.commit({**PLUGIN, **files}).run("init")
    assert "pass" not in box.read(".vault-lint.toml") and ".gitignore" not in box.tree()

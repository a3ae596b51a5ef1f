import json
import os
import subprocess
import sys

import pytest

import vault_lint
from sandbox import PROJECT, conforms, posix_only


@pytest.fixture
def vault(box):
    return box.write(
        {"a/Día.md": "\ufeff> 🌱[[Gone]] %% [[Old]] %%\r\n[[B#H]] [[B\r\n", "B.md": "---\nk: v\n---\n# H\n"}
    )


def test_text_is_a_line_per_finding_and_a_summary(vault):
    first, second, blank, summary, *_ = vault.run().out.splitlines()
    assert first == 'a/Día.md:1:4: error[broken-link] no note is named "Gone"'
    assert second.startswith("a/Día.md:2:9: warning[malformed-link]")
    assert blank == ""
    assert (
        summary
        == "Checked 2 files in . (profile obsidian): 1 error, 1 warning, 1 info (--verbose shows them)."
    )
    assert "info[commented-link]" in vault.run("--verbose").out
    assert "     1  error    broken-link\n" in vault.run("--statistics").out


def test_json_outputs_fit_their_schemas(vault):
    report = conforms(vault.run("--format", "json").json, "check")
    assert report["summary"] == {"files": 2, "errors": 1, "warnings": 1}
    assert [report["findings"][0][key] for key in ("line", "column", "end_line", "end_column")] == [
        1,
        4,
        1,
        12,
    ]
    links = conforms(vault.run("links", "--format", "json").json, "links")["links"]
    assert [(link["target"], link["in"], link["resolved"]) for link in links] == [
        ("Gone", "body", None),
        ("Old", "comment", None),
        ("B#H", "body", "B.md"),
    ]
    assert conforms(vault.run("rule", "--format", "json").json, "rules")["rules"][0]["name"] == "broken-link"
    vault.run("--write-baseline")
    assert len(conforms(json.loads(vault.read(".vault-lint-baseline.json")), "baseline")["findings"]) == 2


def test_backlinks_by_path_or_name(vault):
    assert (
        vault.run("links", "--to", "B.md").out
        == vault.run("links", "--to", "b").out
        == "a/Día.md:2:1: B#H -> B.md\n"
    )
    assert vault.run("links", "--to", "Gone").code == 2


def test_exit_codes(vault):
    quiet = ("--ignore", "broken-link")
    flags = [(), ("--exit-zero",), quiet, (*quiet, "--strict"), ("--no-such-flag",)]
    assert [vault.run("check", *given).code for given in flags] == [1, 0, 0, 1, 2]


def test_output_goes_to_a_file(vault, tmp_path):
    assert vault.run("--output", tmp_path / "report.txt").out == ""
    assert (tmp_path / "report.txt").read_text("utf-8") == vault.run().out


@posix_only
def test_a_terminal_gets_colour_source_and_caret(vault):
    import pty

    ours, theirs = pty.openpty()
    subprocess.run(
        [sys.executable, "-m", "vault_lint"],
        cwd=vault.root,
        stdout=theirs,
        env={**os.environ, "TERM": "xterm"},
    )
    shown = os.read(ours, 1 << 16).decode()
    assert "> 🌱[[Gone]]" in shown
    assert "     \x1b[1;31m^^^^^^^^\x1b[0m" in shown


@pytest.mark.parametrize(
    ("words", "offered"), [("vault-lint li", "links"), ("vault-lint check --select orphan-n", "orphan-note")]
)
def test_shell_completion(box, words, offered):
    env = {"_VAULT_LINT_COMPLETE": "bash_complete", "COMP_WORDS": words, "COMP_CWORD": str(words.count(" "))}
    assert box.spawn(env=env).out.split() == [f"plain,{offered}"]


def test_the_python_api(vault, monkeypatch):
    loaded = vault_lint.load_vault(vault.root)
    assert (loaded.notes, loaded.profile, loaded.properties("B.md")) == (
        ["B.md", "a/Día.md"],
        "obsidian",
        {"k": "v"},
    )
    assert loaded.backlinks("B.md") == [vault_lint.Link("a/Día.md", 2, 1, "B#H", False, "B.md")]
    assert (loaded.resolve("día"), loaded.resolve("Gone")) == ("a/Día.md", None)
    monkeypatch.chdir(vault.root)
    assert vault_lint.check() == loaded.check() == [vault_lint.Finding(**found) for found in vault.report()]
    with pytest.raises(vault_lint.VaultLintError, match="unknown rule"):
        vault_lint.check(select=["nonsense"])


def test_the_example_vault_has_its_planted_faults(box):
    found = [rule for _, _, rule in box.findings(PROJECT / "examples/garden", "--no-cache")]
    assert found == [
        *("malformed-link", "broken-link", "broken-heading", "broken-link"),
        *("malformed-callout", "schema-violation", "missing-attachment"),
    ]

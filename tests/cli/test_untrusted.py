"""The guards of SECURITY.md that a check needs. Those of writes and reports are tested beside them."""

import json
import os
import subprocess
import sys

import pytest

from sandbox import Sandbox, posix_only

SECRET = "s3cr3t-marker"
SCHEMA_CONFIG = '[[schemas]]\nschema = "s.json"\n'


@pytest.fixture
def outside(tmp_path):
    files = {
        "Private.md": f"# {SECRET}\n[[{SECRET}]]",
        "private.json": json.dumps({"required": [SECRET]}),
        "private.toml": f"{SECRET} = 1",
    }
    return Sandbox(tmp_path / "outside").write(files).root


@pytest.mark.parametrize(
    "files",
    [
        {".vault-lint.toml": '[[schemas]]\nschema = "../outside/private.json"'},
        {".vault-lint.toml": '[[schemas]]\nschema = ".git/config"'},
        {".vault-lint.toml": 'vault = "../outside"'},
        {".vault-lint.toml": SCHEMA_CONFIG, "s.json": '{"$ref": "../outside/private.json"}'},
        {".vault-lint.toml": SCHEMA_CONFIG, "s.json": '{"$ref": "OUTSIDE/private.json"}'},
        {".vault-lint.toml": SCHEMA_CONFIG, "s.json": '{"$ref": "urn:vault-lint:../../outside/private"}'},
    ],
)
def test_settings_cannot_name_a_file_outside(box, outside, files):
    box.commit(
        {"A.md": "x", **{name: text.replace("OUTSIDE", outside.as_uri()) for name, text in files.items()}}
    )
    outcome = box.run()
    assert (outcome.code, SECRET in outcome.out + outcome.err) == (2, False)


@posix_only
@pytest.mark.parametrize(
    ("link", "target", "config"),
    [
        ("Note.md", "Private.md", ""),
        ("folder", "", ""),
        ("folder", "", 'vault = "folder"'),
        ("s.json", "private.json", SCHEMA_CONFIG),
        (".vault-lint.toml", "private.toml", None),
        (".vault-lint-baseline.json", "private.json", ""),
    ],
)
def test_a_symlink_leads_no_contents_into_the_output(box, outside, link, target, config):
    (box.root / link).symlink_to(outside / target)
    box.commit(
        {
            "A.md": "[[Note#s3cr3t]] [[Private#s3cr3t]]",
            **({} if config is None else {".vault-lint.toml": config}),
        }
    )
    for args in (
        ("check", "-v"),
        ("check", "--staged", "--all"),
        ("links",),
        ("status", "-v"),
        ("fix", "--dry-run"),
    ):
        outcome = box.run(*args)
        assert SECRET not in outcome.out + outcome.err


@posix_only
def test_our_own_files_are_never_written_through_a_symlink(box, outside):
    before = Sandbox(outside).tree()
    (box.root / ".vault-lint-cache").symlink_to(outside)
    (box.root / ".vault-lint-baseline.json").symlink_to(outside / "private.json")
    assert box.write({"A.md": "[[Gone]]"}).run("--write-baseline").code == 0
    assert Sandbox(outside).tree() == before
    assert not (outside / "cache").exists()


EXPLOSIVE = "^(a|aa)+(a|aa)+\\1\\2$"
SLOW_NAME = "a" * 150 + "!.md"


@pytest.mark.parametrize(
    "files",
    [
        {
            ".vault-lint.toml": SCHEMA_CONFIG,
            "s.json": json.dumps({"additionalProperties": {"pattern": EXPLOSIVE}}),
        },
        {".vault-lint.toml": SCHEMA_CONFIG, "s.json": json.dumps({"patternProperties": {EXPLOSIVE: {}}})},
        {
            ".vault-lint.toml": SCHEMA_CONFIG,
            "s.json": json.dumps({"patternProperties": {EXPLOSIVE: {}}}).replace(
                "{", '{"unevaluatedProperties": false, ', 1
            ),
        },
        {".vault-lint.toml": SCHEMA_CONFIG, "s.json": json.dumps({"pattern": "((a{9999}){9999}){9999}"})},
        {".obsidian/app.json": json.dumps({"userIgnoreFilters": [f"/{EXPLOSIVE}/"]})},
    ],
)
def test_a_pattern_cannot_stall_a_run(box, files):
    outcome = box.write({**files, SLOW_NAME: f"---\n{SLOW_NAME}: {SLOW_NAME}\n---\n"}).run()
    assert (outcome.code, ".json" in outcome.err) == (2, True)


def test_references_cannot_multiply_without_bound(box):
    steps = {f"d{n}": {"allOf": [{"$ref": f"#/$defs/d{n + 1}"}] * 2} for n in range(40)}
    schema = {"$defs": {**steps, "d40": {}}, "$ref": "#/$defs/d0"}
    outcome = box.write({".vault-lint.toml": SCHEMA_CONFIG, "s.json": json.dumps(schema), "A.md": "x"}).run()
    assert (outcome.code, "too many references" in outcome.err) == (2, True)


def test_yaml_tags_build_nothing(box):
    box.write({"A.md": "---\na: !!python/object/apply:os.mkdir [made]\n---\n"})
    assert (box.findings(), (box.root / "made").exists()) == ([], False)


@posix_only
@pytest.mark.parametrize(
    "args", [("check",), ("check", "--format", "json"), ("links",), ("status", "-v"), ("review",)]
)
def test_names_and_text_reach_no_terminal_or_runner_as_commands(box, args):
    box.write({"::error::x\n::warning::\x1b[2J.md": "[[\x1b]0;title\x07 \x9b2J \u202e ##[error]x]]"})
    outcome = box.run(*args)
    shown = outcome.out + outcome.err
    assert not set(shown) & set("\x1b\x07\x9b\u202e")
    assert "##[" not in shown
    assert not any(line.lstrip().startswith("::") for line in shown.splitlines())


def test_a_revision_is_never_a_git_option(box):
    outcome = box.commit({"A.md": "x"}).run("check", "--since=--output=made")
    assert (outcome.code, (box.root / "made").exists()) == (2, False)


def test_spawned_workers_import_nothing_from_the_vault(box, tmp_path):
    planted = dict.fromkeys(("multiprocessing.py", "pickle.py", "signal.py"), "open('made', 'w')")
    box.write({**planted, **{f"{n}.md": str(n) for n in range(1000)}})
    script = tmp_path / "under_spawn.py"
    script.write_text(
        "import multiprocessing, vault_lint.cli\n"
        "if __name__ == '__main__':\n"
        "    multiprocessing.set_start_method('spawn')\n"
        "    vault_lint.cli.main()\n"
    )
    env = {name: value for name, value in os.environ.items() if name != "PYTHONSAFEPATH"}
    done = subprocess.run([sys.executable, script], cwd=box.root, env=env, capture_output=True, text=True)
    assert ("1,000 files" in done.stdout, (box.root / "made").exists()) == (True, False)


@posix_only
def test_a_folder_that_poses_as_a_repository_runs_nothing(box):
    config = f'[core]\nrepositoryformatversion = 0\nworktree = .\nfsmonitor = "touch {box.root}/made #"\n'
    posing = {
        "HEAD": "ref: refs/heads/main\n",
        "config": config,
        "objects/x": "",
        "refs/x": "",
        "A.md": "[[Gone]]",
    }
    box.commit({f"notes/{name}": text for name, text in posing.items()})
    (box.root / "notes/index").write_bytes((box.root / ".git/index").read_bytes())
    assert box.findings("notes") == [("notes/A.md", 1, "broken-link")]
    assert not (box.root / "made").exists()

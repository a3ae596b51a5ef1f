"""A slip on the command line gets a next step."""

import re
from importlib import import_module

import click
import pytest

from sandbox import PROJECT
from vault_lint.cli import cli
from vault_lint.model.sections import Column, Section, Table
from vault_lint.reports.panels import DisplayOptions, Screen
from vault_lint.reports.sections_text import sections_text


def _commands(group, prefix=""):
    for name in group.list_commands(click.Context(group)):
        command = group.get_command(click.Context(group), name)
        yield prefix + name, command
        if isinstance(command, click.Group):
            yield from _commands(command, f"{name} ")


COMMANDS = dict(_commands(cli))


def test_help_lists_each_command_once_under_its_job_on_one_line(box, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    shown = box.run("--help").out
    listed = re.findall(r"^  ([a-z][\w-]+)  +(.*)", shown, re.M)
    files = (PROJECT / "src/vault_lint/cli/commands").glob("[a-z]*.py")
    modules = [import_module(f"vault_lint.cli.commands.{file.stem}") for file in files]
    defined = {
        value.name for each in modules for value in vars(each).values() if isinstance(value, click.Command)
    }
    assert sorted(name for name, _ in listed) == sorted(defined - COMMANDS["rename"].commands.keys())
    assert all(summary == COMMANDS[name].help.splitlines()[0] for name, summary in listed)
    assert re.search(r"^Reorganize notes:\n  mv ", shown, re.M)


def test_a_flag_takes_the_same_kind_of_value_in_every_command():
    kinds = {}
    for command in COMMANDS.values():
        for flag in (param for param in command.params if isinstance(param, click.Option)):
            value = None if flag.is_flag else flag.make_metavar(click.Context(command))
            # An agent's one hook serves all of a project's vaults.
            is_repeatable = flag.multiple and (command.name, flag.opts[0]) != ("agent-hook", "--vault")
            kinds.setdefault(flag.opts[0], set()).add((*flag.opts, value, is_repeatable))
    assert {name: found for name, found in kinds.items() if len(found) > 1} == {}


@pytest.mark.parametrize("name", COMMANDS)
def test_help_explains_every_flag_and_fits_the_screen(box, monkeypatch, name):
    monkeypatch.setenv("COLUMNS", "80")
    params = COMMANDS[name].params
    assert all(param.help or param.hidden for param in params if isinstance(param, click.Option))
    lines = box.run(*name.split(), "--help").out.splitlines()
    assert max(map(len, lines)) <= 80
    assert [line for line in lines[1:] if line.endswith("...")] == []


@pytest.mark.parametrize(
    ("line", "advice"),
    [
        ("help", "`vault-lint --help` lists the commands"),
        ("--vault . status", "write `vault-lint status` first"),
        ("--history 3 status", "write `vault-lint status` first"),
        ("check --json", "--format json"),
        ("init --json", "No such option"),
        ("mv crops/Leek.md", "a source and a destination"),
        ("mv Leek Onion", 'did you mean "crops/Leek.md"?'),
        ("review --stamp", "by path or by name"),
        ("review --stamp Leek --judge cat", "cannot be used with --judge"),
        ("undo", "--vault"),
    ],
)
def test_a_slip_is_told_what_to_do(box, line, advice):
    outcome = box.commit({"crops/Leek.md": ""}).run(*line.split())
    assert outcome.code == 2
    assert advice in outcome.err


def test_a_path_or_a_value_may_be_named_like_a_command(box):
    box.commit({"review/a.md": ""}).git("branch", "fix")
    assert box.run("--since", "fix", "review").code == 0


def test_a_first_commit_is_told_how_to_accept_old_faults(box):
    box.stage({"a.md": "[[gone]]\n"})
    in_hook = {"GIT_INDEX_FILE": str(box.root / ".git/index")}
    assert "Commit the whole vault before" in box.run("init").out
    assert "--write-baseline" in box.run("check", "--hook", env=in_hook).out
    box.run("check", "--write-baseline")
    assert box.stage({}).run("check", "--hook", env=in_hook).code == 0
    box.commit({}).stage({"b.md": "[[lost]]\n"})
    assert "first commit" not in box.run("check", "--hook", env=in_hook).out + box.run("init").out


def test_a_dry_run_does_not_call_the_vault_clean(box):
    box.write({"a.md": "[[hen-house]]\n", "Hen house.md": ""})
    assert "as if the fixes were applied" in box.run("fix", "--dry-run").err


def test_the_custodian_takes_format_like_the_other_commands(box):
    box.write({".mif/config.yaml": ""})
    assert box.run("custodian", "--format", "json").json == box.run("custodian", "--json").json


def test_undo_finds_the_vault_through_a_profile_as_the_write_did(box, tmp_path):
    box.write({"kb/concepts/a.md": "> [!note]Hi\n", "kb/_meta/state.json": "{}"})
    before, project = box.tree(), tmp_path / "project"
    project.mkdir()
    (project / "memory-mason.json").write_text('{"vaultPath": "../vault", "subfolder": "kb"}')
    box.run("fix", "--profile", "memory-mason", cwd=project)
    assert box.tree() != before
    assert box.run("undo", "--profile", "memory-mason", cwd=project).code == 0
    assert box.tree() == before


def test_a_narrow_terminal_keeps_paths_whole_and_drops_minor_columns():
    columns = (Column("path", "Note", "path"), Column("a", "Days"), Column("b", "Since", minor=True))
    sections = [Section("due", "Due", [Table("due", "", columns, [("n" * 45, 7, "2026-01-01")])])]
    narrow, wide = (
        sections_text(sections, DisplayOptions(str), Screen(width, drops_columns=True)) for width in (50, 80)
    )
    assert narrow.split()[-2:] == ["n" * 45, "7"]
    assert wide.split()[-1] == "2026-01-01"


def test_obsidians_settings_are_named_when_they_exclude_a_path(box):
    box.write(
        {
            ".obsidian/templates.json": '{"folder": "Forms"}',
            ".obsidian/app.json": '{"userIgnoreFilters": ["Old/"]}',
            **dict.fromkeys(("A.md", "Forms/Day.md", "Old/B.md"), "Text."),
        }
    )
    assert "Forms is Obsidian's template folder" in box.run("check", "Forms").err
    assert "Day.md is in Obsidian's template folder" in box.run("check", "Forms/Day.md").err
    assert 'Old matches "Excluded files"' in box.run("check", "Old").err
    assert "1 more file as templates," in box.run("init", "--dry-run").out


def test_a_sites_config_counts_as_a_checked_file_and_not_as_a_canvas(box):
    box.commit({"mkdocs.yml": "site_name: A\nnav: [index.md]\n", "docs/index.md": "Text."})
    assert "Checked 1 file in" in box.run("check", "mkdocs.yml", "--vault", "docs").out
    assert box.run("status", "--format", "json").json["sections"]["overview"]["canvases_and_bases"] == 0

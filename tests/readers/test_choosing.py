"""Which readers a vault has, and how their outcomes are combined."""

import subprocess
import sys

import pytest

from vault_lint.config.settings import READER_NAMES
from vault_lint.readers.detection import MARKERS
from vault_lint.vault.reader import Viewer

CONFIG = ".vault-lint.toml"
SITE = {
    "mkdocs.yml": "site_name: Shed\n",
    "docs/a/Leek.md": "## Frost dates\n",
    "docs/index.md": "[both](a/Leek.md)\n[obsidian](Leek.md)\n[mkdocs](a/Leek.md#frost-dates)\n"
    "[neither](Gone.md)\n[[Leek]]\n",
}
OBSIDIAN = {".obsidian/app.json": "{}"}
IN_ONE = [(2, "unportable-link"), (3, "unportable-link")]


@pytest.mark.parametrize(
    ("more", "errors", "warnings", "named"),
    [
        ({}, [(2, "broken-link")], [], "(read by MkDocs)"),
        (OBSIDIAN, [], IN_ONE, "(read by Obsidian and MkDocs)"),
        ({"docs/.obsidian/app.json": "{}"}, [], IN_ONE, "(read by Obsidian and MkDocs)"),
        ({CONFIG: 'reader = ["obsidian", "mkdocs"]'}, IN_ONE, [], "(read by Obsidian and MkDocs)"),
        ({**OBSIDIAN, CONFIG: 'reader = "mkdocs"'}, [(2, "broken-link")], [], "(read by MkDocs)"),
        ({CONFIG: 'reader = "obsidian"'}, [], IN_ONE[1:], "(profile obsidian)"),
    ],
)
def test_severities(box, more, errors, warnings, named):
    found = box.commit({**SITE, **more}).report()
    for severity, wanted in (("error", [*errors, (4, "broken-link")]), ("warning", warnings)):
        assert [(one["line"], one["rule"]) for one in found if one["severity"] == severity] == wanted
    assert named in box.run("check").out


def test_markdown_outside_the_content_is_read_by_obsidian(box):
    box.write(
        {
            **SITE,
            "docs/index.md": "",
            "README.md": "[a](Leek.md) [b](#a-b)\n\n## A b\n",
            CONFIG: 'reader = "mkdocs"',
            **OBSIDIAN,
        }
    )
    assert [(one["severity"], one["rule"]) for one in box.report()] == [("warning", "unportable-link")]


def test_a_fix_and_a_move_suit_each_reader(box):
    box.write({**SITE, **OBSIDIAN}).run("fix")
    assert "[obsidian](a/Leek.md)" in box.read("docs/index.md")
    box.run("mv", "docs/a/Leek.md", "docs/b/Kale.md")
    assert box.read("docs/index.md").split() == [
        "[both](b/Kale.md)",
        "[obsidian](b/Kale.md)",
        "[mkdocs](b/Kale.md#frost-dates)",
        "[neither](Gone.md)",
        "[[Kale]]",
    ]


def test_a_heading_that_no_link_could_name_in_both_is_refused(box):
    box.write({**SITE, **OBSIDIAN, "docs/a/Leek.md": "## Frost\n\n[a](#frost)\n"})
    outcome = box.run("mv", "docs/a/Leek.md#Frost", "docs/a/Leek.md#Late frost")
    assert (outcome.code, "cannot rename the heading" in outcome.err) == (2, True)


@pytest.mark.parametrize(
    ("value", "problem"),
    [("[]", "is empty"), ('["mkdocs", "gitlab"]', "contains 'gitlab'"), ("[1]", "contains 1")],
)
def test_a_bad_list(box, value, problem):
    outcome = box.write({CONFIG: f"reader = {value}"}).run("check")
    assert (outcome.code, f'{CONFIG}:1: "reader" {problem}' in outcome.err) == (2, True)


@pytest.mark.parametrize(
    ("more", "line"), [({}, '\nreader = "mkdocs"\n'), (OBSIDIAN, '\n# reader = ["obsidian", "mkdocs"]\n')]
)
def test_init_names_the_readers(box, more, line):
    assert "MkDocs" in box.commit({**SITE, **more}).run("init").out
    assert line in box.read(CONFIG)


def test_translations_side_by_side_get_one_notice(box):
    notes = {"guide/a.md": "[[Kiln]] [[Clay]]", "gear/Kiln.md": "K", "gear/Clay.md": "C"}
    box.write({f"{language}/{path}": text for language in ("de", "en") for path, text in notes.items()})
    box.write({f"{language}/Home.md": "[[Kiln]] [[Clay]]" for language in ("de", "en")})
    assert box.run("check").err.count("--vault de") == 1
    assert "--vault" not in box.write(OBSIDIAN).run("check").err


def test_the_config_can_name_each_reader_that_has_markers():
    assert set(READER_NAMES) == {"obsidian", "github", "both", *MARKERS}


@pytest.mark.parametrize("name", MARKERS)
def test_a_named_reader_needs_no_marker(box, name):
    box.write({CONFIG: f'reader = "{name}"', "a.md": "[b](b.md)\n[c](c.md)\n", "b.md": "B"})
    assert box.findings() == [("a.md", 2, "broken-link")]
    assert "(read by " in box.run("check").out


@pytest.mark.parametrize("marker", ["mkdocs.yml", "quartz.config.yaml", "dendron.yml"])
def test_an_invalid_config_gets_a_notice_with_its_line(box, marker):
    outcome = box.write({marker: "a: 1\nb: [", "docs/a.md": "A", "content/b.md": "B"}).run("check")
    assert (outcome.code, f"{marker} cannot be read (line 2: " in outcome.err) == (0, True)


def test_a_plain_vault_imports_no_other_reader(box):
    box.commit({**OBSIDIAN, "A.md": "[[B]] [b](B.md)", "B.md": "B"})
    script = "import sys, vault_lint.cli as c; c.run(['check']); print(*sys.modules)"
    done = subprocess.run([sys.executable, "-c", script], cwd=box.root, capture_output=True, text=True)
    modules = done.stdout.splitlines()[-1].replace("vault_lint.", "").split()
    ours = {name for name in modules if name.startswith(("config.", "readers.", "syntax.extensions"))}
    assert "config.settings" in ours
    assert ours <= {
        *("config.obsidian", "config.patterns", "config.reading", "config.settings"),
        *("readers.detection", "readers.github", "readers.obsidian", "readers.routes"),
    }


@pytest.mark.parametrize(
    ("config", "note", "old"),
    [
        ("quartz.config.ts", "content/a.md", "content"),
        ("quartz.config.ts", "content/a.md", "quartz.config.ts"),
        ("hugo.toml", "content/a.md", "content"),
        ("logseq/config.edn", "pages/a.md", "logseq"),
        ("dendron.yml", "vault/root.md", "dendron.yml"),
    ],
)
def test_a_config_and_its_notes_move_only_together(box, config, note, old):
    box.commit({f"site/{config}": "", f"site/{note}": "A"})
    outcome = box.run("mv", f"site/{old}", f"other/{old}")
    assert (outcome.code, "would not find its pages" in outcome.err) == (2, True)
    assert box.run("mv", "site", "web").code == 0


def test_naming_a_config_above_the_vault_opens_no_other_vault(box):
    box.commit(
        {"mkdocs.yml": "nav: [index.md, gone.md]\n", "docs/.obsidian/app.json": "{}", "docs/index.md": ""}
    )
    for more in ([], ["docs/index.md"]):
        outcome = box.run("check", "mkdocs.yml", *more)
        assert (outcome.code, outcome.err, outcome.out.count("(read by")) == (1, "", 1)


@pytest.mark.parametrize(
    ("config", "severity"), [("", "warning"), ('reader = ["obsidian", "mkdocs"]', "error")]
)
def test_a_miss_that_only_one_reader_is_sure_of_is_an_error_if_each_must_work(box, config, severity):
    site = {"mkdocs.yml": "site_name: a\nhooks: [hook.py]\n", "hook.py": "", "docs/a.md": "[k](kiln.md)\n"}
    box.write({**site, ".obsidian/app.json": "{}", ".vault-lint.toml": config})
    assert [(found["rule"], found["severity"]) for found in box.report()] == [("broken-link", severity)]


@pytest.mark.parametrize(
    ("marker", "rules"),
    [
        ("hugo.toml", []),
        ("zola.toml", []),
        (".vitepress/config.ts", []),
        ("config.toml", ["unportable-link"]),
    ],
)
def test_every_generators_config_excuses_a_route_though_it_is_not_a_reader(box, marker, rules):
    box.write({CONFIG: 'reader = "obsidian"', marker: "", "a/one.md": "[b](../two/)", "a/two.md": "B"})
    assert [rule for _, _, rule in box.findings()] == rules


def test_a_reader_that_leaves_a_question_out_cannot_be_made():
    class Forgetful(Viewer):
        shows = resolve = spell = anchor = None

    with pytest.raises(TypeError, match="headings"):
        Forgetful()

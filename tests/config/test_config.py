import json
import re
import tomllib

import jsonschema
import pytest

from sandbox import PROJECT
from vault_lint.config.load import TOP_LEVEL_KEYS
from vault_lint.config.settings import READER_NAMES

SCHEMA = json.loads((PROJECT / "schemas/config.schema.json").read_text("utf-8"))


def severities(box, *args):
    return [(found["path"], found["severity"]) for found in box.report(*args)]


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ('# exlude = 1\nreader = "both"\nexlude = []', ':3: unknown key "exlude"; did you mean "exclude"?'),
        ('reader = "gitlab"', ":1: \"reader\" is 'gitlab'; allowed: " + ", ".join(READER_NAMES)),
        ("exclude = 3", ':1: "exclude" must be a string or a list of strings'),
        ("[rules]\nbroken-link = false", ':2: "broken-link" is False; allowed: error, warning, info, off'),
        ('[[schemas]]\nschema = "a"\n[[schemas]]\nfiles = "b"', ':3: this [[schemas]] entry needs "schema"'),
        ('[schemas]\nschema = "a"', ':1: "schemas" must be a list of tables: write [[schemas]]'),
    ],
)
def test_what_the_schema_rejects_is_exit_2_with_its_line(box, config, message):
    outcome = box.write({".vault-lint.toml": config, "A.md": ""}).run()
    assert (outcome.code, outcome.err) == (2, f"vault-lint: .vault-lint.toml{message}\n")
    assert not jsonschema.Draft202012Validator(SCHEMA).is_valid(tomllib.loads(config))


@pytest.mark.parametrize(
    ("config", "words"),
    [
        (
            '\n[[overrides]]\nfiles = "a"\nrules = { orfan-note = "off" }',
            ':4: unknown rule "orfan-note"; did you mean "orphan-note"?',
        ),
        ("\nreader = github", ":2: the config is not valid TOML"),
        ('vault = "gone"', "is not a folder"),
        ('vault = "../elsewhere"', "leads out of the repository"),
    ],
)
def test_other_config_faults(box, config, words):
    outcome = box.commit({".vault-lint.toml": config, "A.md": ""}).run()
    assert outcome.code == 2
    assert words in outcome.err


def test_the_documented_config_fits_the_schema_and_loads(box):
    [example] = re.findall(
        r"```toml\n(.*?)```", (PROJECT / "docs/configuration.md").read_text("utf-8"), re.DOTALL
    )
    jsonschema.validate(tomllib.loads(example), SCHEMA)
    assert set(SCHEMA["properties"]) == set(TOP_LEVEL_KEYS)
    box.write(
        {
            ".vault-lint.toml": example,
            ".schemas/todo.json": "{}",
            "notes/Inbox/A.md": "[[Gone]] [[Daily/x]] [[A]]",
        }
    )
    assert ("notes/Inbox/A.md", "warning") in severities(box, "--select", "broken-link")


def test_later_overrides_win(box):
    entries = (("Inbox/**", "warning"), ("Inbox/old/**", "off"))
    config = "".join(
        f'[[overrides]]\nfiles = "{files}"\nrules.broken-link = "{level}"\n' for files, level in entries
    )
    box.write(
        {".vault-lint.toml": config, **dict.fromkeys(("A.md", "Inbox/B.md", "Inbox/old/C.md"), "[[Gone]]")}
    )
    assert severities(box) == [("A.md", "error"), ("Inbox/B.md", "warning")]


def test_excluded_files_are_targets_and_unchecked(box):
    settings = {
        ".vault-lint.toml": 'exclude = ["Old/*", "!Old/Kept.md"]',
        ".obsidian/app.json": '{"userIgnoreFilters": ["attic/", "/^Scrap\\\\d/"]}',
        ".obsidian/plugins/templater-obsidian/data.json": '{"templates_folder": "Forms"}',
    }
    others = ("Old/X.md", "Old/Kept.md", "Attic/Y.md", "Scrap1.md", "Forms/Z.md", "node_modules/p/W.md")
    box.write({**settings, "A.md": "[[X]] [[Y]] [[Scrap1]] [[Z]] [[W]]", **dict.fromkeys(others, "[[Gone]]")})
    assert box.findings() == [("Old/Kept.md", 1, "broken-link")]


def test_only_a_plain_link_with_no_lead_is_unwritten(box):
    links = {
        "a.md": "[[Someday]]",
        "b.md": "![[Someday]]",
        "c.md": "[x](Someday.md)",
        "d.md": "[[Greenhuose]]",
    }
    box.write({".vault-lint.toml": 'unwritten-links = "info"', "Greenhouse.md": "", **links})
    assert severities(box) == [("a.md", "info"), ("b.md", "error"), ("c.md", "error"), ("d.md", "error")]


def test_suppressions(box):
    text = (
        "[[x]] %% vault-lint: ignore[broken-link] %%\n[[y]]\n\n"
        "> <!-- vault-lint: ignore[broken-link, broken-block] -->\n> [[c]]\n\n"
        "%% vault-lint: ignore[broken-lnik] %%\n\n`%% vault-lint: ignore-file[broken-link] %%`\n"
    )
    box.write({"A.md": text, "B.md": "[[x]]\n\n%% vault-lint: ignore-file[broken-link, orphan-note] %%"})
    assert box.findings() == [
        ("A.md", 2, "broken-link"),
        ("A.md", 4, "unused-suppression"),
        ("A.md", 7, "unused-suppression"),
    ]


def test_a_comment_in_another_linters_words_is_reported(box):
    assert box.write({"A.md": "%% vault-lint: disable[broken-link] %%"}).findings() == [
        ("A.md", 1, "unused-suppression")
    ]


def test_naming_an_excluded_file_is_said_aloud(box):
    assert (
        "not checked"
        in box.write({".vault-lint.toml": 'exclude = "A.md"', "A.md": "[[Gone]]"}).run("A.md").err
    )


def test_select_and_ignore(box):
    box.write({"A.md": "[[Gone]] ![[gone.png]]", "B.md": ""})
    assert severities(box, "--select", "empty-note") == [("B.md", "warning")]
    assert box.findings("--ignore", "broken-link") == [("A.md", 1, "missing-attachment")]
    assert box.run("--select", "nonsense").code == 2


def test_damaged_obsidian_settings_are_a_notice(box):
    outcome = box.write({".obsidian/app.json": "{", ".obsidian/types.json": "[]", "A.md": "x"}).run()
    assert (outcome.code, outcome.err.count("defaults apply")) == (0, 2)


def test_logseq_link_errors_are_warnings(box):
    outcome = box.write({"logseq/config.edn": "{}", "pages/a.md": "[x](gone.md)"}).run()
    assert (outcome.code, "Logseq" in outcome.out, "warning[broken-link]" in outcome.out) == (0, True, True)


@pytest.mark.parametrize(
    ("table", "pattern", "is_idle"),
    [
        ("overrides", "notes/Jobs/**", True),
        ("overrides", "Jobs/**", False),
        ("overrides", "Inbox/**", False),
        ("sections", "Josb/**", True),
        ("sections", "Jobs/**", False),
    ],
)
def test_an_entry_that_misses_a_folder_narrowly_gets_a_notice(box, table, pattern, is_idle):
    rest = 'rules = { broken-link = "off" }' if table == "overrides" else 'require = ["Links"]'
    box.write({"Jobs/Dig.md": "", ".vault-lint.toml": f'[[{table}]]\nfiles = "{pattern}"\n{rest}'})
    assert (f"[[{table}]] entry applies to no note" in box.run().err) == is_idle

"""The manual's examples run, and its links lead somewhere."""

import os
import re
import shlex
import shutil
import sys

import pytest

from installs import attempt
from sandbox import PROJECT, Sandbox

PAGES = sorted(
    page.relative_to(PROJECT).as_posix() for page in (*PROJECT.glob("*.md"), *PROJECT.glob("docs/**/*.md"))
)
# These have tests of their own, and the rules page shows notes.
WALKED_ELSEWHERE = {"docs/adopting.md", "docs/recipes.md", "docs/rules.md", "CONTRIBUTING.md"}


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```$", (PROJECT / page).read_text("utf-8"), re.S | re.M)


def examples(language):
    return [
        pytest.param(block, id=f"{page}-{number}")
        for page in PAGES
        if page not in WALKED_ELSEWHERE
        for number, block in enumerate(blocks(page, language), 1)
    ]


def vault_for(block, box):
    """An example that names its vault runs in a clone, and any other in the garden."""
    if "examples/" in block:
        shutil.copytree(PROJECT / "examples", box.root / "examples")
    else:
        shutil.copytree(PROJECT / "examples/garden", box.root, dirs_exist_ok=True)
    return box.commit({})


def assert_is_target(words):
    """Running it would install the project again, or start this very test."""
    makefile = (PROJECT / "Makefile").read_text("utf-8")
    for name, is_variable, _ in (word.partition("=") for word in words):
        assert (f"$({name})" if is_variable else f"\n{name}:") in makefile


@pytest.mark.parametrize("block", examples("sh"))
def test_a_shell_example_runs(box, block):
    vault_for(block, box)
    for program, *args in filter(None, (shlex.split(line, comments=True) for line in block.splitlines())):
        if program == "make":
            assert_is_target(args)
            continue
        assert program == "vault-lint", "teach this test the program"
        outcome = box.run(*args)
        # The examples have faults on purpose, which is exit 1.
        assert outcome.code in (0, 1), f"{args}: {outcome.err}"
        assert outcome.out or ("--output" in args and box.read(args[args.index("--output") + 1])), args


@pytest.mark.parametrize("block", examples("python"))
def test_a_python_example_runs(box, block):
    outcome = attempt(sys.executable, "-c", block, cwd=vault_for(block, box).root)
    assert (outcome.code, outcome.err) == (0, "")
    assert outcome.out


@pytest.mark.parametrize("block", examples("toml"))
def test_a_config_example_is_accepted(box, block):
    box.write({".vault-lint.toml": block, ".schemas/todo.json": "{}", "notes/Projects/a.md": "Text.\n"})
    assert box.run("check")[::2] == (0, "")


RECIPES = re.findall(
    r"^## (.*?)\n(.*?)(?=^## |\Z)", (PROJECT / "docs/recipes.md").read_text("utf-8"), re.S | re.M
)


@pytest.mark.parametrize("text", [pytest.param(text, id=title) for title, text in RECIPES])
def test_a_recipe_reports_what_it_shows(box, text):
    config, files, shown = re.findall(r"^```\w+\n(.*?)^```$", text, re.S | re.M)
    _, *pieces = re.split(r"^==> (.*) <==\n", files, flags=re.M)
    box.write({".vault-lint.toml": config, **dict(zip(pieces[::2], pieces[1::2], strict=True))})
    outcome = box.run("check")
    assert ([line for line in outcome.out.splitlines() if re.match(r".*\.md:\d", line)], outcome.err) == (
        shown.splitlines(),
        "",
    )


def test_the_example_wiki_has_the_faults_that_the_manual_shows(box):
    shutil.copytree(PROJECT / "examples/wiki", box.root, dirs_exist_ok=True)
    [shown] = blocks("docs/conventions.md", "text")
    assert box.run("check").out.startswith(shown)
    assert box.run("fix").code == 1 and len(box.findings()) == 1


@pytest.mark.skipif(os.name == "nt", reason="it needs a pseudo-terminal")
def test_the_readmes_picture_shows_real_output():
    drawn = attempt(sys.executable, "tools/terminal_picture.py", cwd=PROJECT)
    assert "is deleted in this commit" in drawn.out, drawn.err
    assert drawn.out == (PROJECT / "docs/images/terminal.svg").read_text("utf-8"), "run `make docs`"


def test_the_readmes_hook_entry_works_as_pasted(box):
    [entry] = blocks("README.md", "yaml")
    vault_for("", box).stage({".pre-commit-config.yaml": entry})
    installed = {**os.environ, "PATH": os.pathsep.join((os.path.dirname(sys.executable), os.environ["PATH"]))}
    assert attempt(sys.executable, "-m", "pre_commit", "install", cwd=box.root).code == 0
    assert attempt("git", "commit", "-m", "harmless", cwd=box.root, env=installed).code == 0
    box.stage({"Crops/Leek.md": None})
    refused = attempt("git", "commit", "-m", "delete", cwd=box.root, env=installed)
    assert refused.code == 1 and "Crops/Leek.md is deleted" in refused.err


def test_links_and_anchors_work_on_github(box):
    shutil.copytree(PROJECT, box.root, dirs_exist_ok=True, ignore=shutil.ignore_patterns(".*", "__pycache__"))
    box.write({".vault-lint.toml": 'reader = "github"\n'})
    assert box.findings(*PAGES) == []
    box.write({"README.md": "[a](docs/gate.md#no-such-part)\n[b](docs/none.md)\n[c](gate.md)\n"})
    assert [line for _, line, _ in box.findings("README.md")] == [1, 2, 3]


def test_the_readme_leads_to_every_page():
    readme = (PROJECT / "README.md").read_text("utf-8")
    assert [page for page in PAGES if page != "README.md" and f"]({page})" not in readme] == []


def test_contributings_commands_exist():
    for line in "".join(blocks("CONTRIBUTING.md", "sh")).splitlines():
        program, *args = shlex.split(line, comments=True)
        if program == "make":
            assert_is_target(args)
        assert all((PROJECT / arg).exists() for arg in args if arg.startswith(("tests/", "fuzz/"))), line


def test_contributings_reader_works(box, tmp_path):
    source = Sandbox(tmp_path / "src")
    shutil.copytree(PROJECT / "src", source.root, dirs_exist_ok=True)
    choosing = "vault_lint/readers/detection.py"
    [marker] = re.findall(r'`("flatwiki": .*?)`', (PROJECT / "CONTRIBUTING.md").read_text("utf-8"))
    source.write(
        {
            "vault_lint/readers/flatwiki.py": blocks("CONTRIBUTING.md", "python")[-1],
            choosing: source.read(choosing).replace("\nMARKERS = {", f"\nMARKERS = {{{marker},"),
        }
    )
    changed = {"PYTHONPATH": str(source.root)}
    box.write({"flatwiki.yml": "pages: wiki", "wiki/Home.md": "[[Leek]]\n[[home]]\n", "wiki/Leek.md": "L"})
    outcome = box.spawn("check", env=changed)
    assert "Home.md:2:1: error[broken-link]" in outcome.out and "by FlatWiki): 1 error" in outcome.out
    assert box.spawn("mv", "wiki/Leek.md", "wiki/beds/Leek.md", env=changed).code == 0
    assert box.read("wiki/Home.md").startswith("[[beds/Leek]]")


def test_contributings_rule_and_profile_work(box, tmp_path):
    """In a copy of the source, with only the changes that the page asks for."""
    rule, profile, _ = blocks("CONTRIBUTING.md", "python")
    source = Sandbox(tmp_path / "src")
    shutil.copytree(PROJECT / "src", source.root, dirs_exist_ok=True)
    shutil.copytree(PROJECT / "schemas", source.root / "vault_lint/schemas")
    rules, settings = "vault_lint/rules/core.py", "vault_lint/config/settings.py"
    detection = "vault_lint/profiles/detection.py"
    [marker] = re.findall(r'`(\("zettel", .*)`', (PROJECT / "CONTRIBUTING.md").read_text("utf-8"))
    source.write(
        {
            detection: source.read(detection).replace("tests = (", f"tests = ({marker},"),
            "vault_lint/rules/titles.py": rule,
            rules: source.read(rules).replace("upkeep,", "upkeep, titles,"),
            settings: source.read(settings).replace("PROFILE_NAMES = (", 'PROFILE_NAMES = ("zettel", '),
            "vault_lint/profiles/zettel/__init__.py": profile,
        }
    )
    changed = {"PYTHONPATH": str(source.root)}
    box.write({"cards/Leek.md": "# Leek\n\n# Onion\n", ".zettel": ""})
    assert "Bad:" in box.spawn("rule", "second-title", env=changed).out
    selected = box.spawn("--select", "second-title", env=changed)
    assert "cards/Leek.md:3:3: warning[second-title]" in selected.out, selected.err
    assert "+## Onion" in box.spawn("fix", "--dry-run", "--select", "second-title", env=changed).out
    for flags in ((), ("--profile", "zettel")):
        outcome = box.spawn("check", *flags, env=changed)
        assert "error[orphan-note]" in outcome.out and "(profile zettel)" in outcome.out, outcome.err

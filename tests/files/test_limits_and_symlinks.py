"""Past a limit we say so and report no false error; and no message names a file outside the repository."""

import pytest

LINKS = "[[Glaze ordres]] [[old/Glaze orders]] [[Glaze orders]] [[Twin]] [a](Glaze%20orders.md) [[C#1]]\n"


@pytest.fixture
def shelf(box):
    names = ("ledgers/Glaze orders.md", "ledgers/Twin.md", "ledgers/C#1.md", "more/Twin.md")
    box.write({f"../outside/{name}": "x\n" for name in names})
    (box.root / "shelf").symlink_to("../outside")
    return box


@pytest.mark.parametrize(
    "command",
    [
        *(f"check --format {name}" for name in ("text", "json", "grouped", "sarif", "note")),
        "check --staged",
        "fix --unsafe-fixes --dry-run",
        "links",
        "links --format json",
        "status --format json",
        "status --format html",
        "mv Twin Other.md",
        "rm Home.md --to Twin",
        "review --stamp Twin",
    ],
)
def test_no_output_names_a_file_behind_a_symlink_that_leaves_the_repository(shelf, command):
    shelf.stage(
        {
            "Home.md": LINKS,
            "a/very/long/way/down/here/Twin.md": "x\n",
            ".vault-lint.toml": 'reader = "both"\n',
        }
    )
    outcome = shelf.run(*command.split())
    assert outcome.out + outcome.err
    assert not [word for word in ("ledgers", "more/", 'mean "Glaze') if word in outcome.out + outcome.err]


def test_a_link_that_spells_the_path_is_shown_with_it(shelf):
    assert shelf.commit({"Home.md": "[[shelf/more/Twin]]\n"}).run("links").out.count("shelf/more/Twin") == 2


def test_too_many_files_behind_a_symlink(shelf, monkeypatch):
    shelf.commit({"Home.md": "[[Glaze orders]] [[shelf/more/Twin]] ![[gone.png]]\n"})
    assert shelf.run("check").code == 1
    monkeypatch.setattr("vault_lint.files.walk.MAX_SYMLINKED_FILES", 0)
    outcome = shelf.run("check")
    assert outcome.code == 0 and "shelf leads to over" in outcome.err and "0 errors" in outcome.out


@pytest.mark.parametrize(("depth", "rule"), [(8, "broken-reference"), (9, "unreadable-file")])
def test_nested_admonitions(box, depth, rule):
    text = "[[Gone]]\n"
    for level in range(depth):
        text = f"{'`' * (3 + level)}ad-note\n{text}{'`' * (3 + level)}\n"
    found = box.write({"A.md": text}).report()
    assert [(finding["rule"], finding["severity"]) for finding in found] == [(rule, "warning")]


def test_a_long_chain_of_mkdocs_configs(box):
    box.write({f"{n}.yml": f"INHERIT: {n + 1}.yml\n" for n in range(9)} | {"9.yml": "site_name: a\n"})
    outcome = box.write({"mkdocs.yml": "INHERIT: 0.yml\n", "docs/index.md": "[a](gone.md)\n"}).run("check")
    assert outcome.code == 0 and "chain of over 8" in outcome.err


def test_frontmatter_that_is_too_long_to_repair(box):
    (finding,) = box.write({"A.md": f"---\na: b: c\nd: {'e' * 70_000}\n---\n"}).report()
    assert "no repair is tried" in finding["message"]

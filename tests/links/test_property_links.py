"""`resolve-by` and `link-properties`, and the commands that follow them."""

import pytest

CONFIG = {
    ".vault-lint.toml": 'resolve-by = ["title", "aliases"]\nlink-properties = ["related", "meta.from"]\n'
}
KILN = "---\ntitle: 'C# kiln'\naliases: [Oven, Wheel]\n---\n## Heat\n"


def related(value):
    return f"---\nrelated: {value}\n---\n"


def test_a_property_names_a_note_unless_a_file_does(box):
    home = "[[c# KILN]]\n[[oven#Heat]]\n[[Oven#Cold]]\n[x](Oven)\n[[Wheel#Rim]]\n"
    box.write({**CONFIG, "k1.md": KILN, "Wheel.md": "## Rim\n", "Home.md": home})
    assert box.findings() == [("Home.md", 3, "broken-heading"), ("Home.md", 4, "broken-link")]
    assert box.run("rm", "k1.md").code == 2
    assert box.run("mv", "k1.md#Heat", "k1.md#Fire").code == 0
    assert "[[oven#Fire]]" in box.read("Home.md")


def test_a_shared_name_is_ambiguous_and_not_guessed(box):
    box.write({**CONFIG, "k1.md": KILN, "k2.md": KILN, "Home.md": "[[Oven]]\n"})
    assert box.findings() == [("Home.md", 1, "ambiguous-link")]
    box.run("fix")
    assert box.read("Home.md") == "[[Oven]]\n"


def test_a_move_that_takes_a_title_keeps_its_links(box):
    box.write({**CONFIG, "k1.md": KILN, "other.md": "", "Home.md": "[[Oven]]\n"})
    assert box.run("mv", "other.md", "Oven.md").code == 0
    assert box.read("Home.md") == "[[k1]]\n"


def test_losing_a_name_fails_the_gate_though_unwritten_links_pass(box):
    config = {name: text + 'unwritten-links = "info"\n' for name, text in CONFIG.items()}
    box.commit({**config, "k1.md": KILN, "Home.md": "[[Oven]]\n"}).stage(
        {"k1.md": KILN.replace("Oven", "Stove")}
    )
    assert box.run("check", "--staged").code == 1


@pytest.mark.parametrize(
    "value",
    [
        "[k1, Oven, 12]",
        "raw/",
        ".github/ci.yml",
        "k1#Heat",
        "https://example.org/x",
        "doi:10.1/x",
        '"#tag"',
        "",
        "[]",
    ],
)
def test_plain_values_that_are_no_fault(box, value):
    files = {"k1.md": KILN, "12.md": "", "raw/a.md": "", ".github/ci.yml": ""}
    assert box.write({**CONFIG, **files, "a.md": related(value)}).findings() == []


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (related("[a, kiln]"), related('[a, "oven, big"]')),
        (related("'pages/kiln.md'").replace("\n", "\r\n"), related("'b/oven, big.md'").replace("\n", "\r\n")),
        ('---\nmeta:\n  - from: "kiln#Heat"\n---\n', '---\nmeta:\n  - from: "oven, big#Heat"\n---\n'),
        ('+++\nrelated = ["kiln"]\n+++\n', '+++\nrelated = ["oven, big"]\n+++\n'),
    ],
)
def test_a_move_rewrites_a_plain_name(box, old, new):
    box.write({**CONFIG, "a.md": old, "pages/kiln.md": "## Heat\n"})
    assert box.run("mv", "pages/kiln.md", "b/oven, big.md").code == 0
    assert box.read("a.md") == new


def test_other_commands_follow_a_plain_name(box):
    box.commit(
        {
            **CONFIG,
            "a.md": related("[kiln#Heat, raw/]"),
            "kiln.md": "## Heat\n",
            "oven.md": "## Up, fast\n",
            "raw/t.md": "",
        }
    )
    assert box.run("mv", "kiln.md#Heat", "kiln.md#Up, fast").code == 0
    assert box.run("rm", "kiln.md", "--to", "oven.md").code == 0
    assert box.run("mv", "raw", "sources").code == 0
    assert box.read("a.md") == related('["oven#Up, fast", sources/]')


def test_the_cache_follows_the_config(box):
    assert box.commit({"a.md": related("gone")}).findings() == []
    assert box.write(CONFIG).findings() == [("a.md", 2, "broken-link")]
    assert box.write({".vault-lint.toml": ""}).findings() == []

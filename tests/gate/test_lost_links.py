"""A link that reached a file before a change, and does not after it, fails the gate in every reader."""

import pytest

CONFIG = ".vault-lint.toml"
OBSIDIAN = {".obsidian/app.json": "{}"}
HUGO = {"hugo.toml": 'baseURL = "https://example.org/"\n'}
MKDOCS = {"mkdocs.yml": "site_name: Kilns\nhooks: [hook.py]\n", "hook.py": ""}
OKF = {"index.md": '---\nokf_version: "0.2"\n---\n'}
HIDDEN = {".obsidian/app.json": '{"userIgnoreFilters": ["Old/"]}'}
TEMPLATES = {**OBSIDIAN, ".obsidian/templates.json": '{"folder": "Old"}'}
# Each is a vault's other files, the note with the link, its text, and the file that it reaches.
LINKS = {
    "dead heading": (OBSIDIAN, "A.md", "[[Kiln#Gone]]", "Kiln.md"),
    "allowed to be missing": ({CONFIG: 'allow-missing = ["Kiln"]'}, "A.md", "[[Kiln]]", "Kiln.md"),
    "hidden": (HIDDEN, "Old/A.md", "[[Kiln]]", "Kiln.md"),
    "template": (TEMPLATES, "Old/A.md", "![[kiln.png]]", "kiln.png"),
    "route": (HUGO, "content/a.md", "[k](/kiln/)", "content/kiln.md"),
    "route beside Obsidian": (HUGO | OBSIDIAN, "content/a.md", "[k](/kiln/)", "content/kiln.md"),
    "site with hooks": (MKDOCS, "docs/a.md", "[k](kiln.md)", "docs/kiln.md"),
    "okf": (OKF, "a.md", "[k](kiln.md)", "kiln.md"),
    "dendron": ({"dendron.yml": "version: 5\n"}, "a.md", "[[kiln]]", "kiln.md"),
    "logseq beside Obsidian": (
        {"logseq/config.edn": "{}", **OBSIDIAN},
        "pages/a.md",
        "[[Kiln|k]]",
        "pages/Kiln.md",
    ),
    "leftover .obsidian": ({"In/.obsidian/app.json": "{}", **OBSIDIAN}, "In/A.md", "[[Kiln]]", "Kiln.md"),
}


def severities(box):
    return [
        (found["path"], found["severity"]) for found in box.report("--staged", "--ignore", "weakened-check")
    ]


@pytest.mark.parametrize(("files", "source", "text", "target"), LINKS.values(), ids=LINKS)
def test_it_is_an_error_unless_the_owner_has_chosen(box, files, source, text, target):
    box.commit({**files, source: f"{text} [[Ghost]]\n", target: "Hot.\n"}).stage({target: None})
    assert severities(box) == [(source, "error")]
    assert box.run("--staged").out.count(f"{target} is deleted") == 1
    config = files.get(CONFIG, "")
    levels = '\nrules = { broken-link = "warning", missing-attachment = "warning" }'
    box.git("reset", "-q", "--hard")
    assert severities(box.commit({CONFIG: config + levels}).stage({target: None})) == [(source, "warning")]
    assert severities(box.stage({CONFIG: f'{config}\nexclude = ["{source}"]'})) == []


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("---\ncover: img/kiln.png\n---\n", ["warning"]),
        ("%% ![[kiln.png]] %%", ["info"]),
        ("```leaflet\nimage: [[kiln.png]]\n```\n", ["warning"]),
        ("```gallery\npath: img\n```\n", []),
    ],
)
def test_what_is_not_shown_as_a_link_is_less(box, text, expected):
    box.commit({**OBSIDIAN, "A.md": text, "img/kiln.png": "x"}).stage({"img/kiln.png": None})
    assert [severity for _, severity in severities(box)] == expected


def test_a_comment_suppresses_it(box):
    box.commit({**HIDDEN, "Old/A.md": "[[Kiln]] %% vault-lint: ignore[broken-link] %%", "Kiln.md": "x"})
    assert severities(box.stage({"Kiln.md": None})) == []


@pytest.mark.parametrize(
    "redirect",
    [
        {"content/oven.md": "---\naliases: [/kiln/]\n---\n"},
        {"static/_redirects": "/kiln/ /a/ 301\n"},
        {"netlify.toml": '[[redirects]]\nfrom = "/kiln/*"\nto = "/a/"\n'},
    ],
)
def test_a_redirect_keeps_the_address_alive(box, redirect):
    box.commit(
        {**HUGO, "content/a.md": "[k](/kiln/)\n[p](/pots/)", "content/kiln.md": "x", "content/pots.md": "y"}
    )
    box.stage({"content/kiln.md": None, "content/pots.md": None, **redirect})
    assert box.findings("--staged") == [("content/a.md", 2, "broken-link")]


def test_in_logseq_a_link_makes_its_page(box):
    box.commit({"logseq/config.edn": "{}", "pages/a.md": "- [[Kiln]]", "pages/Kiln.md": "- x"})
    assert severities(box.stage({"pages/Kiln.md": None})) == []


def test_it_is_lost_if_one_of_two_readers_loses_it(box):
    box.commit({**OBSIDIAN, **MKDOCS, "docs/a.md": "[k](kiln.md)", "docs/kiln.md": "Hot.\n"})
    assert severities(box.stage({"docs/kiln.md": None, "docs/x/kiln.md": "Hot.\n"})) == [
        ("docs/a.md", "error")
    ]


SECTION = "## Glazes\n\nTenmoku needs [iron](iron.md), as in [[#Firing]].\n"


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ({"A.md": "# Firing\n", "B.md": "# Firing\n" + SECTION}, []),
        ({"A.md": "# Firing\n", "x/B.md": "# Firing\n" + SECTION.replace("iron.md", "../iron.md")}, []),
        ({"A.md": "# Firing\n", "B.md": SECTION}, [("B.md", 3, "broken-heading")]),
        ({"A.md": "# Firing\n", "B.md": "# Firing\n" + SECTION.replace(" as in", "\nas in")}, []),
        ({"B.md": "# Firing\n" + SECTION}, [("B.md", 4, "broken-link")]),
        ({"A.md": "# Firing\n", "B.md": "Other words on [iron](iron.md).\n"}, [("B.md", 1, "broken-link")]),
    ],
)
def test_moved_text_answers_only_for_what_the_move_broke(box, change, expected):
    assert (
        box.commit({**OBSIDIAN, "A.md": "# Firing\n" + SECTION}).stage(change).findings("--staged")
        == expected
    )


def test_text_may_move_into_the_note_that_it_links_to(box):
    box.commit({**OBSIDIAN, "A.md": "Kept.\n\n- See [[B#No]]\n", "B.md": "Text.\n"})
    assert box.stage({"A.md": "Kept.\n", "B.md": "Text.\n\n> See [[B#No]]\n"}).findings("--staged") == []


def test_file_names_do_not_narrow_a_hook_but_folders_do(box):
    box.commit({"a/A.md": "[[Kiln]]", "b/B.md": "[[Kiln]]", "Kiln.md": "x", "C.md": ""}).stage(
        {"Kiln.md": None}
    )
    hook = {"env": {"GIT_INDEX_FILE": ".git/index"}}
    assert [path for path, *_ in box.findings("--hook", "C.md", "Kiln.md", **hook)] == ["a/A.md", "b/B.md"]
    assert [path for path, *_ in box.findings("--hook", "b", "C.md", **hook)] == ["b/B.md"]


def test_a_hidden_note_with_a_finding_counts_as_checked(box):
    settings = {".obsidian/app.json": '{"userIgnoreFilters": ["Old/"]}'}
    box.commit({**settings, "Old/A.md": "[[Kiln]]\n", "Kiln.md": "Hot.\n"}).stage({"Kiln.md": None})
    assert "Checked the 1 file that" in box.run("check", "--staged").out

"""`merge`: no text is lost, every link reaches the text that it meant, and nothing private is exposed."""

import json
import re

import pytest

from sandbox import conforms

OBSIDIAN = {".obsidian/app.json": "{}"}


def merged(box, kiln, oven, others=None):
    box.write({**OBSIDIAN, "Kiln.md": kiln, "old/Oven.md": oven, **(others or {})})
    before = box.findings()
    outcome = box.run("merge", "old/Oven.md", "Kiln.md")
    assert outcome.code == 0, outcome.err
    assert not (box.root / "old/Oven.md").exists()
    assert len(box.findings()) <= len(before), box.report()
    return box.read("Kiln.md")


def front(lines, body=""):
    return f"---\n{lines}\n---\n{body}"


def test_dry_run_json_commit_and_undo(box):
    files = {
        "Kiln.md": "Hot.\n",
        "Oven.md": "Warm.\n",
        "Stove.md": "Mild.\n",
        "A.md": "[[Oven|it]] [[Stove]]\n",
    }
    before = box.commit({**OBSIDIAN, **files}).tree()
    plan = conforms(box.run("merge", "Oven", "Stove", "Kiln", "--dry-run", "--format", "json").json, "plan")
    assert (plan["deletes"], box.tree()) == ([{"path": "Oven.md"}, {"path": "Stove.md"}], before)
    assert box.run("merge", "Oven", "Stove", "Kiln", "--commit").code == 0
    assert (box.read("Kiln.md"), box.read("A.md")) == ("Hot.\n\nWarm.\n\nMild.\n", "[[Kiln|it]] [[Kiln]]\n")
    assert box.git("status", "--short") == ""
    assert (box.run("undo").code, box.tree()) == (0, before)


@pytest.mark.parametrize(
    ("kiln", "oven", "after"),
    [
        ("Hot.", "Warm.", "Hot.\n\nWarm."),
        ("\ufeffHot.\r\n", "\ufeffWarm.\nMild.\n", "\ufeffHot.\r\n\r\nWarm.\r\nMild.\r\n"),
        ("Hot.\n", "\ufeff---\r\na: 1\r\n---\r\nWarm.\r\n", "---\na: 1\n---\nHot.\n\nWarm.\n"),
        ("Hot.\n", b"Caf\xe9\n", "Hot.\n\nCaf\udce9\n"),
        ("", "Warm.\n", "Warm.\n"),
        ("Hot.\n", "", "Hot.\n"),
        ("---\na: 1\n---", "Warm.\n", "---\na: 1\n---\nWarm.\n"),
        ("- a\n", "    code\n", "- a\n\n***\n\n    code\n"),
        ("Hot.\n", "```\nopen\n", "Hot.\n\n```\nopen\n"),
        ("---\na: [\n---\nHot.\n", "Warm.\n", "---\na: [\n---\nHot.\n\nWarm.\n"),
        ("", "---\n---\n---\nText\n\n---\n", "\n---\nText\n\n---\n"),
    ],
)
def test_bodies(box, kiln, oven, after):
    assert merged(box, kiln, oven) == after


@pytest.mark.parametrize(
    ("kiln", "oven", "after"),
    [
        ("tags: [a, b]", "Tags: ['#A', c, d]", "tags: [a, b, c, d]"),
        ("tags:\n  - a # why", "tags: b", "tags:\n  - a # why\n  - b"),
        ("tags: a, b", "tags: [b, c, null]", "tags:\n  - a\n  - b\n  - c"),
        ("aliases: A", "aliases: B", "aliases:\n  - A\n  - B"),
        ("a:", "a: 1\nzip: 007 # old\n# note\nb: |\n  x # y", "a: 1\nzip: 007\nb: |\n  x # y\n# old\n# note"),
        ("a: 1", "b: &x 2\nc: *x", "a: 1\nb: &x 2\nc: *x"),
        ("a: 1", "a: &x 1\nc: *x", "a: 1\nc: 1"),
        ("up: ['[[Kiln]]']", "up: ['[[Oven]]', '[[./p.png]]']", "up: ['[[Kiln]]', \"[[./old/p.png]]\"]"),
    ],
)
def test_properties(box, kiln, oven, after):
    assert merged(box, front(kiln), front(oven), {"old/p.png": "x", "p.png": "y"}) == front(after)


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
@pytest.mark.parametrize(
    "oven",
    ['+++\ntags = ["b"]\nby = "me"\n[size]\nwide = 2\n+++\n', front("tags: b\nby: me\nsize: {wide: 2}")],
)
def test_toml_takes_properties_above_its_tables(box, oven, ending):
    kiln = "+++\ntags = [\n  'a', # why\n]\n\n[params]\nx = 1\n+++\n"
    after = kiln.replace("'a'", "'a', \"b\"").replace("]\n\n", ']\nby = "me"\nsize = {wide = 2}\n\n')
    assert merged(box, kiln.replace("\n", ending), oven) == after.replace("\n", ending)


def test_a_shared_heading_keeps_an_anchor_that_obsidian_and_github_both_read(box):
    others = {"A.md": "[x](old/Oven.md#care)", ".vault-lint.toml": 'reader = "both"'}
    assert merged(box, "## Care\n", "## Care\n", others) == "## Care\n\n## Care-Oven\n"
    assert box.read("A.md") == "[x](Kiln.md#care-oven)"


def test_a_comment_that_comes_to_hide_intos_findings_is_listed(box):
    box.write({"Kiln.md": "[[Gone]]\n", "Oven.md": "%% vault-lint: ignore-file[broken-link] %%\n"})
    assert "ignore-file[broken-link] covers all of Kiln.md" in box.run("merge", "Oven", "Kiln").err


def test_into_wins_a_clash_and_the_dropped_value_is_printed(box):
    box.write(
        {
            "Kiln.md": front("heat: high"),
            "Oven.md": "+++\nheat = 'low' # why\nsize = 2\npublish = true\npermalink = 'o'\n+++\n",
        }
    )
    outcome = box.run("merge", "Oven.md", "Kiln.md")
    assert box.read("Kiln.md") == front("heat: high\nsize: 2\n# why")
    assert 'dropped heat: "low"' in outcome.err
    assert "dropped publish: true" in outcome.err


def test_footnotes_and_block_ids_are_kept_apart(box):
    kiln = "Hot.[^1] ^a\n\n[^1]: Very.\n"
    oven = "Warm.[^1] `[^1]` [[#^a]] [^a-z] ^A\n\n[^1]: Fairly.\n"
    after = merged(box, kiln, oven, {"A.md": "[[Kiln#^a]] ![[Oven#^a]]"})
    assert after == kiln + "\nWarm.[^1-2] `[^1]` [[#^A-2]] [^a-z] ^A-2\n\n[^1-2]: Fairly.\n"
    assert box.read("A.md") == "[[Kiln#^a]] ![[Kiln#^A-2]]"


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_link_definitions_are_kept_apart(box, ending):
    kiln = "[a][1] [same] [text]\n\n[1]: https://a.example\n[same]: https://s.example\n"
    oven = "[b][1] [1] [1][] [1](#) `[1]` [same] [x][text]\n\n[1]: https://b.example\n[same]: https://s.example\n"
    oven += "[text]: https://t.example\n"
    after = (
        "\n[b][1-2] [1][1-2] [1][1-2] [1](#) `[1]` [same] [x][text-2]\n\n[1-2]: https://b.example\n"
        "[same]: https://s.example\n[text-2]: https://t.example\n"
    )
    texts = (text.replace("\n", ending) for text in (kiln, oven))
    assert merged(box, *texts) == (kiln + after).replace("\n", ending)


def test_links_to_a_shared_heading_reach_the_text_that_they_meant(box):
    bookmark = {"items": [{"type": "file", "path": "old/Oven.md", "subpath": "#Care"}]}
    card = {"nodes": [{"id": "1", "type": "file", "file": "old/Oven.md", "subpath": "#Care"}]}
    others = {
        "A.md": "[[Kiln#Care]] [[Oven#Care|it]]",
        "B.canvas": json.dumps(card),
        ".obsidian/bookmarks.json": json.dumps(bookmark),
    }
    after = merged(
        box, "## Care\n## Use\n[[Oven#Care]]\n", "## Care\n## Use\n[[#Care]] [[Kiln#Care]]\n", others
    )
    assert after == (
        "## Care\n## Use\n[[Kiln#Care (Oven)]]\n\n## Care (Oven)\n## Use\n[[#Care (Oven)]] [[Kiln#Care]]\n"
    )
    assert box.read("A.md") == "[[Kiln#Care]] [[Kiln#Care (Oven)|it]]"
    for name in ("B.canvas", ".obsidian/bookmarks.json"):
        assert '"Kiln.md", "subpath": "#Care (Oven)"' in box.read(name)


def test_numbered_anchors_on_github(box):
    files = {"Kiln.md": "## Care\n", "Oven.md": "## Care\n\n## Care\n", "A.md": "[x](Oven.md#care-1)\n"}
    box.write({".vault-lint.toml": 'reader = "github"', **files})
    assert box.run("merge", "Oven.md", "Kiln.md").code == 0
    assert box.read("Kiln.md") == "## Care\n\n## Care\n\n## Care (Oven)\n"
    assert box.read("A.md") == "[x](Kiln.md#care-oven)\n"


def test_a_heading_that_holds_a_link_keeps_its_own_links(box):
    merged(
        box,
        "Hot.\n",
        "## See [[Oven]]\n",
        {"A.md": "[[Oven#See Oven]] [[B#On Oven]]", "B.md": "# On [[Oven]]"},
    )
    assert box.read("A.md") == "[[Kiln#See Kiln]] [[B#On Kiln]]"


def test_embeds(box):
    after = merged(box, "## Care\n![[Oven]]\n", "Warm. ![[Kiln]]\n", {"A.md": "![[Kiln#Care]] ![[Oven]]"})
    assert after == "## Care\n[[Kiln]]\n\n## Oven\n\nWarm. [[Kiln]]\n"
    assert box.read("A.md") == "![[Kiln#Care]] ![[Kiln]]"


def test_links_are_rebased_and_namesakes_stay_apart(box):
    others = {"old/p.png": "x", "old/Log.md": "", "Log.md": ""}
    after = merged(box, "", "![](p.png) [[./Log]] [x](../Log.md) <img src='p.png'>", others)
    assert after == "![](old/p.png) [[./old/Log]] [x](Log.md) <img src='old/p.png'>"


def test_the_baseline_follows_and_the_gate_passes(box):
    box.commit({**OBSIDIAN, "Kiln.md": "[[Gone]]\n", "Oven.md": "[[Gone]] [[Lost]]\n"})
    box.run("check", "--write-baseline")
    box.commit({})
    outcome = box.run("merge", "Oven.md", "Kiln.md")
    assert (outcome.code, "Lost" in outcome.out, box.findings()) == (0, False, [])
    assert box.stage({}).findings("--staged") == []


@pytest.mark.parametrize("has_baseline", [True, False])
def test_links_that_were_dead_already_do_not_block_the_commit(box, has_baseline):
    oven = "Warm.\n\nMild.\n\n[[Oven#Gone]] [[Lost]]\n"
    box.commit({**OBSIDIAN, "Kiln.md": "Hot.\n", "Oven.md": oven, "A.md": "[[Oven#Gone]]\n"})
    if has_baseline:
        box.run("check", "--write-baseline")
    outcome = box.commit({}).run("merge", "Oven.md", "Kiln.md")
    assert (outcome.code, "error" in outcome.out, len(box.findings())) == (0, False, 0 if has_baseline else 3)
    assert box.stage({}).findings("--staged") == []
    assert len(box.stage({"A.md": "[[Kiln#Gone]] [[Kiln#New]]\n"}).findings("--staged")) == 1


def test_a_vault_around_follows(box):
    box.commit({".vault-lint.toml": "", "A.md": "[x](in/Oven.md#^a)", "in/.vault-lint.toml": ""})
    box.commit({"in/Kiln.md": "Hot. ^a\n", "in/Oven.md": "Warm. ^a\n"})
    assert box.run("merge", "in/Oven.md", "in/Kiln.md").code == 0
    assert box.read("A.md") == "[x](in/Kiln.md#^a-2)"


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"Kiln.md": "```\nopen\n"}, "not closed"),
        ({"Kiln.md": "%%\nopen\n"}, "not closed"),
        ({"Kiln.md": "<!--\nopen\n"}, "not closed"),
        ({"Kiln.md": "$$\nopen\n"}, "not closed"),
        ({"Oven.md": front("a: [")}, "frontmatter is not valid"),
        ({"Kiln.md": front("a: ["), "Oven.md": front("b: 1")}, "frontmatter is not valid"),
        ({"Kiln.md": "+++\na = 1\n+++\n", "Oven.md": front("b: [1, null]")}, "TOML"),
        ({"Oven.md": front("excalidraw-plugin: parsed")}, "a drawing"),
        ({"Oven.md": "Warm.".encode("utf-16")}, "UTF-16"),
        ({"Kiln.md": '<a id="x"></a>', "Oven.md": '<a id="x"></a> [x](#x)'}, "same target"),
        ({".gitignore": "Oven.md"}, "git-ignored"),
        ({".gitattributes": "Oven.md filter=crypt"}, "filter"),
        ({"Oven.md": front("publish: false")}, '"publish"'),
        ({"Kiln.md": front("dg-publish: true")}, '"dg-publish"'),
        ({"Oven.md": front("draft: true")}, '"draft"'),
        ({"mkdocs.yml": "site_name: x\ndocs_dir: .\nexclude_docs: Oven.md"}, "MkDocs"),
    ],
)
def test_refusals(box, files, cause):
    before = box.commit({"Kiln.md": "Hot.\n", "Oven.md": "Warm.\n", **files}).tree()
    outcome = box.run("merge", "Oven.md", "Kiln.md")
    assert (outcome.code, box.tree()) == (2, before)
    assert cause in outcome.err


@pytest.mark.parametrize(
    ("names", "cause"),
    [
        (["Kiln.md"], "name a note"),
        (["Kiln.md", "Kiln"], "into itself"),
        (["p.png", "Kiln.md"], "not a note"),
        (["Kiln.md", "New.md"], "no such file"),
    ],
)
def test_bad_arguments(box, names, cause):
    outcome = box.write({"Kiln.md": "", "p.png": ""}).run("merge", *names)
    assert (outcome.code, cause in outcome.err) == (2, True)


@pytest.mark.parametrize(
    ("folders", "oven", "code"),
    [
        ({"excluded": ["Private"]}, "Secret\n", 2),
        ({"included": ["Public"]}, "Secret\n", 2),
        ({"included": ["Public"], "excluded": ["Private"]}, "---\npublish: true\n---\nKnown\n", 0),
        ({"excluded": ["Private", "Public"]}, "Secret\n", 0),
    ],
)
def test_the_folders_of_obsidian_publish_count(box, folders, oven, code):
    settings = {".obsidian/publish.json": json.dumps(folders)}
    box.write({**OBSIDIAN, **settings, "Private/Oven.md": oven, "Public/Kiln.md": "Hot\n"})
    outcome = box.run("merge", "Private/Oven.md", "Public/Kiln.md")
    assert outcome.code == code and ("left out of Obsidian Publish" in outcome.err) == bool(code)
    assert (box.read("Public/Kiln.md") == "Hot\n") == bool(code)


@pytest.mark.parametrize("own", ["python: [2.70]", "python:\n  - 2.70", "python: 2.70", "python:"])
def test_numbers_stay_as_typed(box, own):
    box.write({"Kiln.md": front(own), "Oven.md": front("python: [3.10, 1e3, 0x1F]")})
    assert box.run("merge", "Oven.md", "Kiln.md").code == 0
    assert re.findall(r"\d[\w.]*", box.read("Kiln.md")) == ["2.70"] * ("2" in own) + ["3.10", "1e3", "0x1F"]

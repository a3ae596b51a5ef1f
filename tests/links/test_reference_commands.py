"""References in check, the gate, links, fix and mv."""

import json

import pytest

import vault_lint
from sandbox import conforms

BOOKMARKS = ".obsidian/bookmarks.json"
TEMPLATER = ".obsidian/plugins/templater-obsidian/data.json"


def query(text):
    return f"```dataview\n{text}\n```\n"


def referring_to(folder, note):
    """Files that name a folder and the note in it in every way, each with the escapes of its place."""
    path = f"{folder}/{note}"
    single = f"file.inFolder('{folder.replace(chr(39), chr(92) + chr(39))}')"
    in_yaml = f'!file.hasLink("{note}")'.replace("'", "''")
    return {
        f"{path}.md": "# Sowing\n",
        ".obsidian/app.json": f'\ufeff{{\r\n\t"attachmentFolderPath" : "{folder}/empty"\r\n}}',
        ".obsidian/daily-notes.json": f'{{"folder":"/{folder}/","template":"{path}"}}',
        ".obsidian/bookmarks.json": f'{{"items":[{{"items":[{{"path":"{path}.md","title":"x"}}]}}]}}',
        TEMPLATER: f'{{"folder_templates": [{{"folder": "{folder}", "template": "{path}.md"}}]}}',
        "All.base": f"filters:\n  or:\n    - {json.dumps(single)}\n    - '{in_yaml}'\n"
        f'    - file.path == "{path}.md"\n',
        "Board.md": query(f'LIST FROM "{folder}" OR "{path}" OR [[{note}]]') + f"`= [[{path}#Sowing]].x`\n",
        "Tip.md": f'---\nsee:\n  - at: {path}.md\nbanner: "![[{note}]]"\n---\n'
        f"```ad-tip\n[[{note}|it]]\n```\n",
        "Map.canvas": json.dumps({"nodes": [{"type": "text", "text": query(f'LIST FROM "{folder}"')}]}),
    }


def encoded(files):
    return {path: text.encode() for path, text in files.items()}


def test_every_kind_follows_a_move_and_undo_restores_it(box):
    box.commit(referring_to("Crops", "Leek"))
    before = box.tree()
    assert box.run("mv", "Crops", "Al's beds").err == ""
    assert box.tree() == encoded(referring_to("Al's beds", "Leek"))
    assert box.run("undo").code == 0
    assert box.tree() == before
    assert box.run("mv", "Crops/Leek.md", "Crops/Al's leek.md").err == ""
    assert box.tree() == encoded(referring_to("Crops", "Al's leek"))


def test_every_kind_is_gated_and_fixed_from_history(box):
    box.commit({**referring_to("Crops", "Leek"), ".obsidian/app.json": "{}"})
    assert box.findings() == []
    box.git("mv", "Crops", "Plants")
    box.git("mv", "Plants/Leek.md", "Plants/Onion.md")
    found = box.report("--staged")
    assert {(one["rule"], one["severity"]) for one in found} == {("broken-reference", "warning")}
    assert len(found) == 16
    assert box.report() and box.run("fix").code == 0
    expected = {**referring_to("Plants", "Onion"), ".obsidian/app.json": "{}"}
    expected["Tip.md"] = expected["Tip.md"].replace("Plants/Onion.md", "Crops/Leek.md")  # it is no finding
    assert box.tree() == encoded(expected)


def test_a_renamed_heading_is_followed_into_queries(box):
    box.write({"Leek.md": "# Sowing\n", "A.base": """filters: 'file.hasLink("Leek#Sowing")'\n"""})
    assert box.run("mv", "Leek.md#Sowing", "#Al's way").err == ""
    assert box.read("A.base") == """filters: 'file.hasLink("Leek#Al''s way")'\n"""


def test_a_bookmark_follows_its_heading(box):
    def bookmarks(heading):
        items = [
            {"subpath": f"#{heading}", "path": "Leek.md"},
            {"items": [{"path": "Leek.md", "subpath": f"#Leek#{heading}"}]},
            {"path": "Leek.md", "subpath": "#Leek"},
            {"path": "Leek.md", "subpath": "#^Sowing"},
            {"path": "Kale.md", "subpath": "#Sowing"},
        ]
        return ("\ufeff" + json.dumps({"items": items}, indent="\t").replace("\n", "\r\n")).encode()

    box.write(
        {"Leek.md": "# Leek\n## Sowing\nA ^Sowing\n", "Kale.md": "# Sowing\n", BOOKMARKS: bookmarks("Sowing")}
    )
    assert box.run("mv", "Leek.md#Sowing", "#When to sow").err == ""
    assert box.tree()[BOOKMARKS] == bookmarks("When to sow")


def test_a_link_to_a_block_does_not_follow_the_heading_of_the_same_name(box):
    box.write(
        {"Leek.md": "## Summary\n\nSow early. ^summary\n", "A.md": "[[Leek#^summary]] [[Leek#Summary]]"}
    )
    assert box.run("mv", "Leek.md#Summary", "#Gist").code == 0
    assert box.read("A.md") == "[[Leek#^summary]] [[Leek#Gist]]"


def test_canvas_settings_and_templaters_lists_follow_a_move(box):
    def settings(folder):
        lists = {
            "enabled_templates_hotkeys": ["", {"template": f"{folder}/A.md"}],
            "ignore_folders_on_creation": [{"folder": folder}],
        }
        canvas = {"newFileLocation": "folder", "newFileFolderPath": folder}
        return {
            f"{folder}/A.md": "",
            TEMPLATER: json.dumps(lists),
            ".obsidian/canvas.json": json.dumps(canvas),
        }

    assert box.write(settings("Forms")).run("mv", "Forms", "Tpl").err == ""
    assert box.tree() == encoded(settings("Tpl"))


@pytest.mark.parametrize("name", ["bookmarks", "daily-notes", "app"])
def test_invalid_settings_get_one_notice(box, name):
    checked = box.write({"A.md": "A.\n", f".obsidian/{name}.json": '{\n"folder": "Gone",\n}'}).run("check")
    assert checked.code == 0
    assert checked.err.count(f"{name}.json cannot be read (line 2: remove the comma") == 1


def test_the_gate_names_the_folder_that_a_query_lost(box):
    box.commit({"In/a.md": "A.\n", "Old/b.md": "B.\n", "Q.md": query('LIST FROM "In" OR "Old"')})
    box.git("mv", "In", "Out")
    box.git("rm", "-r", "Old")
    causes = [one["message"].partition("; ")[2] for one in box.report("--staged")]
    assert causes == ["the folder In is moved in this commit", "the folder Old is deleted in this commit"]


@pytest.mark.parametrize(
    ("count", "where"), [(2, "lines 1 and 2"), (11, "lines 1, 2, 3, 4, 5, 6, 7, 8 and 3 more")]
)
def test_a_notice_lists_the_lines_that_still_name_a_path(box, count, where):
    box.write({"Crops/Leek.md": "", "run.sh": "cat Crops/Leek.md\n" * count})
    assert box.run("mv", "Crops", "Plants").err.endswith(f" on {where}\n")


def test_an_emptied_folder_refuses_no_move_and_is_not_taken_for_renamed(box):
    box.commit({"In/a.md": "A.\n", "Done/b.md": "B.\n", "Done/c.md": "C.\n", "Q.md": query('LIST FROM "In"')})
    assert box.run("mv", "In/a.md", "Done/").code == 0
    box.commit({})
    if (box.root / "In").exists():
        (box.root / "In").rmdir()
    assert [one["fix"] for one in box.report()] == ["unsafe"]
    (box.root / "In").mkdir()
    assert box.findings() == []


def test_what_git_ignores_or_a_template_computes_is_no_fault(box):
    sources = 'LIST FROM "private/2026" OR "{{date}}" OR [[private/Diary]] OR "later" OR\n"Gone"'
    box.commit({"Q.md": query(sources), "Q2.md": "---\ncover: gone.png\n---\n"})
    box.commit({".gitignore": "private/\n", ".vault-lint.toml": 'allow-missing = ["later"]\n'})
    assert box.findings() == [("Q.md", 3, "broken-reference")]
    box.write({".gitignore": "private/\nGone/\n"})
    assert box.findings() == []


@pytest.mark.parametrize(
    ("outer", "inner", "path", "is_ignored"),
    [
        ("a/private/", "!*.md", "a/private/x.md", True),
        ("*.pdf", "!b/", "a/b/x.pdf", True),
        ("a/b/*", "", "a/b", True),
        ("b/", "!b/", "a/b/x.pdf", False),
        ("*\n!*/\n!*.md\n!.gitignore", "", "a/x.md", False),
    ],
)
def test_exceptions_in_gitignore_files_count_as_in_git(box, outer, inner, path, is_ignored):
    box.commit({".gitignore": outer, "a/.gitignore": inner, "Q.md": query(f'LIST FROM "{path}"')})
    assert box.findings() == ([] if is_ignored else [("Q.md", 2, "broken-reference")])


@pytest.mark.parametrize("ignored", [".obsidian/", ".obsidian/plugins"])
def test_ignored_settings_follow_a_move_and_keep_templates_unchecked(box, ignored):
    files = {
        TEMPLATER: '{"templates_folder": "Forms", "user_scripts_folder": "gone"}',
        "Forms/A.md": "[[Who]]\n",
    }
    box.commit({**files, ".gitignore": ignored, ".obsidian/app.json": "{}"})
    moved = box.run("mv", "Forms", "Tpl", "--commit")
    assert (moved.code, moved.err) == (0, "")
    assert json.loads(box.read(TEMPLATER))["templates_folder"] == "Tpl"
    assert "Who" not in moved.out
    assert box.findings() == []


def test_settings_can_be_named_and_baselined_but_not_moved(box):
    box.commit({".obsidian/templates.json": '{\n"folder": "Form"}', "Forms/A.md": "", "B.md": "B.\n"})
    [found] = box.report(".obsidian/templates.json")
    assert (found["line"], found["message"]) == (2, 'there is no folder "Form"; did you mean "Forms"?')
    assert box.run("mv", ".obsidian/templates.json", "t.json").code == 2
    assert box.run("check", "--write-baseline").code == 0
    assert box.findings() == []


@pytest.mark.parametrize(
    ("written", "old", "new", "expected"),
    [
        ("img/a.jpg", "posts/img", "pics", "../pics/a.jpg"),
        ("./img/a.jpg", "posts/img/a.jpg", "posts/a, b.jpg", '"./a, b.jpg"'),
        ("img/a.jpg", "posts/May.md", "May.md", "posts/img/a.jpg"),
        ("/posts/img/a.jpg", "posts/img", "pics", "/pics/a.jpg"),
        ("'posts/img/a.jpg'", "posts/img", "Al's", "'Al''s/a.jpg'"),
        ("a.jpg", "posts/img", "pics", "a.jpg"),
        ("a.jpg", "posts/img/a.jpg", "b.jpg", "b.jpg"),
        ("b%20c.jpg", "posts/b c.jpg", "pics/b c.jpg", "../pics/b%20c.jpg"),
        ("d.jpg", "posts/d.jpg", "pics/d.jpg", "../pics/d.jpg"),
    ],
)
def test_a_plain_path_keeps_its_way_of_naming_the_file(box, written, old, new, expected):
    box.write(dict.fromkeys(("posts/img/a.jpg", "posts/b c.jpg", "posts/d.jpg", ".obsidian/x"), ""))
    box.write({"posts/May.md": f"---\nx:\n  cover: {written} # ours\n---\n"})
    assert box.run("mv", old, new).code == 0
    assert (
        box.read(new if new.endswith(".md") else "posts/May.md")
        == f"---\nx:\n  cover: {expected} # ours\n---\n"
    )


def test_a_view_is_checked_and_fixed_from_history(box):
    box.commit(
        {"A.base": "views:\n  - name: Sown\n  - name: All\n", "Home.md": "![[A.base#sown]] [[A.base#All]]\n"}
    )
    assert box.findings() == []
    box.stage({"A.base": "views:\n  - name: In the ground\n  - name: All\n"})
    assert box.findings("--staged") == [("Home.md", 1, "broken-reference")]
    box.run("fix")
    assert box.read("Home.md") == "![[A.base#In the ground]] [[A.base#All]]\n"


def test_a_drawing_needs_its_pictures(box):
    drawing = "---\nexcalidraw-plugin: parsed\n---\n%%\n## Text Elements\n[[Idea]]\n"
    drawing += "## Embedded Files\n1f: [[a.png]]\n%%\n"
    box.write({"Plan.excalidraw.md": drawing})
    assert [found[1:] for found in box.findings()] == [(6, "commented-link"), (8, "broken-reference")]


def test_references_are_listed_only_on_request(box):
    box.write(referring_to("Crops", "Leek"))
    assert box.run("links", "--format", "json").json["links"] == []
    assert vault_lint.load_vault(box.root).backlinks("Crops/Leek.md") == []
    listed = conforms(box.run("links", "--references", "--format", "json").json, "links")["links"]
    assert {one["in"] for one in listed} == {"settings", "base", "query", "frontmatter", "admonition"}
    assert {one["resolved"] for one in listed} == {"Crops", "Crops/Leek.md", None}


def test_a_commit_answers_for_a_bookmarked_heading_or_block(box):
    places = [{"path": "Leek.md", "subpath": place} for place in ("#Sowing", "#^depth", "#Leek")]
    bookmarks = json.dumps({"items": [*places, {"path": "Plan.pdf", "subpath": "#page=2"}]})
    text = "# Leek\n\n## Sowing\n\nDeep. ^depth\n"
    box.commit({".obsidian/bookmarks.json": bookmarks, "Leek.md": text, "Plan.pdf": ""})
    assert box.findings() == []
    box.stage({"Leek.md": "# Leek\n"})
    assert [(found["rule"], found["message"]) for found in box.report("--staged")] == [
        ("broken-reference", f"Leek.md has no {what}; Leek.md is edited in this commit")
        for what in ('heading "Sowing"', 'block "^depth"')
    ]
    assert box.run("fix").code == 0


PLUGIN_SETTINGS = {
    "calendar": '{"weeklyNoteTemplate": "T/Book", "weeklyNoteFolder": "T"}',
    "obsidian-book-search-plugin": '{"templateFile": "T/Book.md"}',
    "obsidian-kanban": '{"new-note-template": "T/Book.md", "new-note-folder": "T"}',
    "obsidian-media-db-plugin": '{"movieTemplate": "T/Book.md", "gameTemplate": "Gone.md"}',
    "obsidian-zotero-desktop-connector": '{"exportFormats": [{"templatePath": "T/Book.md"}]}',
    "periodic-notes": '{"weekly": {"template": "T/Book", "folder": "T"}}',
    "quickadd": '{"choices": [{"choices": [{"templatePath": "T/Book.md", "folder": {"folders": ["T"]}}]}]}',
}


def test_a_template_follows_a_move_in_the_settings_of_each_plugin_that_names_it(box):
    settings = {f".obsidian/plugins/{name}/data.json": text for name, text in PLUGIN_SETTINGS.items()}
    box.commit({**settings, "T/Book.md": "[[Nowhere]]\n", "Home.md": "Text.\n"})
    assert box.run("mv", "T/Book.md", "T/Novel.md").err == box.run("mv", "T", "U").err == ""
    for path, text in settings.items():
        assert box.read(path) == text.replace("Book", "Novel").replace('"T', '"U')
    assert box.findings() == []

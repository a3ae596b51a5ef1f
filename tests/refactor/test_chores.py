"""`mv --regex`, `rm --unused`, and the files that follow a folder or a drawing."""

import json
from unicodedata import normalize

import pytest

from sandbox import Sandbox, conforms

DAYS = {"Days/2025-12-30.md": "[x](About.md)", "Days/2026-01-02.md": "", "Days/About.md": "[[./2026-01-02]]"}


def test_a_pattern_moves_many_files_in_one_write(box):
    before = box.commit({".obsidian/app.json": "{}", "Days/.2025-keep": "", **DAYS}).tree()
    command = ("mv", "--regex", r"^Days/\.?(\d{4})-", r"Days/\1/")
    plan = conforms(box.run(*command, "--dry-run", "--format", "json").json, "plan")
    assert [move["new"] for move in plan["moves"]] == ["Days/2025/12-30.md", "Days/2026/01-02.md"]
    assert box.run(*command, "--commit", cwd="Days").code == 0
    assert (box.read("Days/2025/12-30.md"), box.findings()) == ("[x](../About.md)", [])
    assert (box.git("status", "--short"), box.run("undo").code, box.tree()) == ("", 0, before)


@pytest.mark.parametrize("pattern", ["^Days/", "^Days/(?=2025)"])
def test_what_still_names_a_file_that_a_pattern_moved_is_listed(box, pattern):
    outcome = box.commit({**DAYS, "run.sh": "cat Days/2025-12-30.md"}).run("mv", "--regex", pattern, "Log/")
    assert (outcome.code, "run.sh still mentions" in outcome.err) == (0, True)


@pytest.mark.parametrize(
    ("pattern", "replacement", "cause"),
    [
        (r"\d[\d-]+", "day", "would both become Days/day.md"),
        ("2025-12-30", "about", "Days/About.md exists"),
        ("(", "", "not valid"),
        ("Days", r"\3", "not valid"),
        ("Weeks", "", "no path"),
        (r"\.md$", "", "no extension"),
        ("^Days", "", "not a path"),
        ("^Days", "..", "outside the vault"),
        ("^Secret", "Open", "no longer git-ignored"),
    ],
)
def test_a_pattern_is_refused(box, pattern, replacement, cause):
    before = box.commit({**DAYS, ".gitignore": "Secret/", "Secret/A.md": ""}).tree()
    outcome = box.run("mv", "--regex", pattern, replacement)
    assert (outcome.code, box.tree()) == (2, before)
    assert cause in outcome.err


def test_unused_spares_whatever_any_note_may_use(box):
    users = {
        "A.md": "![[shown.png]] ![[bare]] ![[twin.png]] and told.png",
        "Old/A.md": "![[excluded.png]]",
        "Secret/A.md": "![[ignored.png]] `whispered.png`",
        "in/A.md": "![](../img/nested.png) ![[own.png]]",
        ".github/A.md": "![](../img/hidden.png)",
    }
    used = ["shown", "bare", "twin", "told", "excluded", "ignored", "whispered", "nested", "hidden"]
    kept = [*(f"img/{name}.png" for name in used), "b/twin.png", "in/own.png", "Old/x.png", "Secret/y.png"]
    config = {".vault-lint.toml": 'exclude = ["Old/**"]', ".gitignore": "Secret/", "in/.vault-lint.toml": ""}
    before = box.commit(
        {**config, **users, **dict.fromkeys([*kept, "img/spare.png", "b/spare.pdf"], "x")}
    ).tree()
    assert box.run("rm", "--unused", "b").code == 0
    assert before.keys() - box.tree().keys() == {"b/spare.pdf"}
    assert box.run("rm", "--unused").code == 0
    assert before.keys() - box.tree().keys() == {"b/spare.pdf", "img/spare.png"}
    assert "Nothing to change" in box.run("rm", "--unused").out
    assert (box.run("undo").code, box.run("undo").code, box.tree()) == (0, 0, before)


@pytest.mark.parametrize(
    ("picture", "files"),
    [
        ("日本.png", {"A.md": "見て日本.pngです"}),
        ("plan.png", {"A.md": "See _plan.png_."}),
        ("a_b (1).png", {"A.md": r"See a\_b \(1\).png"}),
        ("a&b.png", {"a.html": '<img src="a&amp;b.png">'}),
        ("covers/a.png", {"A.md": "```dataviewjs\ndv.el('img', `covers/${id}.png`)\n```"}),
        ("Plot.dark.svg", {"Plot.md": "---\nexcalidraw-plugin: parsed\n---\n"}),
        ("static/favicon.png", {"hugo.toml": 'baseURL = "/"', "content/a.md": ""}),
        ("content/a/featured.png", {"hugo.toml": 'baseURL = "/"', "content/a/index.md": ""}),
    ],
)
def test_unused_spares_what_is_used_without_a_link(box, picture, files):
    before = box.commit(
        {**files, picture: "x", "spare.png": "x", "B.md": "not-spare.png spare.png.bak"}
    ).tree()
    assert box.run("rm", "--unused").code == 0
    assert before.keys() - box.tree().keys() == {"spare.png"}


def test_unused_spares_what_a_symlink_leads_to(box):
    box.write({"A.md": "![[logo.png]]", "v2.png": "x"})
    try:
        (box.root / "logo.png").symlink_to("v2.png")
    except OSError:
        pytest.skip("symlinks cannot be made here")
    assert (box.run("rm", "--unused").code, box.read("logo.png")) == (0, "x")


@pytest.mark.parametrize("command", ["mv Thé d/", "rm Thé", "merge Thé A", "mv Thé#Old Thé#New"])
def test_a_name_from_a_mac_is_found_without_its_extension(box, command):
    box.commit({normalize("NFD", "Thé.md"): "# Old\n", "A.md": ""})
    assert box.run(*command.split()).code == 0


def test_unused_is_refused_while_a_note_cannot_be_read(box):
    outcome = box.commit({"A.md": b"\0GITCRYPT\0secret", "B.md": "", "p.png": "x"}).run("rm", "--unused")
    assert (outcome.code, "A.md cannot be read" in outcome.err, "p.png" in box.tree()) == (2, True, True)


def plugin(name, settings=None, is_on=True):
    files = {".obsidian/community-plugins.json": json.dumps([name] if is_on else [])}
    return files | ({f".obsidian/plugins/{name}/data.json": json.dumps(settings)} if settings else {})


@pytest.mark.parametrize(
    ("settings", "old", "new"),
    [
        (plugin("folder-notes"), "Harbour/Harbour.md", "a/Port/Port.md"),
        (
            plugin("folder-notes", {"folderNoteName": "_{{folder_name}}"}),
            "Harbour/_Harbour.md",
            "a/Port/_Port.md",
        ),
        (plugin("folder-notes", {"storageLocation": "parentFolder"}), "Harbour.md", "a/Port.md"),
        (plugin("folder-note-plugin", {"folderNoteType": "outside"}), "Harbour.md", "a/Port.md"),
        (
            plugin("folder-note-plugin", {"folderNoteType": "index"}),
            "Harbour/Harbour.md",
            "a/Port/Harbour.md",
        ),
        (plugin("folder-note-core", {"folderNotePref": 1}), "Harbour/Harbour.md", "a/Port/Port.md"),
        (plugin("folder-notes", {"syncMove": True}, is_on=False), "Harbour/Harbour.md", "a/Port/Harbour.md"),
    ],
)
def test_a_folder_note_follows_its_folder(box, settings, old, new):
    before = box.commit({**settings, old: "Boats.", "Harbour/Quay.md": f"[[{old[:-3]}]]"}).tree()
    outcome = box.run("mv", "Harbour", "a/Port", "--commit")
    assert (outcome.code, box.read(new), box.findings(), "may be" in outcome.err) == (0, "Boats.", [], False)
    assert (box.git("status", "--short"), box.run("undo").code, box.tree()) == ("", 0, before)


@pytest.mark.parametrize(
    "files",
    [
        plugin("folder-notes", {"syncFolderName": False}),
        plugin("folder-notes", {"excludeFolders": [{"path": "Harbour"}]}),
        plugin("folder-notes") | {".obsidian/plugins/folder-notes/data.json": "{"},
        plugin("folder-notes") | {"Harbour/Port.md": ""},
        {".obsidian/plugins/folder-notes/data.json": "{}"},
    ],
)
def test_a_folder_note_is_listed_when_in_doubt(box, files):
    outcome = box.write({**files, "Harbour/Harbour.md": ""}).run("mv", "Harbour", "Port")
    assert (outcome.code, "Port/Harbour.md" in box.tree()) == (0, True)
    assert "Port/Harbour.md may be the note of its folder" in outcome.err


@pytest.mark.parametrize(("folder", "note"), [("Port", "Port/Port.md"), ("Town", "Town/Harbour.md")])
def test_a_folder_note_follows_a_pattern_that_renames_its_folder(box, folder, note):
    box.commit({**plugin("folder-notes"), "Harbour/Harbour.md": "Boats.", "Town/Inn.md": ""})
    assert (box.run("mv", "--regex", "^Harbour/", f"{folder}/").code, box.read(note)) == (0, "Boats.")


def test_a_folder_note_from_a_mac_follows_with_its_export(box):
    stem = "Quai é/" + normalize("NFD", "Quai é")
    settings = plugin("obsidian-excalidraw-plugin", {"keepInSync": True})
    settings[".obsidian/community-plugins.json"] = '["folder-notes", "obsidian-excalidraw-plugin"]'
    box.write({**settings, f"{stem}.md": "---\nexcalidraw-plugin: parsed\n---\n", f"{stem}.svg": "x"})
    assert box.run("mv", "Quai é", "Port").code == 0
    assert {"Port/Port.md", "Port/Port.svg"} <= box.tree().keys()


def test_a_private_folder_note_is_not_exposed_by_its_new_name(box):
    files = {".gitignore": "Harbour.md\n", "Harbour/Harbour.md": "Secret.", "Harbour/Quay.md": ""}
    before = box.commit(plugin("folder-notes") | files).tree()
    outcome = box.run("mv", "Harbour", "Port")
    assert (outcome.code, "no longer git-ignored" in outcome.err, box.tree()) == (2, True, before)


def test_quickadds_folders_and_capture_follow(box):
    settings = {"templateFolderPaths": ["In"], "choices": [{"captureTo": "In/Log.md"}]}
    assert box.write({**plugin("quickadd", settings), "In/Log.md": ""}).run("mv", "In", "Out").code == 0
    assert box.read(".obsidian/plugins/quickadd/data.json") == json.dumps(settings).replace("In", "Out")


@pytest.mark.parametrize("in_sync", [True, False])
@pytest.mark.parametrize("names", [("Plot.md", "a/Bed.md"), ("--regex", r"Plot\.md", "a/Bed.md")])
def test_exports_follow_their_drawing(box, in_sync, names):
    files = {
        "Plot.md": "---\nexcalidraw-plugin: parsed\n---\n",
        "Plot.dark.svg": "",
        "A.md": "![[Plot.dark.svg]]",
    }
    outcome = box.write(files | plugin("obsidian-excalidraw-plugin", {"keepInSync": in_sync})).run(
        "mv", *names
    )
    assert box.read("A.md") == ("![[Bed.dark.svg]]" if in_sync else "![[Plot.dark.svg]]")
    assert ("Plot.dark.svg may be an export" in outcome.err) != in_sync


@pytest.mark.parametrize(
    ("files", "flags", "why"),
    [
        ({"layouts/a.html": 'src="x.png"'}, [], "what a template, a query, other text or a program may use"),
        ({"content/b.md": "![x](/x.png)\n"}, [], "what is linked"),
        ({".gitignore": "*.png\n"}, [], "what is excluded or git-ignored"),
        ({}, ["--vault", "content"], "what is outside the vault"),
    ],
)
def test_unused_says_why_it_deletes_nothing(box, files, flags, why):
    box.commit({"hugo.toml": 'baseURL = "/"\n', "content/a.md": "Text.\n", "static/x.png": "x", **files})
    outcome = box.run("rm", "--unused", "static", *flags)
    assert (outcome.out, outcome.err) == ("Nothing to change.\n", f"vault-lint: kept {why}: static/x.png\n")


def test_many_renames_leave_the_index_as_git_mv_does(box):
    def renamed(name, padding):
        vault = Sandbox(box.root / name)
        notes = {f"n{letter}.md": letter for letter in ("plain", "edited", "staged", "assumed", "run")}
        vault.commit(notes | {f"pad/n{number}.md": str(number) for number in range(padding)})
        vault.write({"nstaged.md": "new", "nintended.md": "i", "nuntracked.md": "u", "nedited.md": "e"})
        vault.git("add", "nstaged.md")
        vault.git("add", "--intent-to-add", "nintended.md")
        vault.git("update-index", "--assume-unchanged", "nassumed.md")
        vault.git("update-index", "--chmod=+x", "nrun.md")

        def index():
            asks = (("ls-files", "--stage", "-v"), ("diff-files", "--name-status"), ("status", "--short"))
            return [line for ask in asks for line in vault.git(*ask).splitlines() if "pad/" not in line]

        vault.git("status")
        before = index()[:6]
        assert vault.run("mv", "--regex", r"\bn(\w+)\.md", r"m\1.md").code == 0
        after = index()
        assert vault.run("undo").code == 0 and index()[:6] == before
        return after

    assert renamed("few", 0) == renamed("many", 60)


@pytest.mark.parametrize("report", ["status -o out.json", "status -o out.html", "check -v -o out.json"])
def test_our_own_reports_keep_no_attachment_in_use(box, report):
    rules = '[rules]\nunused-attachment = "warning"\n'
    box.commit({".vault-lint.toml": rules, "Home.md": "[out](out.json) [out](out.html)", "spare.png": "x"})
    box.run(*report.split())
    assert "spare.png" in box.read(report.split()[-1])
    out = box.run("rm", "--unused").out
    assert "spare.png" not in box.tree() and "not staged" not in out

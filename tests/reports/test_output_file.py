"""`--output` replaces our own reports, and nothing else in a vault."""

import re
import shutil
import subprocess
import sys

import pytest

from sandbox import PROJECT, posix_only

FORMATS = {
    "check": "text grouped json github sarif gitlab markdown note",
    "check --statistics": "text",
    "check --select empty-note": "text github gitlab markdown",
    "status": "text markdown json html",
    "review": "text markdown json",
    "review --stamp Beds.md": "text markdown json",
    "review --stamp Beds.md --dry-run": "text markdown",
    "links": "text json",
    "rule": "text markdown json",
    "rule broken-link": "text markdown",
    "fix --dry-run": "text json",
    "fix": "text",
    "fix --select empty-note": "text",
    "mv Beds.md Plot.md": "text",
    "rm media --unlink --dry-run": "text",
    "rm media --unlink": "text",
    "custodian audit": "markdown json",
}
NOTES = [
    "My own list.\n",
    "## vault-lint\n\nA tool that I use.\n",
    "# Vault health: how to keep it\n\nText.\n",
    "## Due for review\n\n- The lease\n",
    "## Stamps\n\nA penny black.\n",
    "Moved the shed.\n\nChecked the roof.\n",
    "It said:\n\nChecked 7 files in . (profile obsidian): 5 errors, 2 warnings.\n",
    "The report starts with %% Written by vault-lint, which replaces this note: edits are lost. %%\n",
    "---\ntitle: Only properties\n---\n",
    '{"nodes": [], "edges": []}',
    "diff --git a/x b/x\nindex 1234567..89abcde 100644\n",
    b"\x89PNG\r\n\0",
]


@pytest.mark.parametrize(("command", "formats"), FORMATS.items())
def test_every_report_can_be_replaced(box, command, formats):
    example = "mif" if command.startswith("custodian") else "garden"
    shutil.copytree(PROJECT / "examples" / example, box.root, dirs_exist_ok=True)
    for name in formats.split():
        assert box.run(*command.split(), "--format", name, "--output", "out").code in (0, 1)
        assert box.run("rule", "--output", "out").code == 0, box.read("out")[:500]


@pytest.mark.parametrize("text", NOTES)
def test_nothing_else_can(box, text):
    before = box.write({"Home.md": "", "Mine.md": text}).tree()
    for command in (["check"], ["mv", "Home.md", "Start.md"], ["rule"]):
        outcome = box.run(*command, "--output", "Mine.md")
        assert (outcome.code, "not a report" in outcome.err, box.tree()) == (2, True, before)


def test_a_vault_that_is_named_from_elsewhere(box):
    box.commit({"notes/Mine.md": "Mine.\n", "log.txt": "Old.\n"})
    assert box.run("check", "--vault", "notes", "--output", "notes/Mine.md").code == 2
    assert box.run("check", "--vault", "notes", "--output", "log.txt").code == 0


def test_an_empty_file_a_file_outside_and_a_report_that_gained_properties(box):
    box.write({"Home.md": "", "Empty.md": "\n", "../outside.txt": "Old.\n"}).run("status", "-o", "Status.md")
    box.write({"Status.md": ("---\nupdated: today\n---\n" + box.read("Status.md")).replace("\n", "\r\n")})
    for name in ("Empty.md", "../outside.txt", "Status.md"):
        assert (box.run("rule", "--format", "text", "-o", name).code, box.read(name)[:4]) == (0, "Core")


@posix_only
def test_stdout_that_the_shell_appends_to_a_note(box):
    with (box.write({"Log.md": "Mine.\n"}).root / "Log.md").open("ab") as log:
        command = [sys.executable, "-m", "vault_lint", "check", "--output", "/dev/stdout"]
        subprocess.run(command, cwd=box.root, stdout=log, check=True)
    assert box.read("Log.md").startswith("Mine.\nChecked 1 file")


SITE = {
    "mkdocs.yml": "site_name: x\nexclude_docs: private/\n",
    "docs/index.md": "[p](Divorse.md) [k](Kilm.md)\n",
}


@pytest.mark.parametrize(
    ("command", "output", "is_named"),
    [
        ("check", "Report.md", False),
        ("check", "report.json", False),
        ("fix --verbose", "report.txt", False),
        ("status", "report.html", False),
        ("check", "private/Report.md", True),
        ("check", "../Report.md", True),
    ],
)
def test_advice_names_no_ignored_note_in_a_file_that_git_sees(box, command, output, is_named):
    box.commit(
        {".gitignore": "private/\n", "Home.md": "[[Divorse]] [[Plans]] [[Kilm]]\n", "Kiln.md": "Hot.\n"}
    )
    box.write({"private/Divorce.md": "---\naliases: [Plans]\n---\n"})
    assert "Divorce" in box.run("check").out
    for _ in ("new", "replaced"):
        box.run(*command.split(), "--output", output)
        assert ("Divorce" in box.read(output), "did you mean" in box.read(output)) == (is_named, True)
    assert "Divorce" in box.run("check").out


def test_advice_names_no_unpublished_note_in_a_published_report(box):
    config = {".vault-lint.toml": 'report-note = "docs/Problems.md"\n', ".gitignore": "Problems.md\n"}
    box.commit({**SITE, **config, "docs/private/Divorce.md": "Soon.\n", "docs/Kiln.md": "Hot.\n"})
    for name in ("docs/Report.md", "Report.md"):
        box.run("check", "--hook", "--output", name)
    assert "Divorce" in box.read("Report.md")
    for name in ("docs/Report.md", "docs/Problems.md"):
        assert ("Divorce" in box.read(name), "Kiln" in box.read(name)) == (False, True)


def test_a_list_of_links_that_git_sees_holds_nothing_of_an_ignored_note(box):
    box.commit({".gitignore": "private/\n", "Home.md": "[[Plans]] [[Kiln]]\n", "Kiln.md": "Hot.\n"})
    box.write({"private/Plans.md": "[[Divorce]]\n"})
    assert "left out the links of 1 note" in box.run("links", "--output", "links.txt").err
    assert box.read("links.txt") == "Home.md:1:1: Plans -> Plans\nHome.md:1:11: Kiln -> Kiln.md\n"
    box.run("links", "--output", "private/links.txt")
    assert "Divorce" in box.read("private/links.txt")


PRIVATE_TARGETS = {
    ".gitignore": "private/\n",
    ".vault-lint.toml": 'resolve-by = ["title"]\n',
    "Home.md": "[[Diary]] [[The plan]] [[Diary#Gone]] [[Twin]] [[private/Named]]\n",
    "a/Twin.md": "",
    "private/Named.md": "",
    "private/divorce papers/Diary.md": "",
    "private/divorce papers/Twin.md": "",
    "private/Lawyer.md": "---\ntitle: The plan\n---\n",
}


def test_a_saved_report_tells_no_more_of_an_ignored_file_than_the_link(box):
    shown = box.commit(PRIVATE_TARGETS).run("check").out
    assert (shown.count("divorce"), shown.count("Lawyer")) == (3, 1)
    box.run("check", "--output", "report.txt")
    expected = re.sub(r"private/(divorce papers/\w+|Lawyer)\.md", "a private file", shown)
    assert box.read("report.txt").splitlines()[:5] == expected.splitlines()[:5]


def test_the_baseline_accepts_links_to_ignored_files_without_naming_them(box):
    box.commit(PRIVATE_TARGETS).run("check", "--write-baseline")
    assert "private" not in box.read(".vault-lint-baseline.json") and box.findings() == []
    assert box.run("mv", "private/divorce papers", "private/court").code == 0
    assert "private" not in box.read(".vault-lint-baseline.json") and box.findings() == []


def test_the_baseline_holds_for_a_file_that_git_no_longer_ignores(box):
    box.commit(PRIVATE_TARGETS).run("check", "--write-baseline")
    assert box.run("mv", "private/divorce papers/Diary.md", "Diary.md").code == 0
    assert box.findings() == box.write({".gitignore": ""}).findings() == []


def test_a_baseline_of_ignored_attachments_holds_with_and_without_them(box):
    box.commit({".gitignore": "*.pdf\n", "Home.md": "![[a.pdf]]\n", "scans/a.pdf": "scan"})
    for then in ({"scans/a.pdf": None}, {"scans/a.pdf": "scan"}):
        assert "Recorded 1 finding" in box.run("check", "--write-baseline").out
        assert box.write(then).findings() == []
    assert len(box.write({"Home.md": "![[a.pdf]] ![[b.pdf]]\n", "b.pdf": "scan"}).findings()) == 1


@pytest.mark.parametrize(
    ("config", "output", "is_listed"),
    [
        ("hugo.toml", "report.json", True),
        ("hugo.toml", "out/report.sarif", True),
        ("hugo.toml", "static/report.json", False),
        ("hugo.toml", "public/report.json", False),
        ("_config.yml", "report.sarif", False),
    ],
)
def test_a_report_for_ci_lists_drafts_unless_the_site_may_publish_it(box, config, output, is_listed):
    draft = "---\ndraft: true\npublished: false\n---\n[x](#gone)\n"
    settings = "title = 'Kilns'\n" if config == "hugo.toml" else "title: Kilns\npermalink: pretty\n"
    box.commit({config: settings, "content/plan.md": draft, "_posts/2020-01-02-a.md": "---\n---\n"})
    box.write({output: ""}).run("check", "--output", output)
    assert "content/plan.md" in box.run("check").out
    assert ("content/plan.md" in box.read(output)) == is_listed


SECRET = "---\n{}tags: [custody]\nreviewed: 2020-01-01\nttl: P1D\n---\n[[Lawyer]]\n"
KEPT_PRIVATE = {
    "unpublished": {**SITE, "docs/index.md": "[[Plans]]\n", "docs/private/Plans.md": SECRET.format("")},
    "marked": {"docs/index.md": "[[Plans]]\n", "docs/private/Plans.md": SECRET.format("publish: false\n")},
    "encrypted": {
        ".gitattributes": "docs/private/** filter=cipher\n",
        "docs/index.md": "[[Plans]]\n",
        "docs/private/Plans.md": SECRET.format(""),
    },
}


@pytest.mark.parametrize("kind", KEPT_PRIVATE)
@pytest.mark.parametrize("command", ["check", "status -v", "status -v --format html", "review", "links"])
def test_a_saved_report_tells_nothing_of_a_more_private_note(box, kind, command):
    box.commit({".obsidian/app.json": "{}", **KEPT_PRIVATE[kind]})
    whole = box.run(*command.split(), "--output", "../Report.md")
    saved = box.run(*command.split(), "--output", "docs/Report.md")
    assert (saved.code, "more private than the output file" in saved.err) == (whole.code, True)
    assert "private/Plans" in box.read("../Report.md")
    assert [word for word in ("private/", "Lawyer", "custody") if word in box.read("docs/Report.md")] == []


def test_a_plan_that_changes_a_private_note_is_not_saved_in_the_repository(box):
    box.commit({".gitignore": "secret/\n", "Home.md": "[[Plans]]\n", "secret/Plans.md": "[[Home]]\n"})
    refused = box.run("mv", "Home.md", "Start.md", "--dry-run", "--output", "plan.diff")
    assert (refused.code, "plan.diff" in box.tree()) == (2, False)


MASON = {"kb/_meta/state.json": "{}", "kb/concepts/a.md": ""}
HANDOFF = {
    ".mnemo/config.json": '{"handoff_note": "Handoff", "handoff": {"maxKB": 0}}',
    "Handoff.md": "## 2026-01-01\n- [ ] custody, PR 7\n",
}


@pytest.mark.parametrize("rule", [(".gitignore", ""), (".gitattributes", " filter=cipher")])
@pytest.mark.parametrize(
    ("private", "files"),
    [
        ("Handoff.md", HANDOFF),
        ("kb/index.md", {**MASON, "kb/index.md": "| Type | Article |\n|-|-|\n| concept | custody |\n"}),
        ("kb/atlas/**", {**MASON, "kb/atlas/bases/custody.base": ""}),
        ("kb/_raw/**", {**MASON, "kb/_raw/custody/001.md": ""}),
        (
            "kb/_meta/context.md",
            {**MASON, "kb/_meta/context.md": "---\nupdated: 2026-01-01 (custody)\n---\n"},
        ),
        (
            "manifest.json",
            {**MASON, "kb/_meta/manifest.json": '{"sources": {"a": {"source_path": "custody"}}}'},
        ),
        ("custody/**", {**MASON, "custody/_meta/state.json": "{}", "custody/concepts/a.md": ""}),
    ],
)
def test_a_profiles_sections_tell_nothing_of_a_more_private_file(box, rule, private, files):
    box.commit({**files, rule[0]: private + rule[1]})
    assert "custody" in box.run("status", "--format", "json").out
    assert box.run("status", "--output", "report.json").code == 0
    assert "custody" not in box.read("report.json")

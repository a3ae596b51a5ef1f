"""Repositories with no sign of Obsidian, and projects of the generators that are not readers."""

import pytest

CODE = {
    "README.md": "[a](LICENSE) [b](docs/) [c](docs/frost.md#frost-dates) [d](.github/ci.yml)\n",
    "LICENSE": "Terms.",
    ".github/ci.yml": "",
    "docs/frost.md": "## Frost dates\n",
}
BOOK = {"book.toml": '[book]\nsrc = "text"\n', "text/guide/README.md": "Guide.", "text/b.md": "## B {#own}\n"}
INCLUDING = {**BOOK, "text/a.md": "{{#include parts/p.md}}"}
GITBOOK = {"SUMMARY.md": "* [B](b.md)\n", "b.md": "## 1. Beds & pots\n"}
MYST = {"docs/conf.py": "extensions = ['myst_parser']", "docs/b.md": "(garden/beds)=\n# Beds\n"}
WIKI = {"_Sidebar.md": "[Home](Home)", "Home.md": "Hello.", "more/Raised-Beds.md": "## Top soil\n"}


def levels(box, *args):
    return [(found["severity"], found["rule"]) for found in box.report(*args)]


def test_what_works_on_github_passes_and_obsidian_is_not_named(box):
    outcome = box.commit(CODE).run("check")
    assert outcome.out == "Checked 2 files in . (plain Markdown): 0 errors, 0 warnings.\n"


@pytest.mark.parametrize(
    "sign",
    [
        {".obsidian/app.json": "{}"},
        {".gitignore": "/.obsidian/workspace.json\n"},
        {"a.md": "[[frost]]"},
        {"a.canvas": "{}"},
        {".vault-lint.toml": 'reader = "obsidian"'},
    ],
)
def test_any_sign_of_obsidian_makes_it_a_vault(box, sign):
    assert levels(box.commit({**CODE, **sign})) == [("warning", "unportable-link")] * 4
    assert "(profile obsidian)" in box.run("check").out


@pytest.mark.parametrize("sign", [{"a.md": "[[frost]]"}, {"a.canvas": "{}"}, {".obsidian/app.json": "{}"}])
def test_the_commit_that_adds_the_sign_answers_only_for_its_own_links(box, sign):
    box.commit({**CODE, "docs/old.md": "[a](made.html)"}).stage(sign)
    assert levels(box, "--staged") == []
    assert levels(box.stage({"b.md": "[a](gone.md)"}), "--staged") == [("error", "broken-link")]


def test_so_does_the_one_that_removes_it(box):
    box.commit({"a.md": "[[frost]]", "b.md": "[a](frost.md)", "docs/frost.md": "Cold."}).stage(
        {"a.md": "Text."}
    )
    assert (levels(box, "--staged"), levels(box)) == ([], [("warning", "unportable-link")])


def test_stray_brackets_do_not(box):
    pages = {f"docs/{number}.md": "[a](frost.md#frost-dates)" for number in range(12)}
    box.write({**CODE, **pages, "docs/js.md": "Its [[Prototype]] is null [[1]](https://example.org)."})
    assert levels(box) == [("warning", "broken-link")]


@pytest.mark.parametrize(
    "text",
    [
        '<a id="user-content-dig"></a> [a](#user-content-dig) [b](#dig)',
        "## Beds {#own}\n\n[a](#own)",
        "[a](#user-content-fn-1) [b](a.md#L1C2-L2C3)",
    ],
)
def test_anchors_that_work(box, text):
    assert levels(box.write({"a.md": text})) == []


def test_a_link_depends_on_the_file_that_github_opens(box):
    box.commit({"README.md": "Top.", "docs/README.md": "Docs.", "docs/a.md": "[x](README.md)\n"})
    assert box.run("rm", "docs/README.md", "--dry-run").code == 2
    assert box.run("rm", "README.md", "--dry-run").code == 0
    assert levels(box.stage({"docs/README.md": None}), "--staged") == [("error", "unportable-link")]
    box.git("reset", "-q", "--hard")
    box.run("mv", "README.md", "TOP.md")
    assert box.read("docs/a.md") == "[x](README.md)\n"
    box.run("mv", "docs/README.md", "docs/intro.md")
    assert box.read("docs/a.md") == "[x](intro.md)\n"


def test_fixes_are_spelled_for_github_and_another_folder_is_a_guess(box):
    box.write({**CODE, "a.md": "[a](docs/Frost.md) [b](docs/frost.md#Frost%20dates) [c](frost.md)"}).run(
        "fix"
    )
    assert box.read("a.md") == "[a](docs/frost.md) [b](docs/frost.md#frost-dates) [c](frost.md)"
    box.run("fix", "--unsafe-fixes")
    assert box.read("a.md").endswith("[c](docs/frost.md)")


@pytest.mark.parametrize("sign", [{}, {".obsidian/app.json": "{}"}])
@pytest.mark.parametrize(
    "link", ["[a](b.html)", "[a](../b/)", "[a](../a.html)", "[a](wet-clay)", "[a](A_.md)"]
)
def test_no_safe_fix_turns_a_route_into_a_file_or_makes_a_self_link(box, sign, link):
    box.write({**sign, "x/a.md": link, "x/b.md": "B", "x/Wet clay.md": "C"}).run("fix")
    assert box.read("x/a.md") in (link, "[a](Wet%20clay)")


@pytest.mark.parametrize(
    ("project", "page", "text"),
    [
        (BOOK, "text/a.md", "[a](guide/index.html) [b](guide/index.md) [c](b.md#own) [d](b.html)"),
        (BOOK, "text/a.md", "[a](../std/index.html) [b](print.html) [c](#made) {{#include x.rs}}"),
        (INCLUDING, "text/parts/p.md", "[a](b.md)"),
        (GITBOOK, "a.md", "[a](b.md#id-1.-beds-and-pots) [b](broken-reference)"),
        (MYST, "docs/x/a.md", "[a](#garden/beds) [b](garden/beds) [c](/b.md) [d](../b) [e](#api.Bed)"),
        ({**MYST, "docs/log.md": "```{include} ../LOG.md\n```"}, "LOG.md", "[a](garden/beds)"),
        ({"_config.yml": "title: B", "_toc.yml": "root: a", "b.md": "B"}, "a.md", "[a](#label)"),
        (WIKI, "a.md", "[a](Raised-Beds#top-soil) [b](raised-beds) [[Raised Beds]] [[ours|Raised Beds]]"),
    ],
)
def test_links_that_work_on_unknown_ground_pass_and_stay(box, project, page, text):
    assert levels(box.write({**project, page: text})) == []
    box.run("fix", "--unsafe-fixes")
    assert box.read(page) == text


@pytest.mark.parametrize(
    ("project", "page", "text", "rule"),
    [
        (BOOK, "text/a.md", "[a](B_.md)", "broken-link"),
        (BOOK, "text/a.md", "[a](b.md#gone)", "broken-heading"),
        (GITBOOK, "a.md", "![a](.gitbook/assets/gone.png)", "missing-attachment"),
        (MYST, "docs/a.md", "[a](gone.md)", "broken-link"),
        (WIKI, "a.md", "[a](Gone)", "broken-link"),
        (WIKI, "a.md", "[[Gone]]", "broken-link"),
        (WIKI, "a.md", "[a](Raised-Beds#gone)", "broken-heading"),
    ],
)
def test_what_is_dead_there_is_an_error_without_a_safe_fix(box, project, page, text, rule):
    assert levels(box.write({**project, page: text})) == [("error", rule)]
    box.run("fix")
    assert box.read(page) == text


@pytest.mark.parametrize(
    ("project", "page", "link", "old", "new", "moved"),
    [
        (BOOK, "text/a.md", "[a](b.html#own)", "text/b.md", "text/x/c.md", "[a](x/c.html#own)"),
        (BOOK, "text/a.md", "[a](guide/index.html)", "text/guide", "text/how", "[a](how/index.html)"),
        (BOOK, "text/a.md", "[a](guide/index.md)", "text/guide", "text/how", "[a](how/index.md)"),
        (INCLUDING, "text/parts/p.md", "[a](b.md)", "text/b.md", "text/x/c.md", "[a](x/c.md)"),
        (MYST, "docs/x/a.md", "[a](/b.md)", "docs/b.md", "docs/y/c.md", "[a](/y/c.md)"),
        (WIKI, "a.md", "[a](Raised-Beds#top-soil)", "more/Raised-Beds.md", "Plots.md", "[a](Plots#top-soil)"),
    ],
)
def test_such_a_link_follows_a_move_and_its_loss_stops_a_commit(box, project, page, link, old, new, moved):
    box.commit({**project, page: link}).git("rm", "-rq", old)
    assert "error" in [severity for severity, _ in levels(box, "--staged")]
    box.git("reset", "-q", "--hard")
    outcome = box.run("mv", old, new)
    assert (outcome.code, box.read(page)) == (0, moved), outcome.err


def test_a_move_keeps_includes_and_says_what_it_could_not_verify(box):
    page = "{{#include parts/p.md:2}} [a](../std/x.html)"
    box.write({**BOOK, "text/a.md": page, "text/parts/p.md": "[b](b.md)"})
    notices = box.run("mv", "text/a.md", "text/x/a.md").err
    assert box.read("text/x/a.md") == page.replace("parts", "../parts")
    assert box.read("text/parts/p.md") == "[b](../b.md)"
    assert "text holds a site that could not be verified" in notices
    assert 'text/x/a.md has routes that reach no file, such as "../std/x.html"' in notices
    assert box.run("rm", "text/parts/p.md").code == 2


def test_source_code_needs_no_name_that_suits_a_wikilink(box):
    assert levels(box.write({**CODE, "app/[id]/page.tsx": ""})) == []
    assert levels(box.write({"README.md": "[[frost]]"})) == [("warning", "bad-filename")]


@pytest.mark.parametrize(
    "marker",
    [
        {"book.toml": '[book]\n  src = "text"\n'},
        {"book.toml": '\ufeffbook.src = "text"\n'},
        {"text/SUMMARY.md": "# Summary\r\r* [B](b.md)\r"},
        {"text/SUMMARY.md": "\ufeff* [B](b.md)\n"},
    ],
)
def test_a_book_is_known_however_its_files_are_saved(box, marker):
    assert levels(box.write({**marker, "text/a.md": "[All](print.html)\n", "text/b.md": "B.\n"})) == []

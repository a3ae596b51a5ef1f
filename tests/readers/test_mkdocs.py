"""What mkdocs.yml changes. test_mkdocs_builds.py holds the plain reading to MkDocs' own."""

import pytest


def site(box, config="", **pages):
    files = {f"docs/{name}.md": text for name, text in pages.items()}
    return box.write({"mkdocs.yml": "site_name: Shed\n" + config, **files})


def verdicts(box):
    return [(one["line"], one["severity"], one["rule"], one["fix"]) for one in box.report()]


@pytest.mark.parametrize(
    ("config", "anchor", "page"),
    [
        ("plugins: [search]", "error", "error"),
        ("plugins:\n  - mkdocstrings: {}", "warning", "error"),
        ("plugins: {gen-files: {}}", "warning", "warning"),
        ("hooks: [h.py]", "warning", "warning"),
        ("markdown_extensions:\n  - toc:\n      slugify: !!python/name:my.slug", "warning", "error"),
        ("INHERIT: absent.yml", "warning", "warning"),
        ("nav: [", "warning", "warning"),
    ],
)
def test_what_code_could_add_is_a_warning(box, config, anchor, page):
    site(box, config, index="[a](#gone)\n[b](lost.md)\n")
    assert [severity for _, severity, _, _ in verdicts(box)] == [anchor, page]


def test_an_unsure_miss_has_no_safe_fix_and_is_not_unlinked(box):
    text = "[a](#PotsTrays)\n[b](lost.md)\n\n## Pots & trays\n"
    site(box, "hooks: [h.py]", index=text)
    assert [fix for *_, fix in verdicts(box)] == ["unsafe", None]
    assert "unless a hook adds it" in box.run("check").out
    box.run("fix", "--unlink")
    assert box.read("docs/index.md") == text
    site(box).run("fix")
    assert box.read("docs/index.md") == text.replace("PotsTrays", "pots-trays")


def test_a_page_that_git_ignores_may_be_generated(box):
    site(box, index="[a](cli.md)\n").write({".gitignore": "/docs/cli.md\n"})
    assert verdicts(box) == [(1, "warning", "broken-link", None)]


@pytest.mark.parametrize(
    ("link", "why"),
    [
        ("[a](../README.md)", "outside the docs folder"),
        ("[a](/beds.md)", "absolute path"),
        ('<a href="beds.md">a</a>', "HTML is not rewritten"),
        ("[a](secret.md)", "excluded from the site"),
    ],
)
def test_a_dead_link_to_a_file_that_exists_says_why(box, link, why):
    site(box, "exclude_docs: |\n  secret.md\n", index=link, beds="B", secret="S").write({"README.md": "R"})
    [found] = box.report()
    assert (found["severity"], why in found["message"]) == ("error", True)


def test_settings_are_inherited_and_followed(box):
    parent = "docs_dir: text\nsite_url: https://example.org/shed/\n"
    parent += "validation: {absolute_links: relative_to_docs}\n"
    links = '[a](/a/b.md)\n<a href="/shed/a/b/">b</a>\n[c](old/)\n[d](/a/c.md)\n'
    own = "INHERIT: base.yml\nplugins:\n  - redirects:\n      redirect_maps:\n        old.md: a/b.md\n"
    box.write(
        {
            "mkdocs.yml": own,
            "base.yml": parent + "nav: [a/b.md]\n",
            "text/index.md": links,
            "text/a/b.md": "B",
        }
    )
    assert box.findings() == [("text/index.md", 4, "broken-link")]
    box.run("mv", "text/a/b.md", "text/e.md")
    assert box.read("text/index.md") == links.replace("a/b", "e")
    assert box.read("base.yml").endswith("nav: [e.md]\n")
    assert box.read("mkdocs.yml") == own.replace("a/b", "e")


def test_nav_keeps_its_quotes_and_line_ends_and_is_gated(box):
    nav = "\ufeffsite_name: S\r\nnav:\r\n  - A: 'a.md'  # one\r\n  - a.md\r\n  - Web: https://example.org\r\n"
    box.commit({"mkdocs.yml": nav, "docs/a.md": "A"})
    assert box.run("mv", "docs/a.md", "docs/it's, b.md").code == 0
    assert box.read("mkdocs.yml") == nav.replace("'a.md'", "'it''s, b.md'").replace(
        "- a.md", '- "it\'s, b.md"'
    )
    box.commit({}).stage({"docs/it's, b.md": None, "docs/c.md": "Other."})
    assert box.findings("--staged") == [("mkdocs.yml", 3, "broken-link"), ("mkdocs.yml", 4, "broken-link")]


def test_snippets_bring_their_headings_and_follow_a_move(box):
    config = "markdown_extensions: [pymdownx.snippets]"
    site(
        box,
        config,
        help='--8<-- "HELP.md"\n\n--8<--\nHELP.md:part\n--8<--\n',
        index="[a](help.md#a-b)\n[b](help.md#c)\n",
    )
    assert box.write({"HELP.md": "## A & b\n"}).findings() == [("docs/index.md", 2, "broken-heading")]
    box.run("mv", "HELP.md", "more/AID.md")
    assert box.read("docs/help.md").count("more/AID.md") == 2


@pytest.mark.parametrize(
    ("extension", "opening"),
    [("admonition", "!!! tip"), ("pymdownx.details", '???+ note "A"'), ("pymdownx.tabbed", '=== "Tab"')],
)
def test_an_indented_body_is_prose_once_its_extension_is_on(box, extension, opening):
    box.commit({})
    assert site(box, index=f"{opening}\n\n    [a](gone.md)\n\n        [code](gone.md)\n").findings() == []
    assert site(box, f"markdown_extensions: [{extension}]").findings() == [
        ("docs/index.md", 3, "broken-link")
    ]


def test_a_renamed_heading_gets_mkdocs_slug_or_keeps_its_id(box):
    site(
        box,
        "markdown_extensions: [attr_list]",
        a="## Pots\n\n## Frost { #cold }\n",
        b="[a](a.md#pots) [b](a.md#cold)",
    )
    assert box.run("mv", "docs/a.md#Pots", "docs/a.md#Pots & trays").code == 0
    assert box.run("mv", "docs/a.md#Frost", "docs/a.md#Ice").code == 0
    assert box.read("docs/a.md") == "## Pots & trays\n\n## Ice { #cold }\n"
    assert box.read("docs/b.md") == "[a](a.md#pots-trays) [b](a.md#cold)"


@pytest.mark.parametrize(
    ("old", "new", "why"),
    [("docs/a.md", "a.md", "MkDocs does not read a.md"), ("docs", "text", "would not find its pages")],
)
def test_a_move_that_the_site_would_not_survive_is_refused(box, old, new, why):
    before = site(box, a="A", b="[a](a.md)").tree()
    outcome = box.run("mv", old, new)
    assert (outcome.code, why in outcome.err, box.tree()) == (2, True, before)


def test_a_link_to_a_footnote_follows_a_move(box):
    links = "[a]({0}#fn:1) [b][c] [d](mailto:a.md)\n\n[c]: {0}#fnref:1\n"
    box.write(
        {
            "mkdocs.yml": "site_name: x\n",
            "docs/x.md": links.format("a.md"),
            "docs/a.md": "A[^1]\n\n[^1]: B c\n",
        }
    )
    assert box.findings() == []
    assert box.run("mv", "docs/a.md", "docs/b/c.md").code == 0
    assert box.read("docs/x.md") == links.format("b/c.md")


def test_nav_is_listed_only_with_the_references(box):
    box.write({"mkdocs.yml": "nav: [a.md]\n", "docs/a.md": "[a](a.md)\n"})
    for flags, styles in (((), ["markdown"]), (("--references",), ["markdown", "path"])):
        assert [
            link["style"] for link in box.run("links", *flags, "--format", "json").json["links"]
        ] == styles


def test_a_code_block_may_have_an_id(box):
    site(box, index="[a](#code)\n[b](#py)\n\n``` { .py #code }\nx\n```\n")
    assert box.findings() == [("docs/index.md", 2, "broken-heading")]


LAX_LINKS = """[a](old leek.md) ![b](old plan.png "Plan") [![c](old plan.png)](old leek.md#sowing 'Leek')
[d](100% clay.md) [e](100%.md)
[f](old leak.md)
[g](old leek.md#reaping)
A remark[^1](not a link) and `[h](in code.md)`

[^1]: B c
"""
LAX_TARGETS = {
    "docs/old plan.png": "",
    "docs/old leek.md": "## Sowing",
    "docs/100% clay.md": "C",
    "docs/100%.md": "D",
}


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_a_destination_with_a_space_or_a_percent_sign_is_a_link(box, line_end):
    text = LAX_LINKS.replace("\n", line_end)
    site(box, index=text).write(LAX_TARGETS)
    assert box.findings() == [("docs/index.md", 3, "broken-link"), ("docs/index.md", 4, "broken-heading")]
    assert box.run("mv", "docs/old leek.md", "docs/beds/old leek.md").code == 0
    assert box.run("mv", "docs/old plan.png", "docs/map.png").code == 0
    moved = text.replace("(old leek", "(beds/old leek").replace("old plan", "map")
    assert box.read("docs/index.md") == moved


@pytest.mark.parametrize(
    "other", [{".obsidian/app.json": "{}"}, {".vault-lint.toml": 'reader = ["github", "mkdocs"]'}]
)
def test_such_a_destination_is_malformed_if_another_reader_needs_it_encoded(box, other):
    site(box, index="[a](old leek.md)").write(LAX_TARGETS | other)
    assert box.findings() == [("docs/index.md", 1, "malformed-link")]


NAV = "nav:\n  - en/a.md\n  - de/a.md\n  - en/gone.md\n"
PAGES = {"mkdocs.yml": NAV, "docs/en/a.md": "# A\n", "docs/de/a.md": "# A\n"}


@pytest.mark.parametrize(
    "markers",
    [
        {".vault-lint.toml": 'vault = "docs"'},
        {"docs/.obsidian/app.json": "{}"},
        {"docs/en/.vault-lint.toml": "", "docs/de/.vault-lint.toml": ""},
        {".vault-lint.toml": "", "docs/en/.vault-lint.toml": ""},
    ],
)
def test_nav_above_the_vault_is_checked_once_and_follows_a_move(box, markers):
    before = box.commit(PAGES | markers).tree()
    assert (box.findings(), box.run("check").err) == ([("mkdocs.yml", 4, "broken-link")], "")
    assert box.findings("mkdocs.yml") == box.findings()
    assert "not checked" not in box.run("check", "mkdocs.yml").err
    assert box.findings("docs/en/a.md") == []
    outcome = box.run("mv", "docs/en/a.md", "docs/en/b.md")
    assert (outcome.code, outcome.err) == (0, "")
    assert box.read("mkdocs.yml") == NAV.replace("en/a", "en/b")
    assert (box.run("undo").code, box.tree()) == (0, before)
    assert box.run("mv", "docs/en/a.md#A", "#B").code == 0


@pytest.mark.parametrize("change", [{"docs/de/a.md": None}, {"mkdocs.yml": NAV.replace("de/a", "de/b")}])
def test_nav_above_the_vault_is_gated(box, change):
    box.commit(PAGES | {"docs/.obsidian/app.json": "{}"}).stage(change)
    assert box.findings("--staged") == [("mkdocs.yml", 3, "broken-link")]


def test_nav_above_the_vault_is_fixed_after_a_rename(box):
    box.commit(PAGES | {"docs/.obsidian/app.json": "{}", "docs/en/gone.md": "Some text to know it by."})
    box.commit({"docs/en/gone.md": None, "docs/en/here.md": "Some text to know it by."})
    assert box.run("fix").code == 0
    assert box.read("mkdocs.yml") == NAV.replace("gone", "here")


BUILD_PATHS = """theme: {{custom_dir: '{0}/theme.v2', logo: logo.png}}
hooks:
  - ./{0}/hook.py
watch: [{0}/, absent]
nav: [a.md]
markdown_extensions:
  - pymdownx.snippets:
      base_path: [!relative $config_dir/{0}/parts, .]
      auto_append: [end.md]
plugins:
  - gen-files: {{scripts: [{0}/hook.py]}}
"""
BUILD_FILES = ("theme.v2/logo.png", "hook.py", "parts/part.md", "parts/end.md")


@pytest.mark.parametrize(("folder", "marker"), [("kit", {}), ("docs/kit", {"docs/.obsidian/app.json": "{}"})])
def test_the_paths_that_the_build_reads_follow_a_move(box, folder, marker):
    site(box, BUILD_PATHS.format(folder), a='--8<-- "part.md"\n')
    box.commit({f"{folder}/{name}": "" for name in BUILD_FILES} | marker)
    outcome = box.run("mv", folder, folder + "s")
    assert (outcome.code, outcome.err) == (0, "")
    assert box.read("mkdocs.yml") == "site_name: Shed\n" + BUILD_PATHS.format(folder + "s")
    assert box.read("docs/a.md") == '--8<-- "part.md"\n'
    assert box.run("mv", f"{folder}s/parts/end.md", f"{folder}s/parts/last.md").code == 0
    assert "auto_append: [last.md]" in box.read("mkdocs.yml")


def test_an_inherited_config_follows_a_move_and_its_paths_start_at_its_heir(box):
    site(box, "INHERIT: kit/base.yml\n", a="").write({"kit/base.yml": "hooks: [kit/h.py]\n", "kit/h.py": ""})
    assert box.run("mv", "kit", "tools").code == 0
    assert "INHERIT: tools/base.yml" in box.read("mkdocs.yml")
    assert box.read("tools/base.yml") == "hooks: [tools/h.py]\n"


def test_a_build_path_that_cannot_be_rewritten_refuses_the_move(box):
    site(box, "extra: {a: &a kit}\ntheme: {custom_dir: *a}\n", a="").write({"kit/main.html": ""})
    outcome = box.run("mv", "kit", "tools")
    assert (outcome.code, "names kit in a way that cannot be rewritten" in outcome.err) == (2, True)


def test_losing_the_home_page_or_a_build_path_gives_a_notice(box):
    site(box, "theme: {custom_dir: kit}\n", index="").write({"kit/main.html": ""})
    assert box.run("mv", "docs/index.md", "docs/README.md").err == ""
    assert "was the site's home page" in box.run("mv", "docs/README.md", "docs/home.md").err
    assert "names kit, which is gone" in box.run("mv", "kit/main.html", "main.html").err

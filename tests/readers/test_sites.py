"""Zola, Docusaurus, Astro and VitePress."""

# ruff: noqa: E501

import pytest

ZOLA = {"config.toml": 'base_url = "https://example.org"\n'}
DOCUSAURUS = {"docusaurus.config.ts": "export default {baseUrl: '/'};\n"}
ASTRO = {"astro.config.mjs": "export default {};\n"}
VITEPRESS = {"docs/.vitepress/config.mts": "export default {};\n"}

# The config, the page with the link, the link, its file, that file's new place, and the link then.
LINKS = [
    (ZOLA, "content/x.md", "[l](@/a/leek.md)", "content/a/leek.md", "content/k.md", "[l](@/k.md)"),
    (DOCUSAURUS, "docs/a/x.md", "[l](./leek)", "docs/a/01-leek.md", "docs/b/02-kale.md", "[l](../b/kale)"),
    (DOCUSAURUS, "blog/x.mdx", "[l](/docs/a/leek)", "docs/a/leek.mdx", "docs/k.mdx", "[l](/docs/k)"),
    (DOCUSAURUS, "docs/x.md", "![l](@site/static/a.png)", "static/a.png", "static/b.png", "![l](@site/static/b.png)"),
    (DOCUSAURUS, "docs/x.mdx", "import A from './_a.mdx';", "docs/_a.mdx", "docs/p/_a.mdx", "import A from './p/_a.mdx';"),
    (DOCUSAURUS, "docs/x.md", "[l](/docs/a/leek)", "docs/a/leek.md", "docs/kale/Kale.md", "[l](/docs/kale/)"),
    (DOCUSAURUS, "docs/x.md", "[l](/docs/a/)", "docs/a/a.md", "docs/kale.md", "[l](/docs/kale)"),
    (DOCUSAURUS, "docs/x.md", "[l](a.md#b::c)", "docs/a.md", "docs/b/k.md", "[l](b/k.md#b::c)"),
    (ASTRO, "src/content/docs/x.md", "[l](/a/leek/)", "src/content/docs/a/leek.md", "src/content/docs/k.md", "[l](/k/)"),
    (ASTRO, "src/pages/x.md", "![l](~/assets/a.png)", "src/assets/a.png", "src/b.png", "![l](~/b.png)"),
    (VITEPRESS, "docs/a/x.md", "[l](./leek)", "docs/a/leek.md", "docs/b/index.md", "[l](../b/)"),
    (VITEPRESS, "docs/x.md", "<!--@include: ./a.md-->", "docs/a.md", "docs/p/b.md", "<!--@include: ./p/b.md-->"),
    (VITEPRESS, "docs/x.md", "<<< @/a.js#part{2} [A]", "docs/a.js", "docs/p/b.js", "<<< @/p/b.js#part{2} [A]"),
    (VITEPRESS, "docs/x.md", "![l](/a.png)", "docs/public/a.png", "docs/public/i/a.png", "![l](/i/a.png)"),
]  # fmt: skip


@pytest.mark.parametrize(("config", "page", "link", "old", "new", "moved"), LINKS)
def test_a_link_works_and_keeps_its_form_in_a_move(box, config, page, link, old, new, moved):
    assert box.write({**config, page: link, old: "Text.\n"}).findings() == []
    outcome = box.run("mv", old, new)
    assert (outcome.code, box.read(page)) == (0, moved), outcome.err


@pytest.mark.parametrize(
    ("config", "page", "link", "rule"),
    [
        (ZOLA, "content/x.md", "[l](@/gone.md)", "broken-link"),
        (ASTRO, "src/pages/x.md", "![l](/gone.png)", "missing-attachment"),
        (ASTRO, "src/pages/[slug].md", "Text.", None),
        (DOCUSAURUS, "docs/x.mdx", "[l](#frost)\n\n## Frost {/* #cold */}", "broken-heading"),
        (DOCUSAURUS, "docs/x.mdx", "[l](#cold)\n\n## Frost {/* #cold */}", None),
        (VITEPRESS, "docs/x.md", "[l](./gone)", "broken-link"),
        (VITEPRESS, "docs/x.md", "[[toc]] [l](#_1-a-b)\n\n## 1. A & b", None),
    ],
)
def test_only_what_is_certainly_dead_is_a_fault(box, config, page, link, rule):
    assert box.write({**config, page: link}).findings() == ([(page, 1, rule)] if rule else [])


def test_a_move_lists_the_menus_that_name_the_page(box):
    box.write({**DOCUSAURUS, "sidebars.js": "export default ['api/store'];", "docs/api/store.md": "Text."})
    assert "sidebars.js" not in box.run("mv", "docs/api/store.md", "docs/api/store/index.md", "--dry-run").err
    assert 'sidebars.js still mentions "api/store"' in box.run("mv", "docs/api/store.md", "docs/shop.md").err


def test_the_config_may_name_another_folder(box):
    config = "export default {presets: [['classic', {docs: {path: '../manual', routeBasePath: '/'}}]]};"
    box.write({"web/docusaurus.config.js": config, "manual/a.md": "[l](/b#gone)", "manual/b.md": "B"})
    assert box.findings() == [("manual/a.md", 1, "broken-heading")]


def test_another_tools_config_makes_no_site(box):
    assert "read by" not in box.write({"config.toml": "port = 80", "a.md": "A"}).run("check").out


def test_the_id_of_a_docusaurus_index_is_not_part_of_its_address(box):
    box.write({**DOCUSAURUS, "docs/x.md": "[l](/docs/a/)", "docs/a/index.md": "---\nid: intro\n---\nText.\n"})
    assert box.run("mv", "docs/a/index.md", "docs/b/index.md").code == 0
    assert box.read("docs/x.md") == "[l](/docs/b/)"


@pytest.mark.parametrize(("ignored", "severity"), [("", "error"), ("/docs/api.md", "warning")])
def test_the_build_may_make_a_page_that_git_ignores(box, ignored, severity):
    box.commit({"docusaurus.config.js": "", ".gitignore": ignored, "docs/a.md": "[API](./api.md)\n"})
    assert [(found["rule"], found["severity"]) for found in box.report()] == [("broken-link", severity)]


@pytest.mark.parametrize(
    ("heading", "anchor"),
    [("`dig(): Promise<soil>`", "dig-promisesoil"), ("--out &lt;path\\>", "--out-path")],
)
def test_angle_brackets_that_are_text_are_part_of_an_anchor(box, heading, anchor):
    assert box.write({**DOCUSAURUS, "docs/a.md": f"## {heading}\n\n[a](#{anchor})"}).findings() == []


def test_no_fix_of_an_anchor_is_safe(box):
    box.commit({**DOCUSAURUS, "docs/a.md": "[a](b.md#frost)", "docs/b.md": "## Frost\n\nText."})
    assert [found["fix"] for found in box.write({"docs/b.md": "## Cold\n\nText."}).report()] == ["unsafe"]


def test_no_fix_points_at_a_file_that_is_not_published(box):
    box.write({**ZOLA, "LICENSE": "Terms.", "content/a.md": "[a](LICENSE.md)"}).run("fix", "--unsafe-fixes")
    assert box.read("content/a.md") == "[a](LICENSE.md)"


def test_an_included_files_links_start_at_the_page(box):
    page = {"docs/guide/kiln.md": "<!--@include: ../parts/tip.md-->", "docs/guide/README.md": "Beds."}
    assert box.write({**VITEPRESS, **page, "docs/parts/tip.md": "[a](./README) [b](#above)"}).findings() == []
    box.run("mv", "docs/guide/README.md", "docs/guide/beds.md")
    assert box.read("docs/parts/tip.md") == "[a](./beds) [b](#above)"
    box.run("mv", "docs/guide/kiln.md", "docs/kiln.md")
    assert box.read("docs/parts/tip.md") == "[a](./guide/beds) [b](#above)"


@pytest.mark.parametrize(
    ("config", "old", "text", "new", "name"),
    [
        (DOCUSAURUS, "docs/01-a/02-soil.md", "", "docs/01-a/02-earth.md", "a/soil"),
        (DOCUSAURUS, "docs/01-soil.md", "", "docs/01-earth.md", "soil"),
        (DOCUSAURUS, "docs/01-a/soil.md", "---\nid: dirt\nslug: /x\n---\n", "docs/01-b/soil.md", "a/dirt"),
        (ASTRO, "src/content/docs/a/Node.js.md", "", "src/content/docs/a/k.md", "a/nodejs"),
    ],
)
def test_a_move_lists_ids_and_routes_and_says_that_it_could_not_verify(box, config, old, text, new, name):
    box.write({**config, "menu.js": f"export default ['{name}'];", old: text + "Text."})
    for paths in {(old, new)} | ({("docs/01-a", "docs/01-b")} if "/01-a/" in old else set()):
        notices = box.run("mv", *paths, "--dry-run").err
        assert "menu.js still mentions" in notices
        assert "could not be verified" in notices


def test_a_new_number_prefix_changes_no_id(box):
    box.write({**DOCUSAURUS, "menu.js": "export default ['a/soil'];", "docs/a/01-soil.md": "Text."})
    assert "menu.js" not in box.run("mv", "docs/a/01-soil.md", "docs/a/02-soil.md").err


@pytest.mark.parametrize(
    ("files", "top", "old", "rule"),
    [
        (DOCUSAURUS, "docs", "_plans", '"_"'),
        (ASTRO, "src/pages", "_plans", '"_"'),
        ({"docs/.vitepress/config.js": "export default {srcExclude: ['{plans,x}/**']}"}, "docs", "plans", "srcExclude"),
        ({"config.toml": 'base_url = "/"\nignored_content = ["plans/*"]'}, "content", "plans", "ignored_content"),
        ({**ZOLA, "content/a/_index.md": "+++\ndraft = true\n+++\n"}, "content", "a/plans", "draft in"),
    ],
)  # fmt: skip
def test_a_folder_move_publishes_nothing(box, files, top, old, rule):
    box.commit({**files, f"{top}/{old}/secret.md": "Text.", f"{top}/index.md": "Home."})
    outcome = box.run("mv", f"{top}/{old}", f"{top}/open")
    assert (outcome.code, "would be published" in outcome.err, rule in outcome.err) == (2, True, True)


@pytest.mark.parametrize(
    ("files", "page", "cause"),
    [
        ({"config.toml": 'base_url = "/"\n[x'}, "content/a.md", "line 2"),
        (
            {"docusaurus.config.js": "export default {staticDirectories: dirs}"},
            "docs/a.md",
            "computes static",
        ),
        ({"astro.config.mjs": b"\0GITCRYPT\0"}, "src/pages/a.md", "git-crypt"),
    ],
)
def test_an_unreadable_config_gets_a_notice_and_causes_no_error(box, files, page, cause):
    outcome = box.write({**files, page: "![a](/a.png)"}).run("check")
    assert (outcome.code, cause in outcome.err, "1 warning" in outcome.out) == (0, True, True)

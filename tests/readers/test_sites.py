"""Hugo, Zola, Docusaurus, Astro, Jekyll and VitePress."""

# ruff: noqa: E501

import pytest

HUGO = {"hugo.toml": 'baseURL = "https://example.org/garden/"\n'}
ZOLA = {"config.toml": 'base_url = "https://example.org"\n'}
DOCUSAURUS = {"docusaurus.config.ts": "export default {baseUrl: '/'};\n"}
ASTRO = {"astro.config.mjs": "export default {};\n"}
JEKYLL = {"_config.yml": "title: Garden\n"}
VITEPRESS = {"docs/.vitepress/config.mts": "export default {};\n"}

# The config, the page with the link, the link, its file, that file's new place, and the link then.
LINKS = [
    (HUGO, "content/a/x.md", "[l](../leek/)", "content/a/Leek.md", "content/b/Wet Kale.md", "[l](../../b/wet-kale/)"),
    (HUGO, "content/x.md", "[l](/garden/a/leek/#top)", "content/a/leek.md", "content/b/_index.md", "[l](/garden/b/#top)"),
    (HUGO, "content/x.md", '[l]({{< ref "a/leek" >}})', "content/a/leek/index.md", "content/b/k.md", '[l]({{< ref "b/k" >}})'),
    (HUGO, "content/x.md", "![l](/img/a.png)", "static/img/a.png", "static/b.png", "![l](/b.png)"),
    (HUGO, "content/a/index.md", "![l](a.png)", "content/a/a.png", "content/a/i/b.png", "![l](i/b.png)"),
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
    (JEKYLL, "x.md", "[l]({% link _docs/a.md %})", "_docs/a.md", "_docs/b/c.md", "[l]({% link _docs/b/c.md %})"),
    (JEKYLL, "x.md", "[l]({% post_url 2026-03-01-a %})", "_posts/2026-03-01-a.md", "_posts/2026-03-01-b.md", "[l]({% post_url 2026-03-01-b %})"),
    (JEKYLL, "a/x.md", "[l](leek.html)", "a/leek.md", "b/k.md", "[l](../b/k.html)"),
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
        (HUGO, "content/x.md", "[l](gone.md)", "broken-link"),
        (HUGO, "content/x.md", '[l]({{< relref "gone" >}})', "broken-link"),
        (HUGO, "content/x.md", "[l](/tags/leek/) [m](/index.xml)", None),
        (HUGO, "content/x.md", "{{< code >}}\n[[menus.main]]\n{{< /code >}}", None),
        (HUGO, "content/x.md", "[[Gone]]", "broken-link"),
        (HUGO, "content/x.md", "[l](#made) {{< part >}}", None),
        (ZOLA, "content/x.md", "[l](@/gone.md)", "broken-link"),
        (ASTRO, "src/pages/x.md", "![l](/gone.png)", "missing-attachment"),
        (ASTRO, "src/pages/[slug].md", "Text.", None),
        (DOCUSAURUS, "docs/x.mdx", "[l](#frost)\n\n## Frost {/* #cold */}", "broken-heading"),
        (DOCUSAURUS, "docs/x.mdx", "[l](#cold)\n\n## Frost {/* #cold */}", None),
        (JEKYLL, "x.md", "{% raw %}{% link gone.md %}{% endraw %} `{% link gone.md %}`", None),
        (JEKYLL, "x.md", "[l](#cold)\n\n## Frost\n{: #cold}", None),
        (JEKYLL, "x.md", "---\ntitle: Beds\n...\nText.", None),
        (JEKYLL, "x.md", "[[Leek]]\n\n[leek]: https://example.org", None),
        (VITEPRESS, "docs/x.md", "[l](./gone)", "broken-link"),
        (VITEPRESS, "docs/x.md", "[[toc]] [l](#_1-a-b)\n\n## 1. A & b", None),
    ],
)
def test_only_what_is_certainly_dead_is_a_fault(box, config, page, link, rule):
    assert box.write({**config, page: link}).findings() == ([(page, 1, rule)] if rule else [])


def test_a_page_that_sets_its_address_keeps_it(box):
    link = "[l](/crops/allium/)"
    box.write({**HUGO, "content/x.md": link, "content/crops/leek.md": "---\nslug: allium\n---\nText.\n"})
    box.run("mv", "content/crops/leek.md", "content/crops/kale.md")
    assert box.read("content/x.md") == link
    box.run("mv", "content/crops", "content/beds")
    assert box.read("content/x.md") == "[l](/beds/allium/)"


def test_a_move_lists_the_menus_that_name_the_page(box):
    box.write({**DOCUSAURUS, "sidebars.js": "export default ['api/store'];", "docs/api/store.md": "Text."})
    assert "sidebars.js" not in box.run("mv", "docs/api/store.md", "docs/api/store/index.md", "--dry-run").err
    assert 'sidebars.js still mentions "api/store"' in box.run("mv", "docs/api/store.md", "docs/shop.md").err


def test_a_theme_that_is_not_there_may_hold_the_file(box):
    [found] = box.write({"hugo.toml": 'theme = "far"', "content/x.md": "![l](/logo.png)"}).report()
    assert found["severity"] == "warning"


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


def test_a_move_lists_a_shortcode_that_names_a_static_file(box):
    box.write({**HUGO, "content/x.md": '{{< figure src="/a.png" >}}', "static/a.png": ""})
    assert 'content/x.md still mentions "/a.png"' in box.run("mv", "static/a.png", "static/b.png").err


@pytest.mark.parametrize(("ignored", "severity"), [("", "error"), ("/docs/api.md", "warning")])
def test_the_build_may_make_a_page_that_git_ignores(box, ignored, severity):
    box.commit({"docusaurus.config.js": "", ".gitignore": ignored, "docs/a.md": "[API](./api.md)\n"})
    assert [(found["rule"], found["severity"]) for found in box.report()] == [("broken-link", severity)]

"""What the random builds do not cover: configs, themes, plugins, drafts, messages and the style of a move."""

# ruff: noqa: E501

import pytest

HUGO = {"hugo.toml": 'baseURL = "https://example.org/"\n'}
IN_FOLDER = {"hugo.toml": 'baseURL = "https://example.org/garden/"\n'}
GERMAN = {"config/_default/languages.en.toml": 'contentDir = "content/en"', "config/_default/languages.de.yaml": "contentDir: content/de", "config/_default/hugo.json": "{}"}  # fmt: skip
HOOK = {**HUGO, "layouts/_markup/render-link.html": "{{ .Page.GetPage .Destination }}"}
JEKYLL = {"_config.yml": "title: Garden\ncollections: {docs: {output: true}}\n"}
PLAIN_JEKYLL = {**JEKYLL, "Gemfile": 'gem "jekyll"\n'}
PAGE = "---\ntitle: T\n---\n"

# The config, the page with the link, the link, its file, that file's new place, and the link then.
LINKS = [
    (HUGO, "content/a/x.md", "[l](../leek/)", "content/a/Leek.md", "content/b/Wet Kale.md", "[l](../../b/wet-kale/)"),
    (IN_FOLDER, "content/x.md", "[l](/garden/a/leek/#top)", "content/a/leek.md", "content/b/_index.md", "[l](/garden/b/#top)"),
    (HUGO, "content/x.md", '[l]({{< ref "a/leek" >}})', "content/a/leek/index.md", "content/b/k.md", '[l]({{< ref "b/k" >}})'),
    (HUGO, "content/x.md", '[l]({{< ref "leek.md" >}}#sow)', "content/a/leek.md", "content/b/k.md", '[l]({{< ref "k.md" >}}#sow)'),
    (HUGO, "content/x.md", '[l]({{< ref "/leek" >}})', "content/leek.md", "content/b/leek.md", '[l]({{< ref "/b/leek" >}})'),
    (HUGO, "content/x.md", '```\n{{< ref "/a" >}}\n```', "content/a.md", "content/b.md", '```\n{{< ref "/b" >}}\n```'),
    (HUGO, "content/x.html", '<a href="{{< ref "/a" >}}">', "content/a.md", "content/b.md", '<a href="{{< ref "/b" >}}">'),
    (HUGO, "content/x.md", '{{< figure src="/a.png" >}}', "static/a.png", "static/i/b.png", '{{< figure src="/i/b.png" >}}'),
    (HUGO, "content/a/index.md", "![l](a.png)", "content/a/a.png", "content/a/i/b.png", "![l](i/b.png)"),
    (HOOK, "content/a/x.md", "[l](leek.md#sow)", "content/a/leek.md", "content/b/k.md", "[l](../b/k.md#sow)"),
    (GERMAN, "content/en/x.md", '[l]({{< ref path="/a" lang="de" >}})', "content/de/a.md", "content/de/b.md", '[l]({{< ref path="/b" lang="de" >}})'),
    (GERMAN, "content/en/x.md", "[l](/de/a/)", "content/de/a.md", "content/de/b.md", "[l](/de/b/)"),
    (HUGO, "content/x.md", "[l](https://example.org/a/#sow)", "content/a.md", "content/b/k.md", "[l](https://example.org/b/k/#sow)"),
    (IN_FOLDER, "content/x.md", '<img src="http://www.example.org/garden/a.png">', "static/a.png", "static/b.png", '<img src="http://www.example.org/garden/b.png">'),
    (IN_FOLDER, "content/x.md", "[l](https://example.org/a/) [m](https://example.org.uk/garden/a/)", "content/a.md", "content/b.md", "[l](https://example.org/a/) [m](https://example.org.uk/garden/a/)"),
    ({**HUGO, ".obsidian/app.json": "{}"}, "content/x.md", "[l]\n\n[l]: https://example.org/a", "content/a.md", "content/b.md", "[l]\n\n[l]: https://example.org/b"),
    ({"_config.yml": "url: https://example.org\nbaseurl: /garden\ncollections: {}"}, "x.md", "[l](https://example.org/garden/a.html)", "a.md", "b.md", "[l](https://example.org/garden/b.html)"),
    (JEKYLL, "a/x.md", "[l]({% link _docs/a.md %}#sow)", "_docs/a.md", "_docs/b/c.md", "[l]({% link _docs/b/c.md %}#sow)"),
    (JEKYLL, "x.md", "[l]({% post_url 2026-03-01-a %})", "_posts/2026-03-01-a.md", "_posts/2026-03-01-b.md", "[l]({% post_url 2026-03-01-b %})"),
    (JEKYLL, "x.md", "[l](/2026/03/01/a)", "_posts/2026-03-01-a.md", "_posts/2026-04-01-b.md", "[l](/2026/04/01/b)"),
    (JEKYLL, "a/x.md", "[l](leek.html)", "a/leek.md", "b/k.md", "[l](../b/k.html)"),
    (JEKYLL, "a/x.md", "[l](leek.md)", "a/leek.md", "b/k.md", "[l](../b/k.md)"),
    (JEKYLL, "x.md", '![l]({{site.baseurl}}/a (1).png "T")', "a (1).png", "i/b.png", '![l]({{site.baseurl}}/i/b.png "T")'),
    (JEKYLL, "_layouts/x.html", '<a href="{% link a.md %}">', "a.md", "b.md", '<a href="{% link b.md %}">'),
    (JEKYLL, "_includes/x.html", "<a href=\"{{ '/a.html' | relative_url }}#sow\">", "a.md", "b.md", "<a href=\"{{ '/b.html' | relative_url }}#sow\">"),
]  # fmt: skip


@pytest.mark.parametrize(("config", "page", "link", "old", "new", "moved"), LINKS)
def test_a_link_works_and_keeps_its_form_in_a_move(box, config, page, link, old, new, moved):
    assert box.write({**config, page: PAGE + link, old: PAGE + "## Sow\n"}).findings() == []
    outcome = box.run("mv", old, new)
    assert (outcome.code, box.read(page)) == (0, PAGE + moved), outcome.err


# The other files, the link on the page x.md, and the severity of its finding.
VERDICTS = [
    (HUGO, "[l](/gone/)", "error"),
    (HUGO, "[l](/tags/leek/) [m](/index.xml) [n](/page/2/)", None),
    (HUGO, '{{</* ref "gone" */>}} `{{< figure src="gone.png" >}}`', None),
    (HUGO, '`{{< ref "gone" >}}`', "error"),
    (HUGO, "{{< code >}}\n[[menus.main]]\n{{< /code >}}", None),
    (HUGO, "[[Gone]]", "error"),
    (HUGO, "[l](#made) {{< part >}}", None),
    (HUGO, '[l](#made) [m]({{< ref "x" >}})', "error"),
    (HUGO | {"layouts/baseof.html": '<p id="made">'}, "[l](#made)", None),
    (HUGO | {"content/a.md": PAGE}, "[l](a.md)", "error"),
    (HUGO | {"content/a.md": PAGE}, "[l](/A/)", "warning"),
    (HUGO | {"content/a.md": PAGE, "netlify.toml": ""}, "[l](/A/)", None),
    (HUGO | {"content/b/a.md": PAGE}, '{{< ref "/a" >}}', "warning"),
    (HUGO | {"content/b/index.md": PAGE, "content/b/a.md": PAGE}, '{{< ref "b/a" >}}', "error"),
    (HUGO | {"content/b/_index.md": "---\ncascade: {draft: true}\n---\n", "content/b/a.md": PAGE}, "[l](/b/a/)", "error"),
    (HUGO | {"content/a.md": "---\nbuild: {render: never}\n---\n"}, "[l](/a/)", "error"),
    (HUGO | {"content/b/_content.gotmpl": ""}, "[l](/b/made/)", None),
    (IN_FOLDER | {"static/a.png": ""}, "![l](/a.png)", "warning"),
    (IN_FOLDER, "[l](/another-site/)", None),
    (HOOK, "[l](term)", "warning"),
    ({"hugo.toml": 'theme = "far"'}, "![l](/logo.png)", "warning"),
    ({"hugo.toml": 'theme = "near"', "themes/near/static/logo.png": ""}, "![l](/logo.png)", None),
    ({"hugo.toml": "ignoreFiles = ['a\\.md$']", "content/a.md": PAGE}, '{{< ref "a" >}}', "error"),
    ({"hugo.toml": "buildDrafts = true", "content/a.md": "---\ndraft: true\n---\n"}, '{{< ref "a" >}}', None),
    ({"hugo.yaml": "module: {mounts: [{source: content, target: content}, {source: README.md, target: content/a.md}]}", "README.md": "A"}, '[l](/a/) {{< ref "a" >}}', None),
    ({"hugo.toml": "markup.goldmark.parser.autoHeadingIDType = 'blackfriday'"}, "[l](#a-b-1)\n\n## A & b.1", None),
    (JEKYLL, "[l](/gone.html)", "error"),
    (JEKYLL, "{% raw %}{% link gone.md %}{% endraw %} `{{ site.baseurl }}/gone.png`", None),
    (JEKYLL, "`{% link gone.md %}`", "error"),
    (JEKYLL, "{% link x.md#top %}", "error"),
    (JEKYLL, "{% link {{ page.next }} %} [l]({{ site.baseurl }}/a/{{ page.b }})", None),
    (JEKYLL, "[l](#cold)\n\n## Frost\n{: #cold}", None),
    (JEKYLL, "[[Leek]]\n\n[leek]: https://example.org", None),
    (JEKYLL | {"a.md": "---\ntitle: Beds\n...\nText."}, "[l](a.html)", None),
    (JEKYLL | {"a.html": "---\npermalink: /us/\n---\n"}, "[l](/us/#any)", None),
    (JEKYLL | {"a.md": "---\nredirect_from: /old/\n---\n"}, "[l](/old/)", None),
    (JEKYLL | {"a/README.md": "A", "b.md": "B"}, "[l](a/) [m](b.html) [n](b.md)", None),
    (JEKYLL | {"README.md": "[l](../../issues) [m](_docs) [n](#Use)\n\n## Use", "_docs/a.md": PAGE}, "Text.", None),
    (JEKYLL | {"_drafts/a.md": PAGE}, "{% link _drafts/a.md %}", "error"),
    (JEKYLL | {"_plugins/tags.rb": ""}, "[l](/tags/leek/)", None),
    (PLAIN_JEKYLL | {"a.md": PAGE}, "[l](a.md)", "warning"),
    (PLAIN_JEKYLL | {"a.md": "A"}, "[l](a.html)", "warning"),
    ({"_config.yml": "theme: minima"}, "![l](/assets/icons.svg)", "warning"),
    ({"_config.yml": "paginate: 5"}, "[l](/page2/)", None),
    ({"_config.yml": "defaults: [{values: {render_with_liquid: false}}]"}, "{% link gone.md %}", None),
    ({"_config.yml": "collections_dir: all\ncollections: {a: {output: true}}", "all/_a/b.md": PAGE}, "{% link _a/b.md %} [l](/a/b.html)", None),
    ({"_config.yml": "source_dir: source"}, "{% link Hexo https://example.org %}", None),
]  # fmt: skip


@pytest.mark.parametrize(("files", "link", "severity"), VERDICTS)
def test_a_verdict(box, files, link, severity):
    page = "x.md" if "_config.yml" in files else "content/x.md"
    found = box.write({**files, page: PAGE + link}).report()
    assert [(finding["path"], finding["severity"]) for finding in found] == [(page, severity)] * bool(
        severity
    )


@pytest.mark.parametrize(
    ("config", "page", "link"),
    [
        ({"hugo.toml": "baseURL = \n"}, "content/x.md", '{{< ref "gone" >}} [l](/gone/) ![m](a.png) [n](#b)'),
        ({"_config.yml": "a: [\n"}, "x.md", "{% link gone.md %} [l](/gone/) ![m](a.png) [n](#b)"),
    ],
)
def test_an_unreadable_config_gives_a_notice_and_no_error(box, config, page, link):
    outcome = box.write({**config, page: PAGE + link}).run("check")
    assert outcome.code == 0, outcome.out
    assert f"{next(iter(config))} cannot be read (line " in outcome.err


def test_a_move_adds_the_path_to_a_name_that_it_makes_ambiguous(box):
    box.write(
        {**HUGO, "content/x.md": '{{< ref "beds" >}}', "content/a/beds.md": "A", "content/b/hoe.md": "B"}
    )
    assert box.run("mv", "content/b/hoe.md", "content/b/beds.md").code == 0
    assert box.read("content/x.md") == '{{< ref "a/beds" >}}'
    [found] = box.write({"content/x.md": '{{< ref "beds" >}}'}).report()
    assert "could mean content/a/beds.md or content/b/beds.md" in found["message"]


def test_a_page_that_sets_its_address_keeps_it(box):
    link = "[l](/crops/allium/)"
    box.write({**HUGO, "content/x.md": link, "content/crops/leek.md": "---\nslug: allium\n---\nText.\n"})
    box.run("mv", "content/crops/leek.md", "content/crops/kale.md")
    assert box.read("content/x.md") == link
    box.run("mv", "content/crops", "content/beds")
    assert box.read("content/x.md") == "[l](/beds/allium/)"


def test_a_post_that_a_tag_names_cannot_become_a_page(box):
    box.write({**JEKYLL, "x.md": PAGE + "{% post_url 2026-03-01-a %}", "_posts/2026-03-01-a.md": PAGE})
    assert box.run("mv", "_posts/2026-03-01-a.md", "a.md").code == 2


@pytest.mark.parametrize(
    ("files", "old", "new", "address"),
    [
        (HUGO | {"data/menu.yml": "- url: /a/b/"}, "content/a/b.md", "content/c.md", "/a/b"),
        (JEKYLL | {"_data/menu.yml": "- url: /soil/2026/03/01/a.html"}, "_posts/2026-03-01-a.md", "_posts/2026-03-01-b.md", "soil/2026/03/01/a.html"),
    ],
)  # fmt: skip
def test_a_move_lists_the_menus_that_name_the_address(box, files, old, new, address):
    assert (
        f'menu.yml still mentions "{address}"'
        in box.write({**files, old: "---\ncategory: soil\n---\n"}).run("mv", old, new).err
    )


def test_a_move_lists_a_template_that_gets_the_page_by_its_path(box):
    box.write(
        {**HUGO, "layouts/x.html": '{{ site.GetPage "/a/b" }}', "content/a/b.md": "---\nurl: /z/\n---\n"}
    )
    assert 'layouts/x.html still mentions "/a/b"' in box.run("mv", "content/a/b.md", "content/c.md").err


def test_an_address_leads_to_the_page_in_the_links_language(box):
    box.write({**GERMAN, "content/de/x.md": "[l](/a/#saat) [m](/a/#sow)\n[n](/a/#gone)"})
    box.write({"content/en/a.md": "## Sow", "content/de/a.md": "## Saat"})
    assert box.findings() == [("content/de/x.md", 2, "broken-heading")]
    box.write({"content/de/x.md": "[l](/a/#saat)"}).run("mv", "content/de/a.md", "content/de/b.md")
    assert box.read("content/de/x.md") == "[l](/de/b/#saat)"


def test_a_renamed_heading_is_followed_after_a_tag(box):
    box.write({**JEKYLL, "x.md": PAGE + "[l]({% link a.md %}#sow)", "a.md": PAGE + "## Sow\n"})
    assert box.run("mv", "a.md#Sow", "a.md#Sow & reap").code == 0
    assert box.read("x.md") == PAGE + "[l]({% link a.md %}#sow--reap)"


def test_a_vault_inside_the_content_does_not_know_the_other_pages(box):
    link = '[l](/a/) {{< ref "a" >}}'
    box.commit({**HUGO, "content/a.md": PAGE, "content/b/.vault-lint.toml": "", "content/b/x.md": link})
    assert box.findings() == []


def test_a_template_for_new_pages_is_no_error(box):
    assert (
        box.write({**HUGO, "archetypes/default.md": "+++\ndate = {{ .Date }}\n+++\n"}).run("check").code == 0
    )


def test_a_full_address_on_the_site_guards_its_page_and_is_otherwise_not_reported(box):
    links = "[l](https://example.org/a/) [m](https://example.org/shop/) [n](https://example.org/README.md)"
    box.commit({**HUGO, "content/x.md": links, "content/a.md": PAGE, "README.md": "Text."})
    assert box.findings() == []
    assert box.run("mv", "README.md", "ABOUT.md", "--commit").code == 0
    assert box.read("content/x.md") == links
    assert box.run("rm", "content/a.md").code == 2
    box.git("rm", "content/a.md")
    assert box.findings("--staged") != []


@pytest.mark.parametrize("properties", ['+++\nimage = "{}"\n+++\n', "+++\n[cover]\nall = ['{}']\n+++\n", "---\nimage: {}\n---\n"])  # fmt: skip
@pytest.mark.parametrize(
    ("config", "page", "folder", "start"),
    [
        (HUGO, "content/x.md", "static", "/"),
        (HUGO, "content/x.md", "assets", ""),
        ({"astro.config.mjs": "export default {}"}, "src/content/blog/x.md", "public", "/"),
    ],
)
def test_a_property_follows_a_static_file(box, properties, config, page, folder, start):
    box.commit({**config, page: properties.format(start + "i/a.png"), f"{folder}/i/a.png": "PNG"})
    assert box.run("rm", f"{folder}/i/a.png").code == 2
    assert box.run("mv", f"{folder}/i/a.png", "a.png").code == 2
    assert box.run("mv", f"{folder}/i", f"{folder}/pictures").code == 0
    assert box.read(page) == properties.format(start + "pictures/a.png")


def test_a_toml_title_is_no_path_and_a_quote_cannot_end_a_string(box):
    page = "+++\ntitle = 'a.png'\nimage = 'a.png'\n+++\n"
    box.commit({"x.md": page, "a.png": "PNG"})
    assert box.run("mv", "a.png", "it's.png").code == 2
    assert box.run("mv", "a.png", "b.png").code == 0
    assert box.read("x.md") == page.replace("image = 'a", "image = 'b")


@pytest.mark.parametrize(
    ("config", "folder", "link"),
    [
        (HUGO, "content/", "[l](/a/leek/)"),
        (HUGO, "content/", "[l](../a/leek/#sow)"),
        (IN_FOLDER, "content/", '<a href="/garden/a/leek">l</a>'),
        (JEKYLL, "", "[l](/a/leek.html)"),
    ],
)
def test_fix_follows_a_page_that_git_moved(box, config, folder, link):
    box.commit({**config, f"{folder}x.md": PAGE + link, f"{folder}a/leek.md": PAGE + "## Sow\nIn March.\n"})
    box.git("mv", f"{folder}a/leek.md", f"{folder}a/kale.md")
    assert box.run("fix", "--staged").code == 0
    assert box.read(f"{folder}x.md") == PAGE + link.replace("leek", "kale")


def test_archetypes_are_not_checked_and_listed_pages_are_no_orphans(box):
    archetype = '---\ntitle: "{{ replace .Name "-" " " }}"\n---\n'
    pages = {"content/posts/a.md": "---\ntags: [Las Vegas]\n---\n", "notes/b.md": "Text."}
    box.write({**HUGO, **pages, "archetypes/default.md": archetype, "themes/t/archetypes/a.md": archetype})
    assert box.findings() == []
    orphans = box.report("--select", "orphan-note")
    assert [finding["path"] for finding in orphans] == ["notes/b.md"]
    assert "obsidian" not in box.run("status", "--verbose").out.lower()


def test_a_page_with_a_full_address_can_leave_the_site_and_come_back(box):
    link = "[l](https://example.org/a/)"
    box.commit({**HUGO, "content/x.md": link, "content/a.md": PAGE})
    for old, new in (("content/x.md", "x.md"), ("x.md", "content/x.md")):
        assert (box.run("mv", old, new).code, box.read(new)) == (0, link)


def test_three_dots_close_frontmatter_for_every_rule_and_fix(box):
    box.write(
        {
            **JEKYLL,
            ".vault-lint.toml": 'link-properties = ["up"]',
            "a.html": "---\npermalink: /us/\n...\nText.",
            "b.md": "---\ntitle: A\ntitle: B\n...\n[l](/us/)",
            "c.md": "---\ntitle: Leeks: a guide\n...\nSow: in rows: thinly\n\n---\n",
            "d.md": "---\nup: gone\n...\nText.",
        }
    )
    found = [(finding["path"], finding["severity"]) for finding in box.report()]
    assert found == [("b.md", "warning"), ("c.md", "error"), ("d.md", "error")]
    box.run("fix")
    assert box.read("c.md") == '---\ntitle: "Leeks: a guide"\n...\nSow: in rows: thinly\n\n---\n'


RENAMED = [
    *(row for row in LINKS if row[1][0] != "_" and row[5] != row[2] and ("{" in row[2] or "://" in row[2])),
    (HUGO, "content/x.md", '[l]({{< relref "leek" >}})', "content/a/leek/index.md", "content/a/kale/index.md", '[l]({{< relref "kale" >}})'),
    (HUGO, "content/b/x.md", '[l]({{% ref "../a/leek.md#sow" %}})', "content/a/leek.md", "content/c/k.md", '[l]({{% ref "../c/k.md#sow" %}})'),
    (HUGO, "content/x.md", '<img src="https://example.org/a.png">', "static/a.png", "static/i/b.png", '<img src="https://example.org/i/b.png">'),
]  # fmt: skip


@pytest.mark.parametrize(("config", "page", "link", "old", "new", "moved"), RENAMED)
def test_fix_follows_a_plain_git_mv(box, config, page, link, old, new, moved):
    box.commit({**config, page: PAGE + link, old: PAGE + "## Sow\n"})
    (box.root / new).parent.mkdir(parents=True, exist_ok=True)
    box.git("mv", old, new)
    assert (box.run("fix").code, box.read(page)) == (0, PAGE + moved)


def test_the_fixing_gate_follows_the_rename_of_each_translation(box):
    links = '[l]({{{{< ref "/{0}" >}}}}) [m](https://example.org/de/{0}/)'
    pages = {"content/en/a.md": PAGE + "One.", "content/de/a.md": PAGE + "Eins."}
    box.commit({**GERMAN, **HUGO, **pages, "content/de/x.md": PAGE + links.format("a")})
    for page in pages:
        box.git("mv", page, page.replace("a.md", "b.md"))
    box.run("fix", "--staged")
    assert box.read("content/de/x.md") == PAGE + links.format("b")


def test_a_content_folder_that_is_not_there_gets_a_notice_and_hides_no_dead_link(box):
    box.write({"hugo.toml": 'contentDir = "contnet"', "content/x.md": PAGE + "[l](/gone/)"})
    outcome = box.run("check")
    assert outcome.code == 1
    assert 'hugo.toml has contentDir "contnet", where there are no files' in outcome.err


@pytest.mark.parametrize(
    "config",
    [{"hugo.toml": 'languages.de.contentDir = "gone"'}, {"_config.yml": "source: gone"}, {"mkdocs.yml": "docs_dir: gone"}],
)  # fmt: skip
def test_so_does_any_other_folder_of_pages(box, config):
    assert '"gone", where there are no files' in box.write({**config, "a.md": "Text."}).run("check").err


@pytest.mark.parametrize(
    ("config", "folder", "address", "key"),
    [
        (HUGO, "content", "/{}/beds/", "slug"),
        ({"hugo.toml": 'permalinks.s3 = "/:slug/:year/"'}, "content", "/{}/beds/", "slug"),
        (JEKYLL, ".", "/{}/beds.html", "permalink"),
        ({"zola.toml": 'base_url = "https://example.org"'}, "content", "/{}/beds/", "slug"),
    ],
)
def test_a_link_finds_its_page_among_many_of_one_name(box, config, folder, address, key):
    pages = {f"{folder}/s{number}/beds.md": PAGE + f"Bed {number}." for number in range(12)}
    box.commit({**config, **pages, f"{folder}/x.md": PAGE + f"[l]({address.format('s7')})"})
    assert box.findings() == []
    box.stage({f"{folder}/s7/beds.md": f"---\n{key}: plots\n---\nBed 7."})
    assert [finding["path"].rpartition("/")[2] for finding in box.report("--staged")] == ["x.md"]
    assert box.write(pages).findings() == []
    assert box.run("mv", f"{folder}/s7/beds.md", f"{folder}/s7/pots.md").code == 0
    assert box.read(f"{folder}/x.md") == PAGE + f"[l]({address.format('s7').replace('beds', 'pots')})"


def test_a_merge_does_not_take_the_text_after_three_dots_for_frontmatter(box):
    box.commit({**JEKYLL, "a.md": PAGE + "A.", "b.md": "---\ntitle: T\n...\nKept.\n\n---\n\nMore.\n"})
    before, outcome = box.tree(), box.run("merge", "b.md", "a.md")
    assert (outcome.code, box.tree()) == (2, before)
    assert "b.md: its frontmatter must first stand between two plain --- lines" in outcome.err

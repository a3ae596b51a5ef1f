"""Each verdict here is what builds of Quartz 4.5 and 5.0 serve."""

import pytest

from vault_lint.readers.quartz import MODES


def config(version=4, mode="shortest", base="example.org", plugin="RemoveDrafts"):
    if version == 4:
        return {
            "package.json": '{"version": "4.5.2"}',
            "quartz.config.ts": f'export default {{configuration: {{baseUrl: "{base}",\n'
            'ignorePatterns: ["private", "**/*.{bak,tmp}"]},\n'
            f'plugins: [Plugin.CrawlLinks({{ markdownLinkResolution: "{mode}" }}), Plugin.{plugin}()]}}',
        }
    return {
        "quartz.config.yaml": "configuration:\n  ignorePatterns: [private]\nplugins:\n"
        '  - source: "@quartz-community/remove-draft"\n'
        f"  - source: github:quartz-community/crawl-links\n    options: {{markdownLinkResolution: {mode}}}\n"
    }


SITE = {
    "content/index.md": "Home.\n",
    "content/gear/Kiln.md": "---\naliases: [The oven]\ntags: [fire/hot]\n---\n"
    "## Frost & sun\n\nA ^low_1\n\nB ^Up\n\n![[../crops/Q&A]]\n",
    "content/gear/old/Notes.md": "x\n",
    "content/crops/Notes.md": "x\n",
    "content/crops/crops.md": "x\n",
    "content/crops/Q&A.md": "## Why\n",
    "content/crops/private/Seeds.md": "x\n",
    "content/media/My pic.png": "",
    "content/media/a.bak": "",
    "content/drafts/Plan.md": "---\ndraft: true\n---\n[[Diary]]\n",
    "content/private/Diary.md": "[[kiln]]\n",
    "quartz/static/icon.png": "",
}


def dead(box, links, **settings):
    box.write(
        SITE | config(**settings) | {"content/gear/Log.md": "\n\n".join(links) + "\n\n## A b\n\nx ^id\n"}
    )
    findings = box.report()
    assert {found["path"] for found in findings} <= {"content/gear/Log.md"}
    return {links[found["line"] // 2]: found["message"] for found in findings}


@pytest.mark.parametrize(
    ("version", "mode", "live", "gone"),
    [
        (
            4,
            "shortest",
            "Kiln;gear/Kiln;/gear/Kiln.md;../gear/Kiln;Q-and-A;crops/Notes",
            "kiln;Notes;old/Notes",
        ),
        (
            4,
            "shortest",
            "gear/;gear/old;index;The oven;tags/fire;static/icon.png",
            "drafts/;old/;tags/no;media/",
        ),
        (4, "shortest", "Seeds;My pic.png;crops/crops", "Plan;Diary;a.bak;./old/Notes;gear/#x"),
        (
            4,
            "shortest",
            "Kiln#Frost & sun;Kiln#frost--sun;Kiln#^low_1;Kiln#Why;#A b",
            "Kiln#^Up;Kiln#No;#^id",
        ),
        (4, "absolute", "gear/Kiln;index", "Kiln;old/Notes"),
        (4, "relative", "Kiln;/Kiln;old/Notes;../crops/Notes;../../index", "gear/Kiln;Notes"),
        (5, "shortest", "kiln;KILN;old/Notes;crops;crops/crops;Kiln#^Up;the oven", "Notes;Plan;Diary;#^id"),
        (5, "absolute", "Gear/kiln", "Kiln"),
    ],
)
def test_where_wikilinks_lead(box, version, mode, live, gone):
    live, gone = ([f"[[{target}]]" for target in targets.split(";")] for targets in (live, gone))
    assert list(dead(box, live + gone, version=version, mode=mode)) == gone


def test_a_dead_link_says_why(box):
    reasons = {
        "[[Plan]]": "content/drafts/Plan.md is a draft, so it is not published",
        "[[Diary]]": 'matches "private" in ignorePatterns',
        "[[kiln]]": "case matters",
        "[[Notes]]": "several files have that name",
        "[x](old/Notes.md)": "must lead from the content folder to content/gear/old/Notes.md",
        "[x](#A%20b)": 'needs the slug "#a-b"',
        "[[Kiln#^Up]]": "capital letter",
        "[[#^id]]": "needs the note's name",
    }
    messages = dead(box, list(reasons))
    assert [link for link, reason in reasons.items() if reason not in messages[link]] == []


def test_an_embed_tag_keeps_its_source(box):
    box.write({"quartz/static/Plan.pdf": ""})
    links = ['<embed src="/static/Plan.pdf">', '<embed src="/static/Gone.pdf">']
    assert list(dead(box, links, version=5)) == links[1:]


def test_version_5_reads_an_embedded_svg_from_the_notes_folder(box):
    box.write({"content/media/My map.svg": "", "content/gear/near.svg": ""})
    live = ["![[near.svg]]", "![[../media/My map.svg|300]]", "![](media/My%20map.svg)", "[[My map.svg]]"]
    lost = ["![[My map.svg]]", "![[media/My map.svg]]", "![[gear/near.svg]]"]
    messages = dead(box, [*live, *lost, "![[gone.svg]]"], version=5)
    assert [link for link, message in messages.items() if "from the note's folder" in message] == lost
    assert [one["severity"] for one in box.report()] == ["warning", "warning", "warning", "error"]
    box.run("fix", "--unsafe-fixes")
    assert box.read("content/gear/Log.md").split("\n\n")[4:7] == [
        *["![[../media/My map.svg]]"] * 2,
        "![[near.svg]]",
    ]


def test_a_move_keeps_an_embedded_svg_working_in_version_5(box):
    box.commit(config(5) | {"content/a/Log.md": "![[map.svg]]", "content/a/map.svg": ""})
    assert box.run("mv", "content/a/map.svg", "content/media/map.svg").code == 0
    assert (box.read("content/a/Log.md"), box.findings()) == ("![[../media/map.svg]]", [])


def test_explicit_publishing(box):
    public = "---\npublish: true\n---\n"
    notes = {"content/A.md": public + "[[B]] [[C]]", "content/B.md": public, "content/C.md": "x"}
    [found] = box.write(config(plugin="ExplicitPublish") | notes).report()
    assert "content/C.md lacks `publish: true`" in found["message"]


def test_a_path_above_the_site_leaves_it_unless_it_is_the_domains_top(box):
    assert dead(box, ["[[../../Gone]]"], mode="relative", base="example.org/garden") == {}
    assert len(dead(box, ["[[../../Gone]]"], mode="relative")) == 1


def test_beside_obsidian_a_link_that_only_the_site_loses_is_a_warning_with_a_fix(box):
    notes = {"content/index.md": "[[kiln]] [[old/Notes]] [[Plan]]\n", "content/.obsidian/app.json": "{}"}
    box.write(SITE | config() | {"content/gear/Kiln.md": "x"} | notes)
    assert [(one["rule"], one["severity"]) for one in box.report()] == [("unportable-link", "warning")] * 3
    box.run("fix")
    assert box.read("content/index.md") == "[[Kiln]] [[gear/old/Notes]] [[Plan]]\n"


@pytest.mark.parametrize(
    ("mode", "old", "new", "before", "after"),
    [
        ("shortest", "crops/Notes.md", "crops/Kiln.md", "[[Kiln#^low_1]]", "[[gear/Kiln#^low_1]]"),
        ("shortest", "gear/old", "gear/new", "[[gear/old/]] [x](gear/old)", "[[gear/new/]] [x](gear/new)"),
        ("shortest", "media/My pic.png", "media/A b.png", "![[My-pic.png]]", "![[A-b.png]]"),
        ("shortest", "gear/Kiln.md", "gear/Stove.md", "[[The oven]] [[Kiln]]", "[[The oven]] [[Stove]]"),
        ("shortest", "drafts/Plan.md", "drafts/Aim.md", "[[Plan]]", "[[Aim]]"),
        ("shortest", "gear/old/Notes.md", "crops/index.md", "[[crops/]]", "[[crops/]]"),
        ("absolute", "crops/Notes.md", "gear/Tips.md", "[x](crops/Notes)", "[x](gear/Tips)"),
        ("relative", "index.md", "gear/Home.md", "[[crops/Notes]]", "[[../crops/Notes]]"),
    ],
)
def test_a_move_keeps_links_working_on_the_site(box, mode, old, new, before, after):
    box.commit(SITE | config(mode=mode) | {"content/index.md": before})
    outcome = box.run("mv", "content/" + old, "content/" + new)
    assert outcome.code == 0, outcome.err
    assert box.read("content/" + (new if old == "index.md" else "index.md")) == after


@pytest.mark.parametrize(
    ("link", "new", "reason"),
    [
        ("[[gear/old/Notes]]", "private/N.md", "Quartz does not read"),
        ("[[gear/old/]]", "N.md", "no page left"),
    ],
)
def test_a_move_that_takes_a_linked_page_off_the_site_is_refused(box, link, new, reason):
    before = box.commit(SITE | config() | {"content/index.md": link}).tree()
    outcome = box.run("mv", "content/gear/old/Notes.md", "content/" + new)
    assert (outcome.code, reason in outcome.err, box.tree()) == (2, True, before)


def test_publishing_a_note_that_links_to_a_draft_is_refused(box):
    box.commit(SITE | config() | {"content/private/Diary.md": "[[Plan]]"})
    outcome = box.run("mv", "content/private/Diary.md", "content/")
    assert (outcome.code, "Plan.md is a draft" in outcome.err) == (2, True), outcome.err


def test_renaming_a_heading_rewrites_its_slug(box):
    box.commit(SITE | config() | {"content/index.md": "[x](gear/Kiln#frost--sun)"})
    assert box.run("mv", "content/gear/Kiln.md#Frost & sun", "#Hot days").code == 0
    assert box.read("content/index.md") == "[x](gear/Kiln#hot-days)"


@pytest.mark.parametrize(
    ("code", "modes"),
    [
        ("Plugin.CrawlLinks()", ("absolute",)),
        (
            "// markdownLinkResolution: 'shortest',\r\nCrawlLinks({markdownLinkResolution: 'relative'})",
            ("relative",),
        ),
        ("CrawlLinks({ markdownLinkResolution: mode })", MODES),
        ("CrawlLinks({ markdownLinkResolution })", MODES),
        ("CrawlLinks({ ...options })", MODES),
        ("CrawlLinks(options)", MODES),
    ],
)
def test_a_mode_that_is_not_written_out_may_be_any(box, code, modes):
    notes = {f"content/{name}.md": "x" for name in ("a/B", "b/C", "b/D")}
    box.write({"quartz.config.ts": code, "content/a/deep/A.md": "[[C]]\n[[a/B]]\n[[../../b/D]]\n", **notes})
    works = {"shortest": {1, 2, 3}, "absolute": {2, 3}, "relative": {3}}
    assert {1, 2, 3} - {line for _, line, _ in box.findings()} == set().union(*map(works.get, modes))


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("quartz.config.ts", 'ignorePatterns: ["**/a", /* "b", */], filters: [/* Plugin.RemoveDrafts() */]'),
        (
            "quartz.config.yaml",
            "configuration: {ignorePatterns: ['**/a']}\nplugins: [{source: a/remove-draft, enabled: false}]",
        ),
    ],
)
def test_comments_and_disabled_plugins_do_not_count(box, name, text):
    notes = {"content/a/A.md": "x", "content/b/B.md": "---\ndraft: true\n---\n"}
    box.write({name: text, "content/index.md": "[[a/A]]\n[[b/B]]\n", **notes})
    assert box.findings() == [("content/index.md", 1, "broken-link")]


def test_a_damaged_config_is_a_notice(box):
    outcome = box.write(
        {"quartz.config.yaml": "plugins: [", "content/A.md": "[[b]]", "content/x/B.md": "x"}
    ).run()
    assert (outcome.code, "quartz.config.yaml" in outcome.err) == (0, True)


@pytest.mark.parametrize("line_end", ["\r\n", "\r"])
def test_a_comment_in_the_config_ends_at_any_line_end(box, line_end):
    config = f'// Garden{line_end}const config = {{ignorePatterns: ["private"]}}{line_end}'
    box.write({"quartz.config.ts": config, "content/a.md": "[[private/b]]", "content/private/b.md": ""})
    assert box.findings() == [("content/a.md", 1, "broken-link")]

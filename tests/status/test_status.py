import json
import re

import pytest
from markdown_it import MarkdownIt

from sandbox import conforms, posix_only

TODAY = ("--today", "2026-06-01")


def status(box, *args, **where):
    outcome = box.run("status", "--format", "json", *TODAY, *args, **where)
    assert outcome.code == 0, outcome.err
    return conforms(outcome.json, "status")


def filler(count):
    return {f"Filler {number}.md": "text\n" for number in range(count)}


GARDEN = {
    "Home.md": "[[Leek]] [[Onion]] [[Beds]] ![[plot.png]]\n",
    "Loose.md": "#alium\n",
    "crops/Leek.md": "---\ntype: crop\nstatus: sown\ncreated: 2026-05-30\ntags: [allium]\n---\n"
    "[[Onion]] [[Kale]] [[kale]]\n",
    "crops/Onion.md": "---\ntype: crop\ncreated: 2026-05-02\nttl: 10\n---\n"
    "#allium [[Kale]] [[Chard]]\n\n> [!gap] Depth?\n",
    "crops/Pea.md": "---\ntype: [crop, legume]\ncreated: 2024-01-01\n---\n[[Leek]]\n",
    "plans/Beds.md": "[[Leek#Sowing]]\n\n> [!warning]Frost\n",
    "plans/Idea.md": "#someday\n",
    "media/plot.png": "",
    "media/old.png": "",
}


@pytest.fixture
def garden(box):
    (box.write(GARDEN).root / "attic").mkdir()
    return box


def test_every_general_figure(garden):
    sections = status(garden)["sections"]
    assert sections["overview"] == {
        "notes": 7, "links": 11, "tags": 3, "attachments": 2, "canvases_and_bases": 0, "folders": 2
    }  # fmt: skip
    contents = sections["contents"]
    assert contents["by_folder"] == {"crops/": 3, "(top)": 2, "plans/": 2}
    assert contents["by_type"] == {"(none)": 4, "crop": 3, "legume": 1}
    assert contents["by_status"] == {"(none)": 6, "sown": 1}
    assert list(contents["by_age"].values()) == [1, 0, 1, 0, 1, 4]  # 2, 30 and 882 days
    links = sections["links"]
    assert [(one["path"], one["line"], one["target"]) for one in links["broken"]] == [
        ("crops/Leek.md", 7, "Kale"),
        ("crops/Leek.md", 7, "kale"),
        ("crops/Onion.md", 6, "Chard"),
        ("crops/Onion.md", 6, "Kale"),
        ("plans/Beds.md", 1, "Leek#Sowing"),
    ]
    assert links["wanted"] == [{"name": "Kale", "linking_notes": 2}, {"name": "Chard", "linking_notes": 1}]
    assert links["orphans"] == ["crops/Pea.md", "plans/Idea.md"]
    assert links["isolated"] == ["Loose.md", "plans/Idea.md"]
    assert (links["unused_attachments"], links["empty_folders"]) == (["media/old.png"], ["attic"])
    graph = sections["graph"]
    assert graph.pop("hubs")[:2] == [
        {"path": "crops/Leek.md", "incoming": 3, "outgoing": 1},
        {"path": "crops/Onion.md", "incoming": 2, "outgoing": 0},
    ]
    assert list(graph.values()) == [6, 0.9, 4, 3, 3, 5]
    assert [one["path"] for one in sections["staleness"]["due"]] == ["crops/Pea.md", "crops/Onion.md"]
    assert sections["staleness"]["by_band"] == {"Fresh": 1, "Due soon": 0, "Overdue": 0, "Long overdue": 2}
    assert sections["tags"]["top"] == {"allium": 2, "alium": 1, "someday": 1}
    assert [(one["tag"], one["twin"]) for one in sections["tags"]["used_once"]] == [
        ("alium", "allium"),
        ("someday", None),
    ]
    assert sections["callouts"]["open"] == [{"path": "crops/Onion.md", "line": 8, "type": "gap"}]


def test_the_score_follows_its_formula(box):
    # Of 40 notes: 2 with errors (50·5·2/40), 1 with a warning (10·5/40),
    # 3 orphans (20·2·3/40), 4 stale (20·4/40).
    old = "[[Old a]] [[Old b]] [[Old c]] [[Old d]]"
    box.write({f"n/{number}.md": f"[[{(number + 1) % 30}]] {old}" for number in range(30)})
    box.write({"A.md": "[[x]] [[y]]", "B.md": "[[z]]", "C.md": "> [!note]x"})
    box.write({f"f/{name}.md": "" for name in "pqr"})
    box.write({f"Old {name}.md": "---\ndate: 2026-01-01\nttl: 5\n---\n" for name in "abcd"})
    report = status(box)
    assert [(one["key"], one["count"], one["points"]) for one in report["deductions"]] == [
        ("errors", 2, 12.5),
        ("warnings", 1, 1.25),
        ("orphans", 3, 3),
        ("stale", 4, 2),
    ]
    assert (report["score"], report["band"]) == (81, "Good")


def test_each_deduction_has_its_cap(box):
    report = status(box.write({"f/A.md": "---\ndate: 2020-01-01\nttl: 1\n---\n[[x]]\n\n> [!note]x\n"}))
    assert [one["points"] for one in report["deductions"]] == [50, 10, 20, 20]
    assert (report["score"], report["band"]) == (0, "Critical")


def test_only_a_budget_that_was_set_costs_points(box):
    box.write({"A.md": "---\ndate: 2020-01-01\n---\n", "B.md": ""})
    assert (status(box)["score"], status(box)["sections"]["staleness"]["due_count"]) == (100, 1)
    assert status(box, "--stale-days", "30")["score"] == 90
    assert status(box.write({".vault-lint.toml": "review.days = 30"}))["score"] == 90


def test_info_findings_cost_nothing_and_are_still_ranked(box):
    report = status(box.write({".vault-lint.toml": 'unwritten-links = "info"', "A.md": "[[Someday]]"}))
    assert (report["score"], report["sections"]["links"]["broken"]) == (100, [])
    assert report["sections"]["links"]["wanted"] == [{"name": "Someday", "linking_notes": 1}]


def test_the_baseline_hides_nothing(box):
    box.commit({"A.md": "[[x]]"}).run("check", "--write-baseline")
    report = status(box)
    assert report["score"] == 50
    assert '"x"' in box.run(*report["actions"][0]["command"].split()[1:]).out


def test_min_score(box):
    box.write({"A.md": "[[x]]"})
    assert box.run("status", "--min-score", "50").code == 0
    below = box.run("status", "--min-score", "51")
    assert (below.code, "50/100" in below.out, "below --min-score 51" in below.err) == (1, True, True)


def test_an_empty_folder_is_said_to_be_so(box):
    outcome = box.run("status")
    assert (outcome.code, "found no notes" in outcome.err) == (0, True)


def test_a_sound_vault_still_gets_one_action(box):
    assert [one["command"] for one in status(box.write({"A.md": "text"}))["actions"]] == ["vault-lint init"]
    box.run("init")
    assert status(box)["actions"] == [{"text": "Nothing needs fixing", "command": ""}]


def test_actions_run_from_where_the_report_was_made(garden):
    actions = status(garden, "vault", cwd="..")["actions"]
    expected = ("fixed[malformed-callout]", "Kale", "Pea.md", "malformed-callout", "alium")
    for action, word in reversed([*zip(actions, expected, strict=True)]):
        assert word in garden.run(*action["command"].split()[1:], cwd="..").out


def test_paths_are_from_the_current_folder(garden):
    garden.write({".vault-lint.toml": ""})
    assert status(garden, cwd="crops")["sections"]["links"]["orphans"] == ["Pea.md", "../plans/Idea.md"]


def test_a_dominant_folder_is_split(box):
    box.write({f"wiki/{folder}/{number}.md": "" for folder in "ab" for number in range(4)})
    report = status(box.write({"wiki/index.md": "", "misc/deep/A.md": ""}))
    assert report["sections"]["contents"]["by_folder"] == {"wiki/a/": 4, "wiki/b/": 4, "misc/": 1, "wiki/": 1}


@pytest.mark.parametrize("output_format", ["text", "markdown", "json", "html"])
def test_nothing_is_written_even_outside_git(garden, output_format):
    before = sorted(garden.root.rglob("*")), garden.tree()
    assert "Onion" in garden.run("status", "--format", output_format).out
    assert (sorted(garden.root.rglob("*")), garden.tree()) == before


@pytest.mark.parametrize("output_format", ["text", "markdown"])
def test_lists_are_capped_unless_verbose(box, output_format):
    box.write({f"f/N{number:02}.md": "" for number in range(25)})
    capped, whole = (box.run("status", "--format", output_format, *flag).out for flag in ((), ("-v",)))
    assert "N09" in capped and "N10" not in capped and "and 15 more" in capped
    assert "N24" in whole and "more;" not in whole


def test_another_profiles_flag_is_refused(garden):
    outcome = garden.run("status", "--project", "shop")
    assert (outcome.code, "--project needs the" in outcome.err) == (2, True)


@posix_only
def test_note_text_cannot_steer_a_terminal(box):
    box.write({"f/\x1b[31mRed.md": '---\ntype: "::error::\\e[2J"\n---\n[[\x1b]0;x]]'})
    out = box.run("status").out
    assert "\\x1b[31mRed" in out and "\x1b" not in out
    assert not re.search(r"(?m)^\s*::", out)


def test_note_text_stays_text_in_markdown(box):
    box.write({"f/A.md": "---\ntype: '<img src=x> | [a](b) #tag'\n---\n[[`x` *y* <b>]]"})
    report = box.run("status", "--format", "markdown").out
    html = MarkdownIt().enable("table").render(report)
    assert "&lt;img src=x&gt; | [a](b) #tag: 1" in html and "<td>`x` *y* &lt;b&gt;</td>" in html
    overview = status(box.write({"Report.md": report}))["sections"]["overview"]
    assert (overview["links"], overview["tags"]) == (1, 0)


def test_only_the_dashboard_imports_rich_and_it_nothing_else_that_is_heavy(garden):
    def heavy_imports(*args):
        imported = garden.spawn(*args, env={"PYTHONPROFILEIMPORTTIME": "1"}).err
        return set(re.findall(r"\b(rich|jinja2|filelock)\b", imported))

    assert heavy_imports("status") == {"rich"}
    assert heavy_imports("check") == heavy_imports("review", "--format", "json") == set()


@posix_only
def test_the_dashboard_takes_no_name_for_markup(box):
    name = "[bold]a[red] :smile: [link=x]"
    box.write({f"{name}/.obsidian/app.json": "{}", f"{name}/{name}/A.md": "[[:smile:]]"})
    outcome = box.run("status", cwd=name)
    assert (name in outcome.out.splitlines()[0], f"{name}/A.md" in outcome.out) == (True, True)


@pytest.mark.parametrize("width", [48, 80, 120])
def test_the_dashboard_fits_its_terminal(garden, monkeypatch, width):
    from vault_lint.reports.panels import Screen
    from vault_lint.reports.terminal import text_width

    garden.commit({f"{'長い' * 30}/{'name ' * 20}.md": f"---\ntype: {'t' * 200}\n---\n[[{'z' * 200}]]"})
    monkeypatch.setattr(
        "vault_lint.cli.commands.inspecting.screen_for", lambda _: Screen(width, truncates=True)
    )
    lines = garden.commit({"B.md": ""}, "long " * 50).run("status", "--history", "2").out.splitlines()
    assert (
        max(text_width(line) for line in lines if not re.search("vault-lint|--verbose|review.days", line))
        == width
    )


def test_history_reads_commits_and_leaves_the_tree_alone(box):
    box.commit({"notes/.vault-lint.toml": "", "notes/A.md": "[[B]]"}, "first")
    box.commit({"notes/f/B.md": "[[A]] [[A#x]] [[y]]", "notes/f/C.md": ""}, "second")
    box.commit({"code.py": ""}, "elsewhere").commit({"notes/f/B.md": "[[C]]"}, "third")
    before = box.write({"notes/Draft.md": "[[z]]"}).tree()
    commits = status(box, "--history", "9")["sections"]["history"]["commits"]
    assert [
        [one[key] for key in ("subject", "notes", "links", "broken_links", "orphans")] for one in commits
    ] == [
        ["first", 1, 1, 1, 0],
        ["second", 3, 4, 2, 1],
        ["third", 3, 2, 0, 0],
    ]
    assert commits[-1]["commit"] == box.git("rev-parse", "HEAD").strip()
    assert status(box, "--history", "2")["sections"]["history"]["commits"] == commits[1:]
    assert "1 → 3 (+2)" in box.run("status", "--history", "3").out
    assert box.tree() == before


def test_history_before_the_first_commit_and_outside_git(box):
    outcome = box.write({"A.md": ""}).run("status", "--history", "3")
    assert (outcome.code, "--history needs git" in outcome.err) == (2, True)
    assert status(box.stage({}), "--history", "3")["sections"]["history"] == {"commits": []}


def test_odd_properties_are_counted_not_fatal(box):
    odd = ("{a: b}", "[[x]]", "[]", "1.5", "true", "''", ".nan")
    keys = ("type", "status", "created", "ttl", "reviewed")
    box.write(
        {
            f"{n}.md": "---\n" + "".join(f"{key}: {value}\n" for key in keys) + "---\n"
            for n, value in enumerate(odd)
        }
    )
    report = status(box.commit({}))
    assert sum(report["sections"]["contents"]["by_type"].values()) == 7
    json.dumps(report, allow_nan=False)


def test_tags_that_obsidian_drops_are_named(box):
    box.write({"A.md": "---\ntags: leek, onion\n---\n", "B.md": "---\ntags: leek\n---\n"})
    tags = box.run("status", "--format", "json").json["sections"]["tags"]
    assert (tags["top"], tags["dropped"]) == ({"leek": 1}, [{"path": "A.md", "value": "leek, onion"}])

"""`rename property`: keys, types and bases change, and what else names the key is listed."""

import pytest


def front(yaml):
    return f"---\n{yaml}\n---\n"


@pytest.mark.parametrize(
    ("before", "new", "after"),
    [
        (front("due: 1 # c\nb:\n  due: 2") + "due: 3", "by", front("by: 1 # c\nb:\n  due: 2") + "due: 3"),
        (
            "\ufeff---\r\n'Due':\r\n  - '[[A]]'\r\n---\r\n",
            "by",
            "\ufeff---\r\n'by':\r\n  - '[[A]]'\r\n---\r\n",
        ),
        (front("{due: 1}"), "a: b", front('{"a: b": 1}')),
        (front("due:"), "null", front('"null":')),
        (front("due: &a 1\nb: *a"), "Due", front("Due: &a 1\nb: *a")),
        ("+++\ndue = 1\n+++\n", "due date", '+++\n"due date" = 1\n+++\n'),
    ],
)
def test_keys(box, before, new, after):
    outcome = box.write({"A.md": before}).run("rename", "property", "due", new)
    assert (outcome.code, box.read("A.md")) == (0, after), outcome.err
    assert (box.run("undo").code, box.read("A.md")) == (0, before)


def test_bases_and_types(box):
    base = 'filters: {0} > 1 && title == "due"\nviews:\n  - type: table\n    order: [{1}, note.{1}]\n'
    box.commit(
        {
            ".obsidian/types.json": '{\n\t"types": {"a": "due", "Due" : "number"}\n}',
            "A.md": front("due: 1") + "```base\nfilters: note.due\n```\n",
            "B.base": base.format("due", "due"),
        }
    )
    assert box.run("rename", "property", "due", "due by", "--commit").code == 0
    assert box.read(".obsidian/types.json") == '{\n\t"types": {"a": "due", "due by" : "number"}\n}'
    assert box.read("A.md") == front("due by: 1") + '```base\nfilters: note["due by"]\n```\n'
    assert box.read("B.base") == base.format('note["due by"]', "due by")


def test_a_type_that_the_new_name_has_stays(box):
    types = '{"types": {"due": "text", "by": "number"}}'
    box.write({".obsidian/types.json": types, "A.md": front("due: 1")})
    assert box.run("rename", "property", "due", "by").code == 0
    assert (box.read(".obsidian/types.json"), box.read("A.md")) == (types, front("by: 1"))


def test_schemas_and_queries_that_still_name_it_are_listed_and_prose_is_not(box):
    listed = {
        "job.json": '{"required": ["due"]}',
        "Query.md": "```dataviewjs\ndv.current().due\n```\n",
        "Old.base": "display:\n  note.due: Due\n",
        "Inline.md": "due:: tomorrow\n",
        "Template.md": front("due: <% a: [ %>"),
    }
    config = '[[schemas]]\nfiles = ["A.md"]\nschema = "job.json"\n'
    box.write({**listed, ".vault-lint.toml": config, "A.md": front("due: 1"), "Prose.md": "It is due.\n"})
    outcome = box.run("rename", "property", "due", "by")
    assert (outcome.code, box.read("A.md")) == (0, front("by: 1"))
    assert {name for name in box.tree() if name in outcome.err} == set(listed)
    assert {name: box.read(name) for name in listed} == listed
    assert "A.md:1:1: error[" in outcome.out


@pytest.mark.parametrize(
    ("other", "old", "message"),
    [
        ({"B.md": front("By: 2\ndue: 1")}, "due", 'B.md has both "By" and "due"'),
        (
            {"B.base": "properties:\n  due: {}\n  by: {}\n"},
            "due",
            "B.base: the edit would change its meaning",
        ),
        ({}, "dues", 'did you mean "due"?'),
    ],
)
def test_refusals_change_nothing(box, other, old, message):
    before = box.write({"A.md": front("due: 1"), **other}).tree()
    outcome = box.run("rename", "property", old, "by")
    assert (outcome.code, box.tree()) == (2, before)
    assert message in outcome.err


@pytest.mark.parametrize(
    ("old", "new", "query", "after"),
    [
        (
            "due",
            "by-day",
            'TABLE due AS due, overdue WHERE due = "due"',
            'TABLE by-day AS due, overdue WHERE by-day = "due"',
        ),
        (
            "due",
            "end",
            'LIST [this.due, row["due"], [[A]].due, x.due]',
            'LIST [this.end, row["end"], [[A]].end, x.due]',
        ),
        ("due", "end", "LIST {due: due} // due", "LIST {due: end} // due"),
        ("due", "End day", "LIST this.due SORT due", 'LIST this["End day"] SORT row["End day"]'),
        ("due", "end", "LIST [link(a).due, rows[0].due]", "LIST [link(a).end, rows[0].end]"),
        ("due", "end", "LIST map(file.inlinks, (p) => p.due)", "LIST map(file.inlinks, (p) => p.end)"),
        ("due", "end", "LIST map(file.tasks, (t) => t.due)", "LIST map(file.tasks, (t) => t.due)"),
        ("due", "end", "LIST rows.due GROUP BY due AS due", "LIST rows.end GROUP BY end AS due"),
        ("key", "tone", "TABLE key, rows.key GROUP BY x", "TABLE key, rows.tone GROUP BY x"),
        ("desc", "about", "TABLE desc SORT id DESC, desc desc", "TABLE about SORT id DESC, about desc"),
        ("sort", "rank", "TABLE sort SORT sort ASC", "TABLE rank SORT rank ASC"),
        ("📅date", "day", "TABLE 📅date, date", "TABLE day, date"),
        ("due", "limit", "LIST due", 'LIST row["limit"]'),
        ("Due date", "End day", "LIST due-date", "LIST end-day"),
        ("task", "job", "TASK WHERE task = this.task", "TASK WHERE task = this.job"),
        ("due", "end", "TASK WHERE due < this.due", "TASK WHERE due < this.end"),
        ("due", "end", "LIST map(due, (due) => due) SORT due", "LIST map(end, (due) => due) SORT end"),
        (
            "due",
            "end",
            "LIST due WHERE due FLATTEN due AS due SORT due",
            "LIST due WHERE end FLATTEN end AS due SORT due",
        ),
    ],
)
def test_dataview_queries(box, old, new, query, after):
    box.write({"A.md": front(f"{old}: 1"), "Q.md": f"> ```dataview\n> {query}\n> ```\n"})
    assert box.run("rename", "property", old, new).code == 0
    assert box.read("Q.md") == f"> ```dataview\n> {after}\n> ```\n"


def test_inline_expressions(box):
    box.write({"A.md": front("due: 1") + '`= this.due + "due"` `=SUM(due)` `$= dv.current().due` `due`'})
    assert box.run("rename", "property", "due", "end").code == 0
    assert box.read("A.md").endswith('`= this.end + "due"` `=SUM(due)` `$= dv.current().due` `due`')


def test_an_inline_expression_after_a_space(box):
    assert (
        box.write({"A.md": front("due: 1") + "`` = this.due ``"}).run("rename", "property", "due", "end").code
        == 0
    )
    assert box.read("A.md").endswith("`` = this.end ``")


def test_a_query_for_inline_fields_alone_stays(box):
    before = box.write({"A.md": "due:: 1\n\n`= this.due`\n"}).tree()
    outcome = box.run("rename", "property", "due", "end")
    assert (outcome.code, "no note has the property" in outcome.err, box.tree()) == (2, True, before)


def test_a_label_is_not_listed_and_a_field_that_stays_is(box):
    queries = {"Label.md": "TABLE due AS Due, file.due, due(1)", "Task.md": "TASK WHERE due"}
    box.write(
        {"A.md": front("due: 1")} | {name: f"```dataview\n{query}\n```" for name, query in queries.items()}
    )
    outcome = box.run("rename", "property", "due", "end")
    assert [name for name in queries if name in outcome.err] == ["Task.md"]


@pytest.mark.parametrize("marks", ["&n", "!!str &n", "&n # why\n "])
def test_a_filter_of_several_lines_after_an_anchor_or_a_tag(box, marks):
    base = f"filters: {marks} stage == 1 ||\n  stage == 2\n"
    box.write({"A.md": "---\nstage: 1\n---\n", "v.base": base})
    assert box.run("rename", "property", "stage", "phase").code == 0
    assert box.read("v.base") == base.replace("stage", "phase")

"""Text that YAML cuts at a #."""

import pytest


@pytest.mark.parametrize(
    ("written", "fixed"),
    [
        ("title: Firing #12 cracked", 'title: "Firing #12 cracked"'),
        ("title: See #12  ", 'title: "See #12"  '),
        ('title: Fired with #raku, "hot"', 'title: "Fired with #raku, \\"hot\\""'),
        ("title: #1 rule of firing", 'title: "#1 rule of firing"'),
        ("log:\n  - note: Shelf #3 fell\nz: 1", 'log:\n  - note: "Shelf #3 fell"\nz: 1'),
        ("aliases:\r\n- Kiln #2\r\nz: 1", 'aliases:\r\n- "Kiln #2"\r\nz: 1'),
        ("title: A long\n  firing #12 cracked", 'title: "A long firing #12 cracked"'),
    ],
)
def test_the_whole_text_is_quoted_as_a_guess(box, written, fixed):
    box.write({"A.md": f"---\n{written}\n---\nText.\n"})
    assert [(found["rule"], found["fix"]) for found in box.report()] == [("truncated-value", "unsafe")]
    box.run("fix", "--unsafe-fixes")
    assert box.read("A.md") == f"---\n{fixed}\n---\nText.\n"


@pytest.mark.parametrize(
    "written",
    [
        "stage: done # since May",
        "stage: done  #12",
        "layout: post #default",
        "author: Ada Lane #shown in lists",
        "title: To be written #TODO",
        "count: 3 #2 before",
        "date: 2026-05-01 #2nd try",
        "colour: green #00ff00",
        'title: "Firing" #12',
        "title: 'Firing #12'",
        "title: C#12",
        "text: |\n  Firing #12 cracked",
        "# Firing #12\na: b",
    ],
)
def test_comments_and_whole_values_are_left_alone(box, written):
    assert box.write({"A.md": f"---\n{written}\n---\nText.\n"}).findings() == []

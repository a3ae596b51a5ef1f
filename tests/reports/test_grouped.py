"""`check --format grouped`."""


def entries(box, *args):
    blocks = box.run("check", "--format", "grouped", *args).out.split("\n\n")[:-1]
    return [(block.splitlines()[0], block.split()[-len(block.splitlines()) + 1 :]) for block in blocks]


def test_one_entry_for_each_cause_and_the_largest_first(box):
    box.write(
        {
            "A.md": "[[Pond]]\n[[Kiln#Heat]]\n[[Shed]]\n",
            "Kiln.md": "[[#heat]] [[shed#Roof|it]]\n",
            "yard/B.md": "[s](../Shed.md)\n",
        }
    )
    assert entries(box) == [
        (
            'error[broken-link] no note is named "Shed" (3 places in 3 files)',
            ["A.md:3:1", "Kiln.md:1:11", "yard/B.md:1:1"],
        ),
        (
            'error[broken-heading] Kiln.md has no heading "Heat" (2 places in 2 files)',
            ["A.md:2:1", "Kiln.md:1:1"],
        ),
        ('error[broken-link] no note is named "Pond" (1 place)', ["A.md:1:1"]),
    ]
    outcome = box.run("check", "--format", "grouped")
    assert (outcome.code, "6 findings with 3 causes." in outcome.out) == (1, True)


def test_what_is_written_alike_may_have_different_causes(box):
    box.write({"a/A.md": "[x](./Plan.md) [[#Top]]\n", "b/B.md": "[x](./Plan.md) [[#Top]]\n"})
    assert len(entries(box)) == 4


def test_two_vaults_do_not_share_a_cause(box):
    box.commit({f"{vault}/{name}": "[[Shed]]\n" for vault in "ab" for name in ("A.md", ".obsidian/x.md")})
    assert [places for _, places in entries(box)] == [["a/A.md:1:1"], ["b/A.md:1:1"]]


def test_other_findings_go_by_their_message(box):
    box.write({"A.md": "> [!note]Hi\n", "B.md": "> [!note]Ho\n"})
    [(headline, places)] = entries(box)
    assert ("[fixable]" in headline, len(places)) == (True, 2)


def test_control_characters_are_escaped(box):
    assert "\x1b" not in box.write({"A.md": "[[a\x1b[2Jb]] [x](a%1Bb.md)\n"}).run("--format", "grouped").out


def test_a_group_names_the_note_even_if_its_first_link_is_in_that_note(box):
    box.write({"A.md": "[[#Heat]] [[#^top]]\n", "B.md": "[[A#Heat]]\n"})
    assert [headline.partition("] ")[2] for headline, _ in entries(box)] == [
        'A.md has no heading "Heat" (2 places in 2 files)',
        'A.md has no block "^top" (1 place)',
    ]

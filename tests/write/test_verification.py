"""A draft takes in only what does no harm, whoever made the plan."""

import pytest

from vault_lint.model.errors import VaultLintError
from vault_lint.model.plan import Edit, Fix, Move, Plan
from vault_lint.workspace.opening import open_workspace
from vault_lint.workspace.workspace import Options
from vault_lint.write.draft import Draft
from vault_lint.write.planning import add_plan
from vault_lint.write.transaction import write

HOME = "---\nrank: 1\nlist: [a]\n---\n[[Kiln#Heat]] [[Oven]] one two three\n"
FILES = {"Home.md": HOME, "Kiln.md": "## Heat\n## Care\n", "Oven.md": "", ".obsidian/hotkeys.json": "{}"}


@pytest.fixture
def workspace(box):
    return open_workspace(Options(vault=box.write(FILES).root))


def replacing(old, new, path="Home.md", **more):
    start = FILES[path].index(old)
    return Fix("test", f"{old} to {new}", (Edit(path, start, start + len(old), new),), **more)


@pytest.mark.parametrize(
    ("fix", "reason"),
    [
        (replacing("Oven", "Kiln"), "no longer reach"),
        (replacing("[[Oven]]", "Oven"), "no longer reach"),
        (replacing("Heat", "Care"), "no longer reach"),
        (replacing("Heat", "Fire", "Kiln.md"), "Home.md"),
        (replacing("two", "[[Nowhere]]"), "broken-link"),
        (replacing("1", "true"), '"rank" would change'),
        (replacing("[a]", "[b, c]", routes=(("Home.md", ("list", 1)),)), '"list.0" would change'),
        (replacing("[a]", "[a", routes=(("Home.md", ("list",)),)), "frontmatter"),
        (replacing("{}", "[]", ".obsidian/hotkeys.json"), "outside the vault"),
        (Fix("test", "move", (), moves=(Move("Kiln.md", "Oven.md"),)), "exists"),
    ],
)
def test_a_harmful_fix_is_dropped_and_the_others_are_made(box, workspace, fix, reason):
    draft, innocent = Draft(workspace), replacing("three", "3")
    waiting = add_plan(draft, workspace, Plan((innocent, fix)))
    assert (
        add_plan(draft, workspace, Plan(tuple(waiting))) == []
    )  # the innocent fix shifts no other's offsets
    write(draft, "test")
    assert [(entry.fix, reason in entry.reason) for entry in draft.dropped] == [(fix, True)]
    assert {path: box.read(path) for path in FILES} == {**FILES, "Home.md": HOME.replace("three", "3")}


def test_what_is_intended_passes(box, workspace):
    draft = Draft(workspace)
    fixes = (
        replacing("Oven", "Kiln", retargets=(("Home.md", HOME.index("[[Oven")),)),
        replacing("1", "2\nnew:\n  key: x", routes=(("Home.md", ("rank",)), ("Home.md", ("new", "key")))),
    )
    assert add_plan(draft, workspace, Plan(fixes, (Move("Kiln.md", "a/Furnace.md"),))) == []
    write(draft, "test")
    assert box.read("Home.md") == (
        "---\nrank: 2\nnew:\n  key: x\nlist: [a]\n---\n[[Furnace#Heat]] [[Furnace]] one two three\n"
    )


def test_of_overlapping_fixes_the_later_waits(workspace):
    first, second = replacing("one two", "1 2"), replacing("two three", "2 3")
    assert add_plan(Draft(workspace), workspace, Plan((first, second, first))) == [second]


def test_offsets_are_not_applied_to_other_bytes(box, workspace):
    workspace.vault.note("Home.md")
    box.write({"Home.md": HOME.replace("rank", "ranking")})
    with pytest.raises(VaultLintError, match="changed while"):
        add_plan(Draft(workspace), workspace, Plan((replacing("one", "1"),)))

"""The narrowed gate finds exactly the difference of two full checks."""

import random

import pytest

from vault_lint.engine.identity import tally
from vault_lint.engine.modes import Mode, run_check
from vault_lint.engine.options import Options

FOLDERS = ["", "a/", "b/", "a/deep/", "Old/"]
NAMES = ["Kiln", "Clay pot", "index", "v1.2", "Größe", "a&b"]
OTHER_FILES = ["a/plot.png", "plot.png", "LICENSE", ".github/ci.yml", "b/page.mdx", "Bad #1.md", "mkdocs.yml"]
CONFIGS = [
    "",
    'reader = "both"',
    'exclude = ["Old/"]',
    'rules.orphan-note = "warning"',
    'unwritten-links = "info"',
]


def random_line(rng):
    name, folder = rng.choice(NAMES), rng.choice([*FOLDERS, "", "", "../", "./", "/"])
    fragment = rng.choice(["", "", "#Heat", "#Top#Heat", "#^id", "#top-heat"])
    url = (folder + name).replace(" ", "%20").replace("&", rng.choice(["&", "%26"]))
    return rng.choice(
        [
            *(
                f"[[{folder}{name}{fragment}]]",
                f"[[{name}{fragment}]]",
                f"[x]({url}.md{fragment})",
                f"[x]({name})",
            ),
            *(
                f"%% [[{name}]] %%",
                f"[[{name}]] %% vault-lint: ignore[broken-link] %%",
                f"[x]({folder or '../'})",
            ),
            *("![[plot.png]]", "[x](../LICENSE)", "[x](/.github/ci.yml)", "[x](page/)", f"[x]({url}.html)"),
            *("# Top", "## Heat", "## Top heat", "text ^id", "%% vault-lint: ignore-file[bad-filename] %%"),
        ]
    )


def random_file(rng):
    if rng.random() < 0.05:
        return ".vault-lint.toml", rng.choice(CONFIGS)
    path = rng.choice(OTHER_FILES) if rng.random() < 0.2 else f"{rng.choice(FOLDERS)}{rng.choice(NAMES)}.md"
    # The filler keeps git from taking unrelated files for a rename.
    return path, "\n\n".join([rng.randbytes(200).hex(), *(random_line(rng) for _ in range(rng.randrange(7)))])


def random_change(rng, files):
    """Returns the files to write, and the renames among them."""
    old = rng.choice(sorted(files))
    new, text = random_file(rng)
    action = rng.choice(["write", "edit", "delete", "move"])
    if old == ".vault-lint.toml" or action == "write":
        return {new: text}, {}
    if action == "move" and new.endswith(".md") and new not in files:
        return {old: None, new: files[old]}, {old: new}
    return {old: None if action == "delete" else random_line(rng) + "\n\n" + text}, {}


def hits(mode):
    [result] = run_check(Options(), mode)
    return result.hits


@pytest.mark.parametrize("seed", range(8))
def test_random_changes_to_random_vaults(box, monkeypatch, seed):
    rng = random.Random(seed)
    monkeypatch.chdir(box.root)
    box.commit(dict(random_file(rng) for _ in range(25)))
    new_findings = 0
    for _ in range(12):
        before = hits(Mode())
        change, renames = random_change(rng, box.tree())
        box.stage(change)
        expected = tally(hits(Mode())) - tally(before, renames)
        assert tally(hits(Mode("staged"))) == expected, change
        assert tally(hits(Mode("since", "HEAD"))) == expected, change
        new_findings += expected.total()
        box.commit({})
    assert new_findings

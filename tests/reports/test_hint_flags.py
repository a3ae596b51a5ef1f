"""Commands in messages carry the flags of the run, so that they work when pasted."""

import pytest

from vault_lint.reports.markdown import MAX_ENTRIES


@pytest.mark.parametrize(
    ("arguments", "hint"),
    [
        (("rename", "link", "Nothing", "v/Kiln.md"), "links"),
        (("rm", "v/Kiln.md", "--to", "v/Pots.md"), "rename link"),
        (("check", "--format", "note"), "check"),
        (("init",), "init --repo URL --rev TAG"),
    ],
)
def test_a_hint_names_the_vault(box, arguments, hint):
    home = "[[Kiln#Heat]]\n" + "[[Gone]]\n" * (MAX_ENTRIES + 1)
    box.commit({"v/Home.md": home, "v/Kiln.md": "## Heat\n", "v/Pots.md": "Clay.\n"})
    result = box.run(*arguments, "--vault", "v")
    assert f"`vault-lint {hint} --vault v`" in result.out + result.err

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from vault_lint.rules.filenames import _suspects, name_flaw

PIECES = ["a", "con", "COM1", "lpt", "nul ", ".", " ", ".md", "#", ":", "\t", "?", "é"]
names = st.builds("".join, st.lists(st.sampled_from(PIECES), min_size=1, max_size=3))
paths = st.builds("/".join, st.lists(names, min_size=1, max_size=3))


@settings(max_examples=500)
@given(st.lists(paths, max_size=5))
def test_the_joint_search_misses_no_flawed_path(listing):
    assert set(filter(name_flaw, listing)) <= _suspects(listing) <= set(listing)


@pytest.mark.parametrize(("exclude", "blamed"), [("Old/", []), ("Old/a.md", ["Old/A.md"])])
def test_a_collision_is_reported_only_in_a_checked_file(box, exclude, blamed):
    box.write({"Old/A.md": "", "Old/a.md": "", ".vault-lint.toml": f'exclude = ["{exclude}"]'})
    if len(list((box.root / "Old").iterdir())) == 1:
        pytest.skip("this file system ignores case")
    found = box.report()
    assert [one["path"] for one in found] == blamed
    assert all("differs from Old/a.md" in one["message"] for one in found)

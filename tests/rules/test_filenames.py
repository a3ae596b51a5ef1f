import pytest


@pytest.mark.parametrize(("exclude", "blamed"), [("Old/", []), ("Old/a.md", ["Old/A.md"])])
def test_a_collision_is_reported_only_in_a_checked_file(box, exclude, blamed):
    box.write({"Old/A.md": "", "Old/a.md": "", ".vault-lint.toml": f'exclude = ["{exclude}"]'})
    if len(list((box.root / "Old").iterdir())) == 1:
        pytest.skip("this file system ignores case")
    found = box.report()
    assert [one["path"] for one in found] == blamed
    assert all("differs from Old/a.md" in one["message"] for one in found)

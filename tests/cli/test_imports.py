"""A check that finds nothing does not pay for the imports of fixes and advice."""

ONLY_FOR_FINDINGS = (
    "links.history",
    "links.spelling",
    "links.suggestions",
    "rules.link_advice",
)


def imported(box, *args):
    listing = box.spawn("check", *args, env={"PYTHONVERBOSE": "1"}).err
    return {name for name in ONLY_FOR_FINDINGS if f"import 'vault_lint.{name}'" in listing}


def test_fixes_and_advice_are_imported_only_for_a_finding(box):
    box.commit({"Leek.md": "#allium\n"}).stage({"Beds.md": "[[Leek]]\n"})
    assert imported(box) == imported(box, "--staged") == set()
    assert imported(box.write({"Beds.md": "[[Leak]]\n"})) == set(ONLY_FOR_FINDINGS)

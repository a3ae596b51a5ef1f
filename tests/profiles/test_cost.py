"""A vault pays only for its own profile, and a commit only for what it changed."""

import subprocess
import sys

import pytest

from sandbox import PROJECT

PACKAGES = {file.parent.name for file in PROJECT.glob("src/vault_lint/profiles/*/__init__.py")}


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("garden", set()),
        ("okf", {"okf"}),
        ("mif", {"mif", "okf"}),
        ("memory-mason", {"memory_mason"}),
        ("mnemo", {"mnemo"}),
        ("projects", {"projects"}),
    ],
)
def test_check_imports_no_other_profile_and_no_report(example, name, expected):
    script = "import sys, vault_lint.cli as cli; cli.run(['check']); print(*sys.modules)"
    done = subprocess.run([sys.executable, "-c", script], cwd=example(name).root, capture_output=True)
    modules = done.stdout.decode().splitlines()[-1].split()
    parts = {part for one in modules if one.startswith("vault_lint.profiles.") for part in one.split(".")}
    assert parts & {*PACKAGES, "report"} == expected

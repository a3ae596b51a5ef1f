"""tools/compare.py, in a clone of the project whose working tree has left its last commit."""

import sys

import pytest

from installs import attempt, provision
from sandbox import Sandbox

# Whatever the source is like, this makes it read another config than the commit does.
CHANGE = 'import sys\nsys.argv += ["--config", "other.toml"]\n'


@pytest.fixture(scope="module")
def project(project_repo, pip_settings, tmp_path_factory):
    """With HEAD built, by a comparison that finds no difference."""
    clone = Sandbox(tmp_path_factory.mktemp("project"))
    provision("git", "clone", "-q", project_repo, ".", cwd=clone.root)
    vault = Sandbox(tmp_path_factory.mktemp("plain")).write({"A.md": "[[Gone]]\n"})
    printed = provision(
        sys.executable, "tools/compare.py", "HEAD", vault.root, cwd=clone.root, **pip_settings
    )
    assert "  status: same" in printed and "neither printed" not in printed
    return clone


def test_it_prints_what_differs_and_builds_once(box, project):
    box.commit({"A.md": "[[B]] [[Gone]]\n", "B.md": "Text.\n", "other.toml": 'rules.broken-link = "info"\n'})
    files, entry = box.tree(), "src/vault_lint/__main__.py"
    project.write({entry: CHANGE + project.read(entry)})
    outcome = attempt(sys.executable, "tools/compare.py", "HEAD", box.root, cwd=project.root)
    assert (outcome.code, outcome.err) == (1, "")
    assert "  links: same" in outcome.out and "  mv --dry-run ./B.md 'Moved/Renamed B.md': " in outcome.out
    lines = outcome.out.partition("  check, from")[0].splitlines()
    old, new = (line.split() for line in lines if "findings: A.md:1:7" in line)
    assert (old[0], old[-1], new[0], new[-1]) == ("-", 'severity="error"', "+", 'severity="info"')
    assert box.tree() == files and not list(box.root.rglob("cache/vault-*"))


def test_an_unknown_revision_is_not_taken_for_a_difference(box, project):
    assert attempt(sys.executable, "tools/compare.py", "nonesuch", box.root, cwd=project.root).code == 2

"""The project works away from its checkout, with its schemas, however it was installed."""

import sys
import tomllib

import pytest

from installs import RELEASE, SCRIPTS, attempt, made_once, provision
from sandbox import PROJECT

# The config's own schema stands in for any bundled one: it rejects this value of `reader`.
VAULT = {
    ".vault-lint.toml": '[[schemas]]\nschema = "urn:vault-lint:config"\n',
    "A.md": "---\nreader: nobody\n---\n\n[[Gone]]\n",
}


def _install(folder, requirement, pip_settings):
    provision(sys.executable, "-m", "venv", "--without-pip", "venv", cwd=folder)
    python = folder / "venv" / SCRIPTS / ("python.exe" if SCRIPTS == "Scripts" else "python")
    provision(
        sys.executable, "-m", "pip", "--python", python, "install", requirement, cwd=folder, **pip_settings
    )


@pytest.fixture(scope="session")
def from_wheel(tmp_path_factory, project_repo, pip_settings):
    def make(folder):
        # Built by way of the source archive, so that one is tested too.
        provision(sys.executable, "-m", "build", "--no-isolation", "-o", folder, project_repo, cwd=folder)
        _install(folder, next(folder.glob("*.whl")), pip_settings)

    return made_once(tmp_path_factory, "from-wheel", make) / "venv"


@pytest.fixture(scope="session")
def from_git(tmp_path_factory, project_repo, pip_settings):
    def make(folder):
        _install(folder, f"git+{project_repo.as_uri()}@{RELEASE}", pip_settings)

    return made_once(tmp_path_factory, "from-git", make) / "venv"


@pytest.fixture
def run_in(box, monkeypatch):
    monkeypatch.delenv("PYTHONPATH", raising=False)
    return lambda venv, *args: attempt(venv / SCRIPTS / "vault-lint", *args, cwd=box.root)


def assert_works(box, run_in, venv):
    version = tomllib.loads((PROJECT / "pyproject.toml").read_text("utf-8"))["project"]["version"]
    assert run_in(venv, "--version").out == f"vault-lint {version}\n"
    shipped = next(venv.rglob("site-packages")) / "vault_lint" / "schemas"
    assert {file.name for file in shipped.iterdir()} == {
        file.name for file in (PROJECT / "schemas").iterdir()
    }
    box.commit(VAULT)
    outcome = run_in(venv, "check", "--format", "json")
    assert outcome.code == 1, outcome.err
    assert [found["rule"] for found in outcome.json["findings"]] == ["schema-violation", "broken-link"]


def test_from_a_wheel(box, run_in, from_wheel):
    assert_works(box, run_in, from_wheel)


def test_from_a_git_url(box, run_in, from_git):
    assert_works(box, run_in, from_git)


def test_init_pins_the_url_and_the_tag_that_it_was_installed_from(box, run_in, from_git, project_repo):
    box.commit({"A.md": "Text.\n"})
    assert run_in(from_git, "init").code == 0
    assert f'repo: "{project_repo.as_uri()}"\n    rev: "{RELEASE}"' in box.read(".pre-commit-config.yaml")


def test_init_from_a_wheel_invents_no_url(box, run_in, from_wheel):
    box.commit({"A.md": "Text.\n"})
    assert "--repo URL --rev TAG" in run_in(from_wheel, "init").out
    assert "repo: local" in box.read(".pre-commit-config.yaml")
    assert not (box.root / ".github").exists()

"""Fixtures that install this project as users do. Each install is made once, even under xdist.

The dependencies are downloaded once, before the scratch HOME is set, so that pip finds the machine's index.
"""

import os
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path
from typing import NamedTuple

import pytest
from filelock import FileLock

from sandbox import PROJECT, Outcome

RELEASE = "v9.9.9"
SCRIPTS = "Scripts" if os.name == "nt" else "bin"
# A test of an installed copy must not import the checkout.
_LEAKS = ("GIT_", "PRE_COMMIT", "PYTHONPATH")
_GIT_ALONE = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}


def attempt(*command, cwd, env=None):
    done = subprocess.run(list(map(str, command)), cwd=cwd, env=env, capture_output=True, encoding="utf-8")
    return Outcome(done.returncode, done.stdout, done.stderr)


def provision(*command, cwd, **variables):
    """Run a command of the set-up, which has to succeed."""
    kept = {name: value for name, value in os.environ.items() if not name.startswith(_LEAKS)}
    outcome = attempt(*command, cwd=cwd, env={**kept, **_GIT_ALONE, **variables})
    assert outcome.code == 0, outcome.out + outcome.err
    return outcome.out


def made_once(tmp_path_factory, name, make):
    """A folder that `make` has filled, in whichever worker asked first."""
    base = tmp_path_factory.getbasetemp()
    folder = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / name
    done = folder.with_suffix(".done")
    with FileLock(folder.with_suffix(".lock")):
        if not done.exists():
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
            make(folder)
            done.touch()
    return folder


@pytest.fixture(scope="session")
def project_repo(tmp_path_factory):
    """A repository that holds the work tree as it is now, tagged RELEASE."""

    def make(folder):
        provision("git", "init", "-q", "-b", "main", cwd=folder)
        provision("git", f"--work-tree={PROJECT.resolve()}", "add", "-A", cwd=folder)
        identity = ("-c", "user.name=test", "-c", "user.email=test@example.org")
        provision("git", *identity, "commit", "-q", "-m", "release", cwd=folder)
        provision("git", "reset", "-q", "--hard", cwd=folder)
        provision("git", "tag", RELEASE, cwd=folder)

    return made_once(tmp_path_factory, "project", make)


@pytest.fixture(scope="session")
def pip_settings(tmp_path_factory):
    """The environment variables that make pip install from a folder of wheels, and not compile them."""

    def make(folder):
        declared = tomllib.loads((PROJECT / "pyproject.toml").read_text("utf-8"))
        needed = declared["project"]["dependencies"] + declared["build-system"]["requires"]
        provision(sys.executable, "-m", "pip", "wheel", *needed, cwd=folder)

    wheels = made_once(tmp_path_factory, "wheels", make)
    return {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": wheels.as_uri(), "PIP_COMPILE": "0"}


def hook_config(repo, hooks):
    listed = "".join(f"      - {hook}\n" for hook in hooks)
    return f"repos:\n  - repo: {repo.as_posix()}\n    rev: {RELEASE}\n    hooks:\n{listed}"


@pytest.fixture(scope="session")
def pre_commit_home(tmp_path_factory, project_repo, pip_settings):
    """pre-commit's store, with this project's hooks installed in it."""

    def make(folder):
        provision("git", "init", "-q", cwd=folder)
        (folder / ".pre-commit-config.yaml").write_text(
            hook_config(project_repo, ["id: vault-lint"]), "utf-8"
        )
        variables = {**pip_settings, "PRE_COMMIT_HOME": str(folder / "store")}
        provision(sys.executable, "-m", "pre_commit", "install-hooks", cwd=folder, **variables)

    return made_once(tmp_path_factory, "pre-commit", make) / "store"


class PreCommit(NamedTuple):
    root: Path
    project: Path

    def config(self, *hooks):
        """The config as a file for the sandbox. A hook is YAML, such as `{id: vault-lint, args: [-v]}`."""
        return {".pre-commit-config.yaml": hook_config(self.project, hooks or ["id: vault-lint"])}

    def install(self, *hook_types):
        outcome = self.run("install", *(f"--hook-type={name}" for name in hook_types))
        assert outcome.code == 0, outcome.out

    def run(self, *args):
        return attempt(sys.executable, "-m", "pre_commit", *args, cwd=self.root)

    def git(self, *args, cwd="."):
        """A git command that a hook may refuse. All that it prints is in `out`."""
        outcome = attempt("git", *args, cwd=self.root / cwd)
        return outcome._replace(out=outcome.out + outcome.err)


@pytest.fixture
def pre_commit(box, project_repo, pre_commit_home, home, monkeypatch):
    """Real pre-commit in `box`: commit `config()`, call `install()`, then `git("commit", ...)`."""
    monkeypatch.setenv("PRE_COMMIT_HOME", str(pre_commit_home))
    monkeypatch.delenv("PYTHONPATH", raising=False)
    return PreCommit(box.root, project_repo)

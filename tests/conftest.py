import gc
import os
import signal
import sys
import tempfile
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from sandbox import Sandbox

pytest_plugins = ["installs"]

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

FOREIGN = ("GIT_", "GITHUB_", "PRE_COMMIT", "XDG_", "CLAUDE_", "CODEX_", "FORCE_COLOR", "NO_COLOR")


def pytest_configure():
    """Many containers turn bytecode off. Each process that a test starts would then compile the project."""
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    sys.dont_write_bytecode = False
    # Hints spell out the program's path unless it is on PATH.
    os.environ["PATH"] = os.pathsep.join([os.path.dirname(sys.executable), *os.get_exec_path()])


def pytest_collection_finish():
    """Collect garbage less often, and skip the objects that live as long as the session."""
    gc.freeze()
    gc.set_threshold(20_000)


@pytest.fixture(scope="session")
def homes(tmp_path_factory):
    """One folder for all of them, since each call of `mktemp` lists the folders that it made before."""
    return tmp_path_factory.mktemp("homes")


@pytest.fixture(autouse=True)
def home(homes, monkeypatch):
    """A scratch HOME and a fixed git identity, so that no setting of the machine leaks in."""
    folder = Path(tempfile.mkdtemp(dir=homes))
    for name in list(os.environ):
        if name.startswith(FOREIGN) or name in ("CI", "UV"):
            monkeypatch.delenv(name)
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(folder))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    for role in ("AUTHOR", "COMMITTER"):
        monkeypatch.setenv(f"GIT_{role}_NAME", "test")
        monkeypatch.setenv(f"GIT_{role}_EMAIL", "test@example.org")
    return folder


@pytest.fixture
def ctrl_c():
    """Ctrl-C works, here and in child processes. A shell's background job inherits an ignored SIGINT."""
    inherited = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, inherited)


@pytest.fixture
def box(tmp_path):
    """An empty folder to build a vault in. It becomes a git repository at the first `stage` or `commit`."""
    return Sandbox(tmp_path / "vault")

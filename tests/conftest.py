import os

import pytest
from hypothesis import HealthCheck, settings

from sandbox import Sandbox

pytest_plugins = ["installs"]

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

FOREIGN = ("GIT_", "GITHUB_", "PRE_COMMIT", "XDG_", "CLAUDE_", "CODEX_", "FORCE_COLOR", "NO_COLOR")


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """A scratch HOME and a fixed git identity, so that no setting of the machine leaks in."""
    folder = tmp_path_factory.mktemp("home")
    for name in list(os.environ):
        if name.startswith(FOREIGN) or name == "CI":
            monkeypatch.delenv(name)
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(folder))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    for role in ("AUTHOR", "COMMITTER"):
        monkeypatch.setenv(f"GIT_{role}_NAME", "test")
        monkeypatch.setenv(f"GIT_{role}_EMAIL", "test@example.org")
    return folder


@pytest.fixture
def box(tmp_path):
    """An empty folder to build a vault in. It becomes a git repository at the first `stage` or `commit`."""
    return Sandbox(tmp_path / "vault")

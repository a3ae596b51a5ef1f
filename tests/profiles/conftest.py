import shutil

import pytest

from sandbox import PROJECT


@pytest.fixture
def example(box):
    """Commit a copy of one of the example vaults."""

    def copy(name):
        shutil.copytree(PROJECT / "examples" / name, box.root, dirs_exist_ok=True)
        return box.commit({})

    return copy


@pytest.fixture
def status(box):
    """The JSON report on 1 April 2026."""

    def run(*args, **where):
        outcome = box.run("status", "--format", "json", "--today", "2026-04-01", *args, **where)
        assert outcome.code == 0, outcome.err
        return outcome.json

    return run

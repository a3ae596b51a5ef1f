"""Strike a write at its nth step. As a script: run vault-lint, and die there without any cleaning up."""

import os
import sys
from contextlib import ExitStack, contextmanager
from unittest.mock import patch

from vault_lint.cli import run
from vault_lint.files.repo import Repo
from vault_lint.write import disk, index

KILLED = 137
_STEPS = [(os, "fsync"), (os, "replace"), (os, "rename"), (os, "rmdir"), (index, "git_mv"), (Repo, "run")]
_STEPS += [(disk, "_rename_with"), (os, "link")]


@contextmanager
def striking(step, strike):
    """Yields the names of the steps reached since the write began. With no `step`, each is struck."""
    reached = []

    def counted(name, real):
        def call(*args, **more):
            if name != "run" or reached:
                reached.append(name)
                if step in (None, len(reached)):
                    strike()
            return real(*args, **more)

        return call

    with ExitStack() as patches:
        for owner, name in _STEPS:
            patches.enter_context(patch.object(owner, name, counted(name, getattr(owner, name))))
        yield reached


if __name__ == "__main__":
    with striking(int(sys.argv[1]), lambda: os._exit(KILLED)):
        sys.exit(run(sys.argv[2:]))


def state(box):
    folders = sorted(path.relative_to(box.root).as_posix() for path in box.root.rglob("*") if path.is_dir())
    index = box.git("ls-files", "--stage") if (box.root / ".git").exists() else None
    return box.tree(), [path for path in folders if not path.startswith(".")], index

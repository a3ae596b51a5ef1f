"""Keep `--output` from following a symlink that came with a repository, which could lead anywhere."""

import os
from pathlib import Path

from vault_lint.common.markers import home_folder, is_marked
from vault_lint.files.repo import find_repo
from vault_lint.model.errors import VaultLintError


def refuse_untrusted_symlinks(output: Path) -> None:
    """Raise VaultLintError unless each symlink on the way is the user's own, or the system's."""
    pending, seen = [output.absolute()], set()
    for path in pending:
        for step in (*reversed(path.parents), path):
            link = Path(os.path.realpath(step.parent), step.name)
            if link in seen or not os.path.islink(link):
                continue
            if _is_untrusted(link):
                raise VaultLintError(
                    f"--output {output}: {link} is a symlink that may have come with the vault, "
                    "so nothing was written; remove it, or give the real path"
                )
            seen.add(link)
            pending.append(link.parent / os.readlink(link))


def _is_untrusted(link: Path) -> bool:
    if repo := find_repo(link.parent):
        # Asking whether it is tracked would miss one that git spells in another case.
        return not repo.ask("ls-files", "--others", "--", os.path.relpath(link, repo.top))
    # Without git, as in an unpacked archive, nothing tells who made it.
    here, home = Path.cwd().resolve(), home_folder()
    return any(
        folder == here or is_marked(folder) for folder in link.parents if not home.is_relative_to(folder)
    )

"""The base class of every reader but Obsidian and GitHub, and the ways in which they find a file."""

from collections.abc import Iterable

from vault_lint.links.readers.project import Folder, Project
from vault_lint.links.repository import exact_file
from vault_lint.model.note import UNSURE, Link, Outcome
from vault_lint.model.paths import folder_of
from vault_lint.vault.reader import Reader
from vault_lint.vault.vault import Vault


class ProjectReader(Reader):
    """A reader of the notes in some folders of one project."""

    def __init__(self, project: Project, *content: Folder) -> None:
        self.config_file = project.marker
        self.content = content  # the folders whose notes it shows

    def covers(self, path: str) -> bool:
        return any(folder.holds(path) for folder in self.content) or self.owns(path)

    def shows(self, link: Link) -> bool:
        return link.form.place != "canvas" and not link.form.is_for_generator

    def refuses_move(self, vault: Vault, old: str, new: str) -> str:
        """A whole project may move, but its config and its pages must stay together."""
        config, moved = self.config_file, Folder(old, vault.prefix)
        if config is None or (old == config and folder_of(old) == folder_of(new)):
            return ""
        for path, _ in self.content:
            if vault.is_folder(path) and moved.holds(config) != moved.holds(path):
                return f"{self.title} would not find its pages in {path or '.'} from {config}"
        return ""


def folder_with(vault: Vault, path: str) -> Folder:
    """The folder that the file is in."""
    return Folder(folder_of(path), vault.prefix)


def first_file(vault: Vault, paths: Iterable[str]) -> str | None:
    """The first of the paths at which there is a file."""
    return next(filter(None, (exact_file(vault, path) for path in paths)), None)


def first_file_in_any_case(vault: Vault, paths: Iterable[str]) -> str | None:
    """Like `first_file`, but a file whose name differs in case matches too."""
    for path in paths:
        if found := vault.paths_like(path):
            return path if path in found else found[0]
    return None


def not_found(page: str | None = None, *, unless: str = "") -> Outcome:
    """The outcome for a missing file, or for an anchor that is missing from `page`.

    `unless` says what may still supply it, which makes the finding a warning.
    """
    outcome = Outcome(page, "heading" if page else "missing")
    return outcome._replace(detail=UNSURE, reason=f"unless {unless}") if unless else outcome

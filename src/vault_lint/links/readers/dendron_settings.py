"""The vaults that `dendron.yml` lists."""

from typing import NamedTuple

from vault_lint.links.readers.project import Folder, Project, as_dict, as_list
from vault_lint.model.paths import folder_of, name_of


class DendronSettings(NamedTuple):
    folder: Folder  # that of the workspace
    vaults: dict[str, Folder]  # by name


def load_settings(project: Project) -> DendronSettings:
    home = project.folder
    config = project.read_yaml(project.marker, "each folder with a root.md is read as a vault") or {}
    workspace = as_dict(config.get("workspace", config))  # version 1 has the vaults at the top
    vaults = {}
    for entry in (one for one in as_list(workspace.get("vaults")) if isinstance(one, dict)):
        path = str(entry.get("fsPath", ".")).replace("\\", "/")
        above = f"seeds/{entry['seed']}" if entry.get("seed") else str(entry.get("workspace") or ".")
        name = str(entry.get("seed") or entry.get("name") or name_of(path.rstrip("/")))
        vaults[name] = home.subfolder(f"{path}/notes" if entry.get("selfContained") else f"{above}/{path}")
    if not vaults:
        roots = sorted(folder_of(path) for path in project.snapshot.files if name_of(path) == "root.md")
        vaults = {name_of(path): home._replace(path=path) for path in roots or [home.path]}
    return DendronSettings(home, vaults)

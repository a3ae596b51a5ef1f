"""Keep files as ignored, unpublished and filtered as they were. Such rules name paths, and do not move."""

import shutil
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from vault_lint.files.repo import Repo, split_paths
from vault_lint.files.walk import walk
from vault_lint.model.counting import grouped
from vault_lint.model.errors import refuse_if
from vault_lint.model.note import kind_of
from vault_lint.model.paths import folder_of, folders_holding, folders_up, name_of, relative
from vault_lint.model.plan import Move, moved_path
from vault_lint.model.text import counted
from vault_lint.vault.privacy import why_more_private, would_expose
from vault_lint.vault.vault import Vault
from vault_lint.workspace.workspace import Workspace, shown_path
from vault_lint.write.draft import Draft, from_top, moves_within
from vault_lint.write.journal import MoveChain
from vault_lint.write.verify import Objection, Objections

_RULE_FILES = {".gitignore": "core.excludesFile", ".gitattributes": "core.attributesFile"}


class Exposure(NamedTuple):
    """A moved file that will not be treated as it was. Paths are relative to the top folder."""

    old: str
    new: str
    change: str  # as in "no longer git-ignored"
    rule: str  # the one responsible
    leaves_filter: bool = False


def _exposures(before: Draft, after: Draft) -> list[Exposure]:
    """Return what the moves between the two drafts change about being ignored, published or filtered."""
    if len(after.moves) == len(before.moves):
        return []
    # A folder's note moves with its folder, and then again.
    chain = MoveChain(moves := after.moves[len(before.moves) :])
    back, ends = chain.backwards(), (chain.end(move.old) for move in moves)
    direct = [*moves, *(Move(back.end(end), end) for end in ends)]
    found = list(_in_git(before, dict(direct)))
    for root, workspace in before.workspaces.items():
        steps = dict(moves_within(workspace, direct))
        found += _on_sites(workspace, after.workspaces[root].vault, steps)
        found += _in_obsidian_publish(workspace, steps)
    return sorted(set(found))


def check_exposures(before: Draft, after: Draft, named: Collection[str] = (), force: bool = False) -> None:
    """Raise VaultLintError if the moves expose or hide a file. Each case that is allowed is noted in `after`.

    A file in `named`, a path from the top, is allowed everything but to leave a filter.
    """
    top, found = before.snapshot.top, _exposures(before, after)
    refused = [file for file in found if not force and (file.leaves_filter or file.old not in named)]
    refuse_if(
        (
            f"{_shown(top, [file.old for file in files])} would be {change}; first edit {rule}, "
            "or use `vault-lint mv --force`"
            for (change, rule), files in _by_cause(refused).items()
        ),
        "cannot move the files",
    )
    if not force:
        refuse_if(_ignored_names(after, named), "cannot move the files")
    after.exposed += tuple(
        f"{_shown(top, [file.new for file in files])} will be {change}; see {rule}."
        for (change, rule), files in _by_cause(found).items()
    )


def _ignored_names(draft: Draft, named: Collection[str]) -> Iterator[str]:
    """Yield a refusal for each git-ignored note whose new name would go into git, which never forgets it."""
    unnamed = (file for file in draft.files.values() if file.old not in named)
    moved = {file.new for file in unnamed if file.old != file.new and kind_of(file.new)}
    for workspace in draft.workspaces.values():
        notes = {path for path in workspace.vault.snapshot.target_only if from_top(workspace, path) in moved}
        for source, target, how in _private_names(draft, workspace) if notes else ():
            if target in notes and how == "git-ignored":
                public, private = (shown_path(workspace.root / path) for path in (source, target))
                yield (
                    f"{public} would name {private}, which is {how}; first remove its link, "
                    "or use `vault-lint mv --force`"
                )


def exposure_objections(before: Draft, after: Draft, workspace: Workspace) -> Objections:
    """Return the objections to fixes that move files. They are allowed no exposure."""
    prefix = workspace.vault.prefix
    return [
        (workspace, Objection(relative(old, prefix), f"it would be {change}; first edit {rule}"))
        for old, _, change, rule, _ in _exposures(before, after)
    ]


def exposure_lines(draft: Draft) -> Iterator[str]:
    """Yield a line for each exposure that was allowed, and each private name that a public note gains."""
    yield from draft.exposed
    for root, workspace in draft.workspaces.items():
        for source, target, how in _private_names(draft, workspace):
            yield f"{shown_path(root / source)} will name {shown_path(root / target)}, which is {how}."


def _private_names(draft: Draft, workspace: Workspace) -> Iterator[tuple[str, str, str]]:
    """Yield each note that gains the name of a more private file, with that file and how it is private."""
    old, new = draft.original[workspace.root].vault, workspace.vault
    verdicts: dict[str, bool] = {}  # by folder; the first note that gains its name stands for all

    def is_private(folder: str, source: str) -> bool:
        if folder not in verdicts:
            verdicts[folder] = would_expose(new, [folder], source)
        return verdicts[folder]

    for change in draft.files.values():
        was, source = relative(change.old, new.prefix), relative(change.new, new.prefix)
        if not (change.is_edited and old.is_document(was) and new.is_document(source)):
            continue
        known = {"", ".", ".."}.union(*(link.path.split("/") for link, _ in old.all_outcomes(was)))
        gained = {}
        for link, end in new.all_outcomes(source):
            if (names := {*link.path.split("/")} - known) and (target := end.path or end.meant):
                gained[target] = names
        for target, names in sorted(gained.items()):
            if not (new.exists(target) and (how := why_more_private(new, target, source))):
                continue
            # A folder's new name gives nothing away if it holds public files too.
            folders = [folder for folder in folders_up(folder_of(target)) if name_of(folder) in names]
            if len(folders) < len(names) or any(is_private(folder, source) for folder in folders):
                yield source, target, how


def _by_cause(found: list[Exposure]) -> dict[tuple[str, str], list[Exposure]]:
    return grouped(((file.change, file.rule), file) for file in found)


def _shown(top: Path, paths: list[str]) -> str:
    others = f" and {counted(len(paths) - 1, 'other file')}" if paths[1:] else ""
    return shown_path(top / paths[0]) + others


def _on_sites(workspace: Workspace, after: Vault, steps: Mapping[str, str]) -> Iterator[Exposure]:
    before = workspace.vault
    # A site's config may move with its pages.
    later = {(reader.name, reader.config_file): reader for reader in after.readers.others}
    for reader in before.readers.others:
        moved_reader = later.get((reader.name, reader.config_file and moved_path(reader.config_file, steps)))
        for old in before.snapshot.files:
            if moved_reader and (new := moved_path(old, steps)) != old:
                was, now = reader.excluding_rule(before, old), moved_reader.excluding_rule(after, new)
                if bool(was) != bool(now):
                    change = f"{'published' if was else 'no longer published'} by {reader.title}"
                    yield Exposure(from_top(workspace, old), from_top(workspace, new), change, was or now)


def _in_obsidian_publish(workspace: Workspace, steps: Mapping[str, str]) -> Iterator[Exposure]:
    settings = workspace.vault.obsidian
    for old in workspace.vault.snapshot.files if settings.publish_folders else ():
        new = moved_path(old, steps)
        if (was := settings.publishes(old)) != (now := settings.publishes(new)):
            kind = "included" if (was if now is None else now) else "excluded"
            change = f"{'no longer ' if now is None else ''}{kind} by Obsidian Publish"
            rule = f'"{kind}" in {settings.folder}/publish.json'
            yield Exposure(from_top(workspace, old), from_top(workspace, new), change, rule)


def _in_git(before: Draft, steps: Mapping[str, str]) -> Iterator[Exposure]:
    repo = before.snapshot.repo
    if repo is None:
        return
    on_disk = _files_on_disk(before, steps)
    moved = {old: new for old in on_disk if (new := moved_path(old, steps)) != old}
    was_ignored, old_filters = _ask_git(repo, on_disk, moved)
    later = {moved.get(path, path): file for path, file in on_disk.items()}
    is_ignored, new_filters = _ask_git(repo, later, moved.values())
    tracked = set(split_paths(repo.run("ls-files", "-z"))) if was_ignored or is_ignored else set()
    for old, new in moved.items():
        if old in was_ignored and new not in is_ignored and on_disk[old] not in tracked:
            yield Exposure(old, new, "no longer git-ignored", was_ignored[old])
        elif new in is_ignored and old not in was_ignored:
            change = "in a git-ignored place, but still tracked" if on_disk[old] in tracked else "git-ignored"
            yield Exposure(old, new, change, is_ignored[new])
        was, now = old_filters.get(old), new_filters.get(new)
        if was != now:
            change = f"{'outside' if was else 'under'} the filter {was or now}"
            yield Exposure(old, new, change, f'"filter={was or now}" in .gitattributes', bool(was))


def _files_on_disk(draft: Draft, steps: Mapping[str, str]) -> dict[str, str]:
    """Return each of the draft's files in the repository, with its place on disk."""
    found = {}
    for workspace in draft.workspaces.values():
        snapshot = workspace.vault.snapshot
        for path in (path for path in snapshot.files if snapshot.target_only.get(path) != "linked"):
            found[from_top(workspace, path)] = from_top(workspace, snapshot.origins.get(path, path))
        # Ignored dot-folders are not listed, and move along all the same.
        for path, why in snapshot.deferred.items():
            folder = from_top(workspace, path)
            if why != "linked" and moved_path(folder, steps) != folder:
                found |= {file: file for file in walk(snapshot.top, folder, packages=True).files}
    return {path: file for path, file in found.items() if not path.startswith("../")}


def _ask_git(
    repo: Repo, on_disk: Mapping[str, str], paths: Collection[str]
) -> tuple[dict[str, str], dict[str, str]]:
    """Return the paths' ignore rules and filters, if the files lay where the keys of `on_disk` say.

    Git is asked in a scratch work tree that holds only the files with rules.
    """
    folders = {"", *folders_holding(paths)}
    with TemporaryDirectory() as name:
        tree = Path(name)
        for path, file in on_disk.items():
            if name_of(path) in _RULE_FILES and folder_of(path) in folders:
                (tree / path).parent.mkdir(parents=True, exist_ok=True)
                try:
                    shutil.copyfile(repo.top / file, tree / path)
                except FileNotFoundError:  # a sparse checkout leaves it out
                    (tree / path).write_bytes(repo.blob(":" + file))
        places = {"GIT_DIR": repo.git_dir, "GIT_WORK_TREE": tree, "GIT_INDEX_FILE": tree / ".no-index"}
        scratch = Repo(tree, repo.git_dir, repo.environment | {key: str(to) for key, to in places.items()})
        settings = []
        for key in _RULE_FILES.values():  # a relative path in these starts at the real work tree
            if value := repo.ask("config", "--path", key):
                settings += ["-c", f"{key}={repo.top / value}"]
        return scratch.ignore_rules(paths, *settings), scratch.filters(paths, *settings)

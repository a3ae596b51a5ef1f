"""The vaults in one snapshot, each with the config that governs it."""

import datetime
import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from vault_lint.config.obsidian import ObsidianSettings, load_obsidian_settings
from vault_lint.config.settings import CONFIG_NAME, Config
from vault_lint.files.notes import RunOptions
from vault_lint.files.snapshot import ON_DISK, Snapshot, read_file
from vault_lint.files.state import INTERRUPTED, is_interrupted
from vault_lint.files.walk import walk
from vault_lint.git.path_spelling import as_listed, spelled_like, spellings_in
from vault_lint.links.resolving import PlainDialect
from vault_lint.model.errors import VaultLintError
from vault_lint.model.paths import folder_of, folders_up, is_hidden, is_only_opened, is_within, join, relative
from vault_lint.profiles import profile_named, rule_name_problem
from vault_lint.profiles.detection import detect_profile
from vault_lint.profiles.profile import ProfileFactory
from vault_lint.readers.detection import choose_readers
from vault_lint.vault.vault import Settings, Vault
from vault_lint.workspace.checker import Checker, Store
from vault_lint.workspace.discovery import absolute, bundles_beside, choose_marked, marked_folders
from vault_lint.workspace.hints import with_flags
from vault_lint.workspace.workspace import Options, Workspace, path_from, shown_path


class Tree:
    """A snapshot of a whole repository, or of a folder outside git, and the vaults in it."""

    def __init__(self, snapshot: Snapshot, options: Options, untracked: Sequence[str] = ()) -> None:
        granted = [
            absolute(path).parent if path == options.config else absolute(path)
            for path in (options.config, *options.roots)
            if path
        ]
        self.snapshot = replace(snapshot, granted=tuple(granted))
        self.options, self._untracked = options, untracked
        self._marked = marked_folders(snapshot, untracked)
        self._marked |= bundles_beside(snapshot, self._marked)
        self._configs: dict[str, Config | None] = {}
        self._stamps: dict[Path, dict[str, str]] = {}  # of the disk, by vault
        if is_interrupted(snapshot):
            undo = with_flags("vault-lint undo", options, [shown_path(snapshot.top)] if options.paths else ())
            options.notify(INTERRUPTED.replace("vault-lint undo", undo))
        if snapshot.repo and snapshot.repo.version_warning:
            options.notify(snapshot.repo.version_warning)

    def at(self, earlier: Snapshot) -> "Tree":
        """The same run's view of another state. It gives no notices, and nothing of it is saved."""
        tree = Tree(earlier, self.options._replace(notify=lambda notice: None, saves=None), self._untracked)
        tree._stamps = self._stamps
        return tree

    def workspaces(self, paths: Iterable[Path]) -> list[Workspace]:
        """The vaults that hold the paths or lie below them. With no path, those of the current folder."""
        top = self.snapshot.top
        wanted = [path_from(top, as_listed(self.snapshot, absolute(path))) for path in paths]
        if self.options.vault:
            roots = {path_from(top, as_listed(self.snapshot, absolute(self.options.vault)))}
        elif named := self._root_of_named_config():
            roots = {named.removesuffix("/")}
        else:
            here = as_listed(self.snapshot, Path.cwd().resolve())
            starts = wanted or [path_from(top, here) if here.is_relative_to(top) else ""]
            roots = {
                self.root_of(folder) for start in starts for folder in choose_marked(self._marked, start)
            }
        roots |= {join(root, inner) for root in roots for inner in self._nested_in(root)}
        opened = list(filter(None, (self._open_for(root, wanted) for root in sorted(roots))))
        scoped, configs = set(), set()
        for workspace in opened:
            vault = workspace.vault
            scoped |= {join(vault.prefix, path) for path in workspace.scope}
            configs |= {join(vault.prefix, path) for path in vault.readers.outer_configs}
        # A site's config that is named on the command line does not make a vault of the folder around it.
        if configs.intersection(wanted) and "" not in self._marked:
            opened = [found for found in opened if found.vault.prefix or not _has_only(found, configs)]
        for path in wanted:
            if path not in scoped and not any(
                is_within(path, root) or is_within(root, path) for root in roots
            ):
                self.options.notify(f"{shown_path(top / path)} is outside the vault, so it is not checked")
        return opened

    def _open_for(self, root: str, wanted: list[str]) -> Workspace | None:
        """The vault with its scope narrowed to the wanted paths, or None if none of them concerns it."""
        if not wanted or any(is_within(root, path) for path in wanted):
            return self.open(root)
        scope = [relative(path, root) for path in wanted if is_within(path, root)]
        configs = {relative(path, root) for path in wanted if path.endswith((".yml", ".yaml"))}
        if not (scope or configs):
            return None
        workspace = self.open(root)
        scope += sorted(configs.intersection(workspace.vault.readers.outer_configs))
        return workspace._replace(scope=tuple(scope)) if scope else None

    def open(self, root: str, like: Checker | None = None) -> Workspace:
        """Open the vault at `root`, a path from the top. It reuses the results of `like`, or of the cache."""
        options = self.options
        snapshot, extra_roots = self._with_extra_roots(self.snapshot.at(root))
        first = Settings(
            self._config_for(root),
            ObsidianSettings(),
            tuple(self._nested_in(root)),
            tuple(extra_roots),
            outer=self._outer(root),
        )
        read_settings = partial(_read_settings, options, snapshot, first)
        run_options = RunOptions(options.cache, options.parallel, options.progress)
        vault = Vault(snapshot, read_settings(snapshot), _now(options), run_options)
        on_disk = self._stamps.setdefault(vault.root, {})
        store = _open_store(vault, options, on_disk) if options.cache and not like else None
        earlier = like.as_earlier(vault) if like else store.earlier() if store else None
        checker = Checker(vault, _profile_of(vault, options), read_settings, options.select, earlier)
        if store and options.saves is not None:
            options.saves.append(partial(store.save, checker))
        return Workspace(checker, options, ("",))

    def _with_extra_roots(self, snapshot: Snapshot) -> tuple[Snapshot, list[str]]:
        folders = [
            path_from(snapshot.root, as_listed(self.snapshot, absolute(path))) for path in self.options.roots
        ]
        for folder in folders:
            if not (snapshot.root / folder).resolve().is_relative_to(snapshot.top):
                found = walk(snapshot.root, folder).files
                snapshot = replace(snapshot, files=snapshot.files.changed(dict.fromkeys(found, ON_DISK)))
        return snapshot, [folder for folder in folders if is_hidden(folder)]

    def _nested_in(self, root: str) -> list[str]:
        inner = {
            self.root_of(folder) for folder in self._marked if folder != root and is_within(folder, root)
        }
        return sorted(
            relative(folder, root) for folder in inner if folder != root and is_within(folder, root)
        )

    def _outer(self, root: str) -> str:
        """The outermost vault that the folder is still part of, relative to it, or ""."""
        outer = root
        above = (*folders_up(folder_of(root)), "") if root else ()
        for around in (self.root_of(folder) for folder in above if folder in self._marked):
            # A config above several of Obsidian's vaults serves them all, and joins none.
            is_one = (
                os.path.lexists(self.snapshot.top / around / ".obsidian") or not self._nested_in(around)[1:]
            )
            if is_one and is_within(outer, around) and self._is_open(outer):
                outer = around
        return relative(outer, root)

    def _is_open(self, root: str) -> bool:
        """Whether `.obsidian` is all that makes the folder a vault."""
        is_named = any(self.root_of(folder) == root for folder in self._marked if self._config_in(folder))
        return not is_named and is_only_opened(self.snapshot.top / root)

    def _config_in(self, folder: str) -> Config | None:
        if folder not in self._configs:
            file = join(folder, CONFIG_NAME)
            self._configs[folder] = _load(lambda: self.snapshot.read_setting(file), self.snapshot.top / file)
        return self._configs[folder]

    def root_of(self, marked: str) -> str:
        config = None if self.options.config else self._config_in(marked)
        if config is None or config.vault is None:
            return marked
        return self._named_root(config.vault, marked, self.snapshot.top / marked / CONFIG_NAME)

    def _named_root(self, vault: str, folder: str, file: Path) -> str:
        root = spellings_in(self.snapshot).of_folder(join(folder, vault))
        place = self.snapshot.top / root
        if (
            root.startswith("..")
            or spelled_like(place, place.resolve()) != place
            or ".git" in root.lower().split("/")
        ):
            raise VaultLintError(
                f'{shown_path(file)}: vault = "{vault}" leads out of the repository; use --vault'
            )
        if not place.is_dir() and not any(is_within(folder_of(path), root) for path in self.snapshot.files):
            raise VaultLintError(f'{shown_path(file)}: vault = "{vault}" is not a folder')
        return root

    def _named_config(self) -> tuple[Config, str] | None:
        """The file given by --config, and its folder relative to the top."""
        if self.options.config is None:
            return None
        file = as_listed(self.snapshot, absolute(self.options.config))
        path = path_from(self.snapshot.top, file)
        config = _load(lambda: self.snapshot.read_setting(path) or read_file(str(file.resolve())), file)
        return (config, folder_of(path)) if config else None

    def _root_of_named_config(self) -> str:
        """The vault that the file of --config names, with a final slash; "" if it names none."""
        named = self._named_config()
        if named is None or named[0].vault is None or self.options.config is None:
            return ""
        return self._named_root(named[0].vault, named[1], self.options.config) + "/"

    def _config_for(self, root: str) -> Config:
        """A vault's own config, or the one that names it, or that of the vault around it."""
        if named := self._named_config():
            return named[0]._replace(folder=relative(named[1], root))
        above = [folder for folder in self._marked if is_within(root, folder)]
        for folder in sorted(above, key=len, reverse=True) + sorted(self._marked - set(above)):
            config, governed = self._config_in(folder), self.root_of(folder)
            if config and (governed == root or (folder in above and is_within(root, governed))):
                prefix = relative(root, governed)
                return config._replace(folder=relative(folder, root), pattern_prefix=prefix and prefix + "/")
        return Config()


def _has_only(workspace: Workspace, configs: set[str]) -> bool:
    """Whether each path in the scope is one of these configs, or lies in a nested vault."""
    nested = workspace.vault.nested
    return all(path in configs or any(is_within(path, root) for root in nested) for path in workspace.scope)


def _load(read: Callable[[], bytes | None], file: Path) -> Config | None:
    try:
        data = read()
    except OSError as error:
        raise VaultLintError(f"{shown_path(file)}: cannot be read: {error.strerror or error}") from None
    if data is None:
        return None
    from vault_lint.config.load import load_config

    return load_config(data, shown_path(file), rule_name_problem)


def _settings_folder(snapshot: Snapshot) -> str:
    """Obsidian's settings folder: `.obsidian`, or the dot-name that the user has given it."""
    if os.path.lexists(snapshot.root / ".obsidian") or ".obsidian/app.json" in snapshot.files:
        return ".obsidian"
    renamed = (
        folder_of(path)
        for path in snapshot.files.unusual
        if path[0] == "." and path.endswith("/core-plugins.json")
    )
    return min((folder for folder in renamed if "/" not in folder and folder != ".."), default=".obsidian")


def _now(options: Options) -> datetime.datetime:
    if options.today:
        return datetime.datetime.combine(options.today, datetime.time(), datetime.UTC)
    return datetime.datetime.now(datetime.UTC)


def _read_settings(options: Options, opened: Snapshot, first: Settings, snapshot: Snapshot) -> Settings:
    """The vault's settings, as it was opened or as a change to its files leaves them."""
    config, file = first.config, join(first.config.folder, CONFIG_NAME)
    if (
        not options.config
        and snapshot is not opened
        and (file in snapshot.contents or file in snapshot.absent)
    ):
        changed = _load(lambda: snapshot.read_setting(file), snapshot.root / file) or Config()
        config = changed._replace(folder=config.folder, pattern_prefix=config.pattern_prefix)

    def notify(file: str, problem: str) -> None:
        options.notify(f"{shown_path(snapshot.root / file)} {problem}")

    folder = _settings_folder(snapshot)
    has_obsidian = f"{folder}/app.json" in snapshot.files or os.path.lexists(snapshot.root / folder)
    return first._replace(
        config=config,
        obsidian=load_obsidian_settings(folder, snapshot.read_setting, notify),
        readers=choose_readers(snapshot, config.readers, has_obsidian, notify)._replace(
            link_properties=config.link_properties
        ),
    )


def _profile_of(vault: Vault, options: Options) -> ProfileFactory:
    name = options.profile or vault.config.profile
    vault.use(PlainDialect(vault))
    if name:
        return options.located or profile_named(name)
    return profile_named(detect_profile(vault)).as_detected()


def _open_store(vault: Vault, options: Options, on_disk: dict[str, str]) -> Store:
    snapshot = vault.snapshot
    # The index and the disk can differ in every file, as under autocrlf, so each has a file of its own.
    purpose = snapshot.is_from_git, options.profile, options.config, options.roots, sorted(options.select)
    is_in_git = snapshot.repo is not None and not snapshot.repo.is_read_only
    is_claudes = ".claude" in snapshot.root.parts  # its folders are small, and no place for our files
    create = is_in_git or not (options.leave_no_trace or is_claudes)
    return Store(vault, purpose, on_disk, create=create, verify=not options.can_restart)

"""Check a vault, and after a change check again only the files that read what changed."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from itertools import chain, filterfalse
from typing import Any, NamedTuple

from vault_lint.files.cache import Cache, CacheTables, DamagedCacheError
from vault_lint.files.notes import pack_diagnostic, unpack_diagnostic
from vault_lint.files.snapshot import Changes, Snapshot
from vault_lint.files.stamps import Stamps, take_stamps
from vault_lint.model.diagnostic import SEVERITIES, Diagnostic
from vault_lint.model.note import kind_of
from vault_lint.profiles import rule_name_problem
from vault_lint.profiles.profile import ProfileFactory
from vault_lint.rules.links import unreported_links
from vault_lint.rules.rule import Check, Context
from vault_lint.rules.schemas import configured_schemas
from vault_lint.rules.suppressions import unsuppressed, without_suppressed
from vault_lint.vault.names import by_other_name
from vault_lint.vault.recording import ALWAYS, content_key
from vault_lint.vault.results import Results, record_each
from vault_lint.vault.updating import Update, to_store
from vault_lint.vault.vault import Settings, Vault
from vault_lint.workspace.severity import Levels

Rows = tuple[tuple[Any, ...], ...]  # packed diagnostics
# For each state that a checker is forked from, oldest first: its token, and the tasks that went stale next.
Ancestry = tuple[tuple[object, frozenset[str]], ...]
_VAULT_TASK = "\0"  # before a rule's name; no path starts with it
_PREFIX = "results "  # of a checker's tables in the cache


class _Runner:
    """Runs the rules on files, and records what each file's checks read."""

    def __init__(self, vault: Vault, levels: Levels) -> None:
        self._vault = vault
        rules = [rule for name, rule in levels.rules.items() if levels.is_enabled(name)]
        self._names = {rule.name for rule in rules}
        self._of_documents = [(rule.name, rule.check) for rule in rules if "documents" in rule.inputs]
        self._of_attachments = [(rule.name, rule.check) for rule in rules if "attachments" in rule.inputs]
        self._of_links = [(rule.name, rule.check) for rule in rules if "linking-files" in rule.inputs]
        self._of_readers_files = self._of_attachments + self._of_links
        self._of_settings = [(rule.name, rule.check) for rule in rules if "settings" in rule.inputs]
        self.vault_tasks = {_VAULT_TASK + rule.name: rule for rule in rules if "vault" in rule.inputs}

    def _find(self, task: str) -> Rows:
        vault = self._vault
        if task.startswith(_VAULT_TASK):
            rule = self.vault_tasks[task]
            return tuple(pack_diagnostic(found, rule.name) for found in rule.check(Context(vault, "")))
        is_file = vault.is_file(task)
        if not (is_file or task in vault.settings_files):
            return ()
        if vault.is_checked(task):
            checks = self._checks_for(task, is_file)
        elif vault.is_followed(task):
            checks = []
        else:
            return ()
        ctx = Context(vault, task)
        found = [(name, diagnostic) for name, check in checks for diagnostic in check(ctx)]
        unreported = []
        if vault.is_parsed(task):
            outcomes = chain(ctx.outcomes, ctx.references)
            unreported = unreported_links(task, outcomes, (diagnostic for _, diagnostic in found))
        if ctx.note.suppressions:
            found = list(unsuppressed(ctx, found, self._names, rule_name_problem))
            unreported = without_suppressed(ctx, unreported)
        found += [(diagnostic.rule, diagnostic) for diagnostic in unreported]
        return tuple(pack_diagnostic(diagnostic, name) for name, diagnostic in found) if found else ()

    def _checks_for(self, path: str, is_file: bool) -> list[tuple[str, Check]]:
        if kind_of(path):
            return self._of_documents if is_file else self._of_settings
        if self._vault.is_parsed(path):
            return self._of_readers_files if is_file else self._of_links
        return self._of_attachments

    def run(self, tasks: Sequence[str]) -> Iterator[tuple[str, Rows, set[str]]]:
        """Each task with its diagnostics and the keys that it read."""
        for task, (rows, read) in record_each(self._vault, self._find, tasks, self._vault.load_checked):
            read.discard(content_key(task))  # a changed file is stale anyway
            yield task, rows, read


class Earlier(NamedTuple):
    """What is known from another state of the vault, or from the cache."""

    update: Update
    tables: CacheTables  # of results
    identity: str  # of the checker that they are from
    stale: Collection[str]
    ancestry: Ancestry = ()
    token: object = None
    results: Sequence[Results[Any]] = ()  # of those tables, with the keys that are not yet in them


class Checker:
    """One vault in one state. It knows no current folder and prints nothing.

    A task is a file's path, or the name of a rule about the whole vault. Tasks run when first asked for.
    """

    def __init__(
        self,
        vault: Vault,
        make_profile: ProfileFactory,
        read_settings: Callable[[Snapshot], Settings],
        select: Collection[str] = (),
        earlier: Earlier | None = None,
    ) -> None:
        """`select` names rules to run even if they are off."""
        self.vault, self._read_settings, self._select = vault, read_settings, select
        self._make_profile = make_profile
        self.profile = profile = make_profile(vault)
        vault.use(profile)
        has_same_settings = earlier is not None and earlier.update.finish()
        self.levels = Levels(vault, profile, select)
        self._runner = _Runner(vault, self.levels)
        self.vault_tasks = self._runner.vault_tasks.keys()
        self.identity = ascii((profile.name, self.levels.requested))
        self.is_worth_saving = True  # in the cache
        self._token = object()
        self.twin: Checker | None = None  # of the same files and settings; its results are taken as needed
        if earlier and has_same_settings and earlier.identity == self.identity:
            self._open(earlier.tables.copy(), earlier.results)
            self.stale = self._drop(earlier.update).union(earlier.stale)
            self._ancestry: Ancestry = (*earlier.ancestry, (earlier.token, frozenset(self.stale)))
        else:
            self._open(CacheTables())
            self.stale, self._ancestry = set(self.tasks()), ()

    def _open(self, tables: CacheTables, earlier: Sequence[Results[Any]] = ()) -> None:
        self._tables = tables
        self._found: Results[Rows] = Results(tables, "diagnostics")
        # These two can depend on costly evidence, such as git's history, so they are kept apart.
        self._severities: Results[tuple[str, ...]] = Results(tables, "severities")
        self.details: Results[dict[Any, Any]] = Results(tables, "details")
        self._results: list[Results[Any]] = [self._found, self._severities, self.details]
        for results, theirs in zip(self._results, earlier, strict=False):
            results.pending.update(theirs.pending)

    def _drop(self, update: Update) -> set[str]:
        """Forget what the update affects. Returns the tasks that must run again."""
        for results in (self._severities, self.details):
            for task in results.readers_of(update.keys):
                results.put(task, None, ())
        return self._found.readers_of(update.keys) | update.paths

    def tables(self) -> CacheTables:
        for results in self._results:
            results.flush()
        return self._tables

    def is_read(self, key: str) -> bool:
        return any(results.readers_of({key}) for results in reversed(self._results))

    def tasks(self) -> list[str]:
        return [*self.vault.files, *self.vault.settings_files, *self.vault_tasks]

    def as_earlier(self, later: Vault) -> Earlier:
        """What a checker of `later` needs to reuse the results of this one."""
        update = Update.following(later, self.vault)
        return Earlier(
            update, self._tables, self.identity, self.stale, self._ancestry, self._token, self._results
        )

    def at(self, snapshot: Snapshot, settings: Settings | None = None) -> "Checker":
        """A checker of other files, under the same profile. The settings are read again unless given."""
        old = self.vault
        if settings is None:
            kinds = map(kind_of, snapshot.differences(old.snapshot))
            is_same = {None, "settings"}.isdisjoint(kinds)
            settings = old.settings if is_same else self._read_settings(snapshot)
        return self._derive(old.at(snapshot, settings), self._select)

    def _derive(self, vault: Vault, select: Collection[str]) -> "Checker":
        self.tables()  # with the keys in the tables, each of many forks finds its tasks sooner
        return Checker(vault, self._make_profile, self._read_settings, select, self.as_earlier(vault))

    def fork(self, changes: Changes) -> "Checker":
        """The vault as the changes would leave it. This checker stays as it is."""
        return self.at(self.vault.snapshot.changed(changes))

    def update(self, changes: Changes) -> set[str]:
        """Apply the changes. Returns the paths that it checked again."""
        self.run()
        later = self.fork(changes)
        rechecked = later.stale.difference(self.vault_tasks)
        later.run()
        vars(self).update(vars(later), _ancestry=())
        return rechecked

    def selecting(self, select: Collection[str]) -> "Checker":
        """A checker of the same files that runs these rules too."""
        return self._derive(self.vault.at(self.vault.snapshot, self.vault.settings), select)

    def run(self, tasks: Iterable[str] | None = None) -> None:
        """Run the tasks that have no current result: those given, or else all."""
        configured_schemas(self.vault)  # a broken schema stops the run, even if no note needs it
        wanted = sorted(self.stale if tasks is None else self.stale.intersection(tasks))
        if twin := self.twin:
            for task in filterfalse(twin.stale.__contains__, wanted):
                self._found.put(task, twin._found.values.get(task), [ALWAYS])
                self._severities.put(task, twin._severities.values.get(task), [ALWAYS])
                self.stale.remove(task)
            wanted = list(filter(self.stale.__contains__, wanted))
        for task, rows, keys in self._runner.run(wanted):
            if (rows or None) != self._found.values.get(task):
                self._severities.values.put(task, None)
            self._found.put(task, rows or None, keys)
            self.stale.remove(task)

    def diagnostics(self, paths: Iterable[str] | None = None, *, with_off: bool = False) -> list[Diagnostic]:
        """The diagnostics of these files or tasks, or of all, with their severities."""
        if paths is None:
            self.run()
            found: Iterable[tuple[str, Rows | None]] = self._found.values.rows().items()
        else:
            self.run(paths := set(paths))
            found = ((task, self._found.values.get(task)) for task in paths)
        graded = chain.from_iterable(self._graded(task, rows) for task, rows in sorted(found) if rows)
        return [diagnostic for diagnostic in graded if with_off or diagnostic.severity in SEVERITIES]

    def _graded(self, task: str, rows: Rows) -> Iterable[Diagnostic]:
        """The task's diagnostics with their severities."""
        if known := self._severities.values.get(task):
            return map(unpack_diagnostic, rows, known)
        found = list(map(unpack_diagnostic, rows))
        levels, keys = self.vault.record(tuple, map(self.levels.of, found))
        self._severities.put(task, levels, keys)
        return [
            diagnostic if diagnostic.severity == level else unpack_diagnostic(row, level)
            for diagnostic, row, level in zip(found, rows, levels, strict=True)
        ]

    def finding_more_than(self, other: "Checker") -> set[str]:
        """The tasks that have a diagnostic here which the other checker lacks, or gives another severity."""
        self.run()
        other.run()
        levels, their_levels = (checker._severities.values.rows() for checker in (self, other))
        theirs = other._found.values.rows()
        return {
            task
            for task, rows in self._found.values.rows().items()
            if rows != theirs.get(task) or levels.get(task, ()) != their_levels.get(task)
            if _has_more(self._graded_rows(task), other._graded_rows(task))
        }

    def _graded_rows(self, task: str) -> list[tuple[Any, str]]:
        if (rows := self._found.values.get(task)) and not self._severities.values.get(task):
            self._graded(task, rows)
        return list(zip(rows, self._severities.values.get(task) or (), strict=True)) if rows else []

    def rechecked_since(self, base: "Checker") -> set[str]:
        """The tasks whose results may differ between the two. That is all, unless they share an ancestor."""
        theirs = [*base._ancestry, (base._token, frozenset())]
        ours = [*self._ancestry, (self._token, frozenset())]
        places = {token: place for place, (token, _) in enumerate(theirs) if token}
        for place, (token, _) in reversed(list(enumerate(ours))):
            if token in places:
                return set().union(*(tasks for _, tasks in (*ours[place:], *theirs[places[token] :])))
        return {*self.tasks(), *base.tasks()}


def _has_more(rows: list[Any], others: list[Any]) -> bool:
    """Whether any row is not among the others. Rows can hold lists, so they are compared as text."""
    return rows != others and not set(map(repr, rows)) <= set(map(repr, others))


class Store:
    """Starts a checker from the cache, and saves what it has found out."""

    def __init__(
        self, vault: Vault, purpose: object, on_disk: dict[str, str], *, create: bool, verify: bool
    ) -> None:
        self._vault, snapshot = vault, vault.snapshot
        self._cache = Cache(snapshot, purpose, create=create)
        self._tables = self._cache.load(verify=verify)
        stamps = take_stamps(snapshot, vault.is_parsed if vault.readers.others else kind_of, on_disk)
        self._stamps = Stamps(self._tables["stamps"], stamps)

    def earlier(self) -> Earlier | None:
        if "checker" not in self._tables:
            return None
        identity, stale = self._tables["checker"].get("") or ("", ())
        results = {
            name.removeprefix(_PREFIX): table
            for name, table in self._tables.items()
            if name.startswith(_PREFIX)
        }
        return Earlier(
            Update.from_cache(self._vault, self._tables, self._stamps), CacheTables(results), identity, stale
        )

    def save(self, checker: Checker) -> None:
        """Save the checker's results, unless it has moved on from this store's vault."""
        if checker.vault is not self._vault or not checker.is_worth_saving:
            return
        tables = CacheTables({name: self._tables[name] for name in ("checker", "vault")})
        try:
            if self._vault.is_from_git() and not checker.stale:
                # Advice on any dead link needs this index, and a rejected commit may not be saved.
                self._vault.lookup(by_other_name, "")
            tables.update({_PREFIX + name: table for name, table in checker.tables().items()})
            to_store(checker.vault, self._stamps, tables, checker.is_read)
            tables["checker"].put("", (checker.identity, sorted(checker.stale)))
            self._cache.save(tables)
        except DamagedCacheError:
            self._cache.discard()

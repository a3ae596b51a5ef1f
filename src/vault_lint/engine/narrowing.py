"""Which files a change can give a finding, so that the gate costs what the change does.

A property test holds the narrowed gate equal to the difference of two full checks.
"""

from typing import Any

from vault_lint.engine.comparison import Comparison
from vault_lint.engine.run import rules_to_run
from vault_lint.engine.severity import Levels
from vault_lint.engine.workspace import Workspace
from vault_lint.model.note import Note, kind_of
from vault_lint.sources.summary import ANY_STEM, stem


def _follows_names_alone(workspace: Workspace) -> bool:
    """Whether a file's findings depend only on itself, the settings and the files that it names."""
    if not workspace.vault.dialect.resolves_by_name:
        return False
    return all(rule.scope != "vault" for rule in rules_to_run(Levels(workspace)))


def _changes_how_files_are_read(comparison: Comparison) -> bool:
    before, after = comparison.before, comparison.after
    if comparison.is_rerooted or comparison.changed_settings():
        return True
    return (before.profile, before.other_app, before.vault.nested) != (
        after.profile,
        after.other_app,
        after.vault.nested,
    )


def edited_alone(comparison: Comparison) -> set[str] | None:
    """The changed files, if only their own faults can have changed under the rules that see one file."""
    if _changes_how_files_are_read(comparison) or not all(map(kind_of, comparison.changed)):
        return None
    return set(comparison.changed)


def _can_change_anything(comparison: Comparison) -> bool:
    before, after = comparison.before, comparison.after
    if _changes_how_files_are_read(comparison):
        return True
    if not (_follows_names_alone(before) and _follows_names_alone(after)):
        return True
    others = [path for path in comparison.changed if kind_of(path) is None]
    if not others:
        return False
    from vault_lint.vault.github import is_site_config

    def is_file(path: str) -> bool:  # and no symlink or submodule, which bring files of their own
        return path in before.vault.snapshot.files or path in after.vault.snapshot.files

    # A stylesheet can define callout types.
    return any(is_site_config(path) or path.endswith(".css") or not is_file(path) for path in others)


def _seen_by_links(note: Note) -> tuple[Any, ...]:
    headings = [(heading.text, heading.level, heading.top_level) for heading in note.headings]
    blocks = {block.name for block in note.blocks if not block.dead}
    return headings, blocks, note.footnotes, note.anchors, note.opaque, note.get("excalidraw-plugin") is None


def affected_files(comparison: Comparison) -> set[str] | None:
    """The changed files and those whose links they can affect; None if that could be any."""
    if _can_change_anything(comparison):
        return None
    before, after = comparison.before.vault, comparison.after.vault
    moved = comparison.added_or_deleted
    edited = [path for path in comparison.changed - moved if kind_of(path) == "note"]
    before.load(edited)
    after.load(edited)
    stems = {
        stem(path) for path in edited if _seen_by_links(before.note(path)) != _seen_by_links(after.note(path))
    }
    # A link can also name a folder, which comes and goes with its files.
    stems.update(stem(part) for path in moved for part in path.split("/"))
    if not stems:
        return set(comparison.changed)
    stems.add(ANY_STEM)
    summaries = after.summaries(after.documents)
    linking = {path for path, one in summaries.items() if not stems.isdisjoint(one.stems.split("\n"))}
    # A name-collision can move to, or leave, a namesake.
    namesakes = {other for path in moved for other in after.names.candidates(path)}
    return comparison.changed | linking | namesakes

"""Project vaults: decisions, lessons and todos by project. docs/profiles/projects.md describes it."""

from collections.abc import Iterable, Sequence

from vault_lint.model.diagnostic import Diagnostic
from vault_lint.model.note import Link, Note, Outcome
from vault_lint.model.paths import folder_of
from vault_lint.model.plan import Fix
from vault_lint.profiles.profile import Field, Profile, as_references, strings_at, with_dead_fields
from vault_lint.profiles.projects import rules as project_rules
from vault_lint.profiles.projects.layout import by_id, is_entry, is_pending, is_proposal
from vault_lint.rules.rule import rules_in
from vault_lint.schema import bundled_schema
from vault_lint.vault.dialect import ReviewPolicy
from vault_lint.vault.names import names_of

_STALE_DAYS = 30


def _related(path: str, note: Note) -> list[Field]:
    fields = list(strings_at(note.properties, ("related",)))
    return fields if fields and (is_entry(path) or is_pending(path)) else []


def _is_related(link: Link) -> bool:
    """Whether the link is an item of `related`. Any other path in a note's properties is doubtful."""
    return link.form.place == "frontmatter" and link.form.role == "path" and not link.form.doubtful


class Projects(Profile):
    name = "projects"
    rules = rules_in(project_rules)
    has_report = True
    status_flags = ("--project",)
    has_unchecked_references = True

    def is_entry_point(self, path: str) -> bool:
        """The skills read system files and proposals by path."""
        return path.startswith(("_system/", "_proposals/")) or super().is_entry_point(path)

    def schema_name(self, path: str, note: Note) -> str | None:
        return "projects-entry" if is_entry(path) else "projects-proposal" if is_proposal(path) else None

    def schema_violations(self, path: str, note: Note) -> Iterable[Diagnostic]:
        name = self.schema_name(path, note)
        return bundled_schema(name).violations(path, note.properties or {}) if name else ()

    def references(self, path: str, note: Note) -> Sequence[Link]:
        return with_dead_fields(self.vault, path, note, _related(path, note))

    def unchecked_references(self, path: str, note: Note) -> Sequence[Link]:
        return as_references(self.vault, path, _related(path, note), doubtful=False)

    def path_bases(self, source: str, link: Link) -> Sequence[str]:
        """A bare name in `related` starts at the root, so that it stays bare when its entry moves."""
        return ("",) if _is_related(link) and "/" not in link.target else super().path_bases(source, link)

    def follow_path(self, source: str, link: Link) -> Outcome:
        """The skills leave the form of `related` open, so an id and a name count as well as a path."""
        if _is_related(link):
            if found := self.vault.lookup(by_id, link.target):
                return Outcome(found[0])
            is_name = "/" not in link.target
            if is_name and (match := names_of(self.vault).resolve(link.target, folder_of(source))):
                return Outcome(match.path)
        return super().follow_path(source, link)

    def index_differences(self, path: str) -> Iterable[tuple[Diagnostic, Fix | None]]:
        if not path.endswith("-index.md"):
            return ()
        from vault_lint.profiles.projects.index import differences

        return differences(self.vault, path)

    def review_policy(self) -> ReviewPolicy:
        return ReviewPolicy(
            clock=("last-validated", "created"),
            use_last_commit=False,
            default_days=_STALE_DAYS,
            covers=lambda path, note: is_entry(path) and note.get("status") not in ("archived", "superseded"),
            stamp_key="last-validated",
        )


PROFILE = Projects

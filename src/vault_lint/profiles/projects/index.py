"""Where the generated indexes disagree with the entries, and the edits that correct them."""

import re
from collections import Counter
from collections.abc import Iterator

from vault_lint.model.counting import grouped
from vault_lint.model.diagnostic import Diagnostic, Route
from vault_lint.model.errors import SpliceError
from vault_lint.model.note import Heading, Note
from vault_lint.model.paths import fold, folder_of, name_of, relative, without_md
from vault_lint.model.plan import Edit, Fix
from vault_lint.model.text import Span, counted, regex
from vault_lint.profiles.detection import MASTER_INDEX
from vault_lint.profiles.projects.layout import GLOBAL, TYPES, is_entry, project_of
from vault_lint.rules.index_lines import Difference, IndexNote, Item, merge_insertions
from vault_lint.rules.property_values import rewriting
from vault_lint.syntax.yaml.splice import set_value
from vault_lint.vault.names import names_of
from vault_lint.vault.recording import Part
from vault_lint.vault.vault import Vault

_TYPE_HEADING = regex(rf"({'|'.join(TYPES)})s?(?: *\(([0-9]{{1,9}})\))?", re.IGNORECASE)
_COUNT = regex(r"(?<![\w.,])([0-9]{1,9}) entr(?:y|ies)\b")
_GLOBAL_COUNT = regex(
    rf"(?im)^(?:#+ +Global[^\r\n]*+\s++[-*+] +|[-*+] +Global\b[^\r\n0-9]*+){_COUNT.pattern}"
)
_UNLINKABLE = regex(r"[\[\]|#^]")


@Part
def _entry_type(note: Note) -> str:
    """The entry's type; "" if the skills do not know it."""
    return str(note.get("type")) if note.get("type") in TYPES else ""


def differences(vault: Vault, path: str) -> Iterator[Difference]:
    if path == MASTER_INDEX:
        yield from _of_master(vault, IndexNote(vault, path))
    elif _is_project_index(path):
        yield from _of_project(vault, IndexNote(vault, path))


def _is_project_index(path: str) -> bool:
    return path.endswith("/_project-index.md") and folder_of(path) == f"projects/{project_of(path)}"


def _entries(vault: Vault, folder: str) -> list[str]:
    return [path for path in vault.paths_in(folder) if is_entry(path) and vault.is_checked_document(path)]


def _wrong_property(vault: Vault, index: IndexNote, key: str, count: int) -> Iterator[Difference]:
    written = index.note.get(key)
    if written is None or str(written) == str(count):
        return
    try:
        text = set_value(index.text, (key,), count)
        fix = rewriting(vault, f"set {key} to {count}", {index.path: text}, (key,))
    except SpliceError:
        fix = None
    yield Diagnostic(index.path, Route((key,)), f"{key} should be {count}", key), fix


def _wrong_number(index: IndexNote, span: Span, count: int, of: str) -> Iterator[Difference]:
    if (written := int(index.text[span.start : span.end])) != count:
        fix = Fix("", f"set the count for {of} to {count}", (Edit(index.path, *span, str(count)),))
        yield Diagnostic(index.path, span, f"the count for {of} is {written}, but should be {count}", of), fix


def _type_named(heading: Heading | None) -> str:
    found = _TYPE_HEADING.fullmatch(heading.text) if heading else None
    return found[1].lower() if found else ""


def _of_project(vault: Vault, index: IndexNote) -> Iterator[Difference]:
    folder = folder_of(index.path)
    types = {path: vault.part(_entry_type, path) for path in _entries(vault, folder)}
    counts = Counter(types.values())
    yield from _wrong_property(vault, index, "entry-count", len(types))
    for heading in index.headings:
        found = _TYPE_HEADING.fullmatch(index.text, heading.start, heading.end)
        if found and found[2]:
            yield from _wrong_number(index, Span(*found.span(2)), counts[found[1].lower()], found[1])
    yield from index.dead_items()

    listed = {outcome.path or outcome.meant for _, outcome in index.outcomes}
    lacking = [path for path in types if path not in listed]
    lines = [(types[path], _link_to(vault, path)) for path in lacking if not _UNLINKABLE.search(path)]
    misplaced = {}
    for item in index.items:
        path = item.outcome.path or ""
        if types.get(path) and _type_named(item.heading) not in ("", types[path]):
            misplaced[item] = path
            lines.append((types[path], index.text[item.start + len(item.bullet) : item.end]))
    staying = [item for item in index.items if item not in misplaced]
    edits = [*_insertions(index, staying, grouped(lines), counts), *map(index.without, misplaced)]
    retargets = tuple(link for item in misplaced for link in index.links_in(item.start, item.end))
    title = f"list {counted(len(lines), 'entry', 'entries')} by type"
    fix = Fix("", title, merge_insertions(edits), retargets=retargets, names=tuple(lacking))
    for path in lacking:
        diagnostic = Diagnostic(index.path, None, f"this index lacks {relative(path, folder)}", "lacks", path)
        yield diagnostic, None if _UNLINKABLE.search(path) else fix
    for item, path in misplaced.items():
        message = f"the type of {relative(path, folder)} is {types[path]}, so it belongs under that heading"
        yield Diagnostic(index.path, item.span, message, "type", path), fix


def _link_to(vault: Vault, path: str) -> str:
    name = without_md(name_of(path))
    is_unique = len(names_of(vault).candidates(name)) == 1
    return f"[[{name}]]" if is_unique else f"[[{without_md(path)}|{name}]]"


def _insertions(
    index: IndexNote, items: list[Item], by_type: dict[str, list[str]], counts: Counter[str]
) -> Iterator[Edit]:
    last = {_type_named(item.heading): item for item in items}
    headings = {_type_named(heading): heading for heading in index.headings}
    bullet, sections = index.items[-1].bullet if index.items else "- ", {}
    for kind, lines in by_type.items():
        if kind and kind in last:
            yield index.after_item(last[kind], lines)
        elif kind and kind in headings:
            yield index.under_heading(headings[kind], bullet, lines)
        else:
            sections[f"## {kind.title()} ({counts[kind]})" if kind else "## Other"] = lines
    if sections:
        yield index.new_sections(sections, bullet)


def _of_master(vault: Vault, index: IndexNote) -> Iterator[Difference]:
    counts = Counter(map(project_of, (*_entries(vault, "projects"), *_entries(vault, GLOBAL))))
    indexes = filter(vault.is_checked_document, filter(_is_project_index, vault.paths_in("projects")))
    indexed = {project_of(path): path for path in indexes if not project_of(path).startswith("_")}
    yield from _wrong_property(vault, index, "project-count", len({*counts, *indexed} - {GLOBAL}))
    yield from _wrong_property(vault, index, "total-entries", counts.total())
    items = {item: name for item in index.items if indexed.get(name := project_of(item.outcome.path or ""))}
    for item, name in items.items():
        if found := _COUNT.search(index.text, item.link.end, item.line_end):
            yield from _wrong_number(index, Span(*found.span(1)), counts[name], name)
    if found := _GLOBAL_COUNT.search(index.text, index.note.body_start):
        yield from _wrong_number(index, Span(*found.span(1)), counts[GLOBAL], GLOBAL)
    yield from index.dead_items()

    listed = {outcome.path for _, outcome in index.outcomes}
    lacking = {name: path for name, path in indexed.items() if path not in listed}
    lines = [f"[[{without_md(path)}|{name}]] — {counts[name]} entries" for name, path in lacking.items()]
    heading = next((heading for heading in index.headings if fold(heading.text) == "projects"), None)
    if items:
        edit = index.after_item([*items][-1], lines)
    elif heading:
        edit = index.under_heading(heading, "- ", lines)
    else:
        edit = index.new_sections({"## Projects": lines}, "- ")
    fix = Fix("", f"add {counted(len(lines), 'project')}", (edit,), names=tuple(lacking.values()))
    for name, path in lacking.items():
        yield Diagnostic(index.path, None, f"this index lacks the project {name}", "lacks", path), fix

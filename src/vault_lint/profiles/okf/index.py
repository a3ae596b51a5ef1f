"""Where a folder's `index.md` disagrees with its concepts, and the edits that correct it."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from vault_lint.model.counting import grouped
from vault_lint.model.diagnostic import Diagnostic
from vault_lint.model.note import Note, kind_of
from vault_lint.model.paths import fold, folder_of, folders_holding, join, name_of, nfc, relative, without_md
from vault_lint.model.plan import Edit, Fix
from vault_lint.model.text import Span, counted, regex
from vault_lint.profiles.detection import OKF_INDEX
from vault_lint.profiles.okf.layout import as_destination, is_reserved
from vault_lint.rules.index_lines import Difference, IndexNote, Item, as_text, merge_insertions
from vault_lint.vault.recording import Part
from vault_lint.vault.repository import split_url
from vault_lint.vault.vault import Vault

if TYPE_CHECKING:
    from vault_lint.profiles.okf import BundleProfile

_FOLDERS = "Subdirectories"  # the heading that OKF's own generator writes
_BEFORE_DESCRIPTION = regex(r"[*_]{0,2}(?P<dash>[ \t]*+[-–—:][ \t]++)?")


class Summary(NamedTuple):
    type: str
    title: str
    description: str


def _one_line(value: object) -> str:
    """A string or a number as one line of text; "" for anything else."""
    return " ".join(str(value).split()) if type(value) in (str, int, float) else ""


@Part
def _summary_of(note: Note) -> Summary:
    return Summary(*(_one_line(note.get(key)) for key in Summary._fields))


def _plain(text: str) -> str:
    return nfc(_one_line(re.sub(r"\\(?=[^\w\s]|_)", "", text)))


def differences(profile: "BundleProfile", path: str) -> Iterator[Difference]:
    index = IndexNote(profile.vault, path)
    yield from _lacking(profile, index)
    for item in index.items:
        target = item.outcome.path
        if target and kind_of(target) == "note" and not is_reserved(target) and not item.link.fragment:
            yield from _differing(index, item, target, profile.vault.part(_summary_of, target))
    yield from index.dead_items()


def _differing(index: IndexNote, item: Item, target: str, concept: Summary) -> Iterator[Difference]:
    text, link = index.text, item.link
    if link.form.style != "markdown":
        return
    label = Span(link.start + 1, text.rindex("](", link.start, link.target_start))
    before = _BEFORE_DESCRIPTION.match(text, link.end, item.line_end)
    assert before
    places = {"title": (label, "")}
    if before["dash"]:
        wrapped = text[before.end() : item.end]
        has_sublist = re.search(r"[\r\n]\s++(?:[-*+]|\d+[.)]) ", wrapped)
        places["description"] = Span(before.end(), item.line_end if has_sublist else item.end), ""
    elif not text[before.end() : item.line_end].strip():
        places["description"] = Span(before.end(), item.line_end), " - "
    for key, (span, separator) in places.items():
        wanted = getattr(concept, key)
        if wanted and _plain(wanted) != _plain(text[span.start : span.end]):
            name = relative(target, folder_of(index.path))
            edit = Edit(index.path, *span, separator + as_text(wanted, text[item.start : span.start]))
            fix = Fix("", f"copy the {key} from {name}", (edit,), retargets=index.links_in(*span))
            problem = "lacks it" if separator else "differs"
            message = f'the {key} of {name} is "{wanted}", but its entry {problem}'
            yield Diagnostic(index.path, item.span if separator else span, message, key, target), fix


def _members(vault: Vault, folder: str) -> tuple[list[str], list[str]]:
    """The concepts in a folder, and its subfolders that hold any."""
    notes, folders = [], {}
    for path in vault.paths_in(folder):
        name, is_deeper, _ = relative(path, folder).partition("/")
        if name in folders or kind_of(path) != "note" or is_reserved(path):
            continue
        if vault.is_checked_document(path):
            if is_deeper:
                folders[name] = join(folder, name)
            else:
                notes.append(path)
    return notes, list(folders.values())


def _lacking(profile: "BundleProfile", index: IndexNote) -> Iterator[Difference]:
    vault, folder = profile.vault, folder_of(index.path)
    places = (
        outcome.path or outcome.meant or (link.url and profile.locate(index.path, split_url(link.url)[0]))
        for link, outcome in index.outcomes
    )
    listed = {place for place in places if place}
    listed |= folders_holding(listed)
    notes, folders = ([path for path in found if path not in listed] for found in _members(vault, folder))
    if not notes and not folders:
        return
    model = next((item.link.url for item in index.items if item.link.url), "")
    slashed = any(item.link.url.endswith("/") for item in index.items)

    def entry(path: str, title: str, description: str = "", ending: str = "") -> str:
        url = as_destination(next(profile.paths_like(model, index.path, path))) + ending
        return f"[{as_text(title)}]({url})" + (f" - {as_text(description)}" if description else "")

    entries = []
    for path in notes:
        kind, title, description = vault.part(_summary_of, path)
        entries.append((kind or "Other", entry(path, title or without_md(name_of(path)), description)))
    for path in folders:
        has_index = not slashed and vault.exists(join(path, OKF_INDEX))
        entries.append((_FOLDERS, entry(path, name_of(path), ending=f"/{OKF_INDEX}" if has_index else "/")))
    title = f"add {counted(len(entries), 'entry', 'entries')}"
    edits = merge_insertions(_insertions(vault, index, grouped(entries)))
    fix = Fix("", title, edits, names=(*notes, *folders))
    for path in (*notes, *folders):
        name = relative(path, folder) + ("/" if path in folders else "")
        yield Diagnostic(index.path, None, f"this index lacks {name}", "lacks", path), fix


def _insertions(vault: Vault, index: IndexNote, by_type: dict[str, list[str]]) -> Iterator[Edit]:
    """Add each entry under its type's heading, else after the last of its type, else at the end."""

    def type_of(item: Item) -> str:
        path = item.outcome.path
        return _FOLDERS if not path or is_reserved(path) else vault.part(_summary_of, path).type

    live = [item for item in index.items if not item.outcome.is_dead]
    last_of_type = {type_of(item): item for item in live}
    last_under = {item.heading: item for item in index.items}
    named = {fold(heading.text): heading for heading in index.headings}
    is_by_type = not index.items or any(fold(kind) in named for kind in last_of_type)
    bullet = index.items[-1].bullet if index.items else "* "
    marks = "#" * (index.items[-1].heading.level if index.items and index.items[-1].heading else 1)
    sections = {}
    for kind, entries in by_type.items():
        heading = named.get(fold(kind))
        if item := (heading and last_under.get(heading)) or (not heading and last_of_type.get(kind)):
            yield index.after_item(item, entries)
        elif heading:
            yield index.under_heading(heading, bullet, entries)
        elif is_by_type:
            sections[f"{marks} {as_text(kind)}"] = entries
        else:
            yield index.after_item(index.items[-1], entries)
    if sections:
        yield index.new_sections(sections, bullet)

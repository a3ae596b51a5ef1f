"""Short summaries of a note, cached beside its facts, so the gate can search notes without loading them."""

from collections.abc import Callable
from typing import Literal
from urllib.parse import unquote

from vault_lint.model.note import Note
from vault_lint.model.paths import fold, name_of

Digest = Literal["stems", "names", "record_type"]
_NAME_MARKS = {"aliases": "a", "title": "t"}
ANY_STEM = "/"  # for a link, such as "../", that names no file


def stem(path: str) -> str:
    """What a file's name and every spelling of a link to it have in common."""
    return fold(name_of(path.rstrip("/"))).partition(".")[0].strip()


def _stems(note: Note) -> str:
    stems = set()
    for target in [link.target for link in note.links] + [near.target for near in note.near_links]:
        if path := target.partition("#")[0]:
            stems.add(stem(path) or ANY_STEM)
            if "%" in path or "?" in path or "\\" in path:
                stems.add(stem(unquote(path.partition("?")[0]).replace("\\", "/")) or ANY_STEM)
    return "\n".join(stems)


def other_names(note: Note) -> list[str]:
    """A note's aliases and titles, each marked by its first character: `a` or `t`."""
    names = []
    for key, value in (note.properties or {}).items():
        if value and (mark := _NAME_MARKS.get(key.lower())):
            for name in value if isinstance(value, list) else (value,):
                if isinstance(name, str) and "\n" not in name:
                    names.append(mark + name)
    if note.headings and note.headings[0].level == 1:
        names.append("t" + note.headings[0].text)
    return names


def _record_type(note: Note) -> str:
    """The `type` of a note that also has an `id`."""
    kind = note.get("type")
    return kind if isinstance(kind, str) and note.get("id") is not None else ""


DIGESTS: dict[Digest, Callable[[Note], str]] = {
    "stems": _stems,
    "names": lambda note: "\n".join(other_names(note)),
    "record_type": _record_type,
}

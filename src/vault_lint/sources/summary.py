"""A few lines about a note, cached beside its facts, so that most notes need never be loaded."""

from functools import lru_cache
from typing import Any, Literal, NamedTuple
from urllib.parse import unquote

from vault_lint.model.headings import heading_key
from vault_lint.model.note import Note
from vault_lint.model.paths import fold, name_of

Trait = Literal["problems", "callouts", "suppressions", "repeated-ids", "urls", "odd-links", "joined-tags"]
ANY_STEM = "/"  # for a link, such as "../", that names no file
_NAME_MARKS = {"aliases": "a", "title": "t"}
_new: Any = tuple.__new__


class Summary(NamedTuple):
    """Each field but the last is a list, with an item on each line."""

    traits: str
    targets: str  # of its links; of no use where it has "odd-links"
    stems: str  # of its links and near-links
    places: str  # where a link can lead: the key of a heading after a "#", or a block id after a "^"
    names: str  # its aliases and titles, each after an "a" or a "t"
    record_type: str  # the `type` of a note that also has an `id`


def stem(path: str) -> str:
    """What a file's name and every spelling of a link to it have in common."""
    return fold(name_of(path.rstrip("/"))).partition(".")[0].strip()


@lru_cache(maxsize=1 << 12)
def _stems(target: str) -> str:
    path = target.partition("#")[0]
    found = stem(path) or (path and ANY_STEM)
    if "%" in path or "?" in path or "\\" in path:
        found += "\n" + (stem(unquote(path.partition("?")[0]).replace("\\", "/")) or ANY_STEM)
    return found


def _names(note: Note) -> list[str]:
    names = []
    for key, value in (note.properties or {}).items():
        if value and (mark := _NAME_MARKS.get(key.lower())):
            for name in value if isinstance(value, list) else (value,):
                if isinstance(name, str) and "\n" not in name:
                    names.append(mark + name)
    if note.headings and note.headings[0].level == 1:
        names.append("t" + note.headings[0].text)
    return names


def summarize(note: Note) -> Summary:
    targets = [link.target for link in note.links]
    headings = ["#" + heading_key(heading.text) for heading in note.headings if heading.top_level]
    blocks = ["^" + block.name.lower() for block in note.blocks if not block.dead] if note.blocks else []
    spelt = "".join(targets)
    traits = (
        "problems\n" * bool(note.problems)
        + "callouts\n" * bool(note.callouts)
        + "suppressions\n" * bool(note.suppressions)
        + "repeated-ids\n" * (len(blocks) > len(set(blocks)))
        + "urls\n" * any([link.url for link in note.links])  # noqa: C419
        + "odd-links\n" * bool(note.near_links or "" in targets or "\n" in spelt or "\0" in spelt)
        + "joined-tags\n" * (note.joined_tags is not None)
    )
    kind = note.get("type")
    fields = (
        traits,
        "\n".join(targets),
        "\n".join(map(_stems, targets + [near.target for near in note.near_links])),
        "\n".join(headings + blocks),
        "\n".join(_names(note)),
        kind if isinstance(kind, str) and note.get("id") is not None else "",
    )
    summary: Summary = _new(Summary, [field.replace("\0", "\1") for field in fields])
    return summary


def dump_summary(summary: Summary) -> str:
    return "\0".join(summary)


def load_summary(dumped: str) -> Summary:
    summary: Summary = _new(Summary, dumped.split("\0"))
    return summary

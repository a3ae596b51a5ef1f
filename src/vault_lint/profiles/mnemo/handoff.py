"""Triage of a legacy handoff note: which of its dated blocks could be archived. Nothing is written."""

import datetime
import re
from typing import Any, NamedTuple

from vault_lint.model.counting import ratio
from vault_lint.model.dates import moment_or_none
from vault_lint.model.text import encode, regex, without_bom
from vault_lint.rules.index_lines import Fences, split_lines

CLASSES = ("fresh", "prose-pinned", "already-cold", "fully-resolvable", "partial", "no-anchor")
_BLOCK_START = regex(r"## ([0-9]{4}-[0-9]{2}-[0-9]{2})")
_BACKTICKS = regex(r"(`+)")
# Standards and algorithms look like issue keys.
_NOT_ISSUE_KEYS = (
    "UTF|UCS|SHA|MD|CRC|AES|RSA|DES|ISO|IEC|IEEE|RFC|PEP|CVE|CWE|ECMA|HTTP|TLS|SSL|GPL|BSD|GPT|UTC|GMT"
)
_ANCHORS = {
    "linear": regex(rf"\b(?!(?:{_NOT_ISSUE_KEYS})-)[A-Z]{{2,7}}-[0-9]{{1,5}}\b"),
    "pr": regex(r"(?:\b(?:PR|pull request) *+#? *+|\bpull/|(?<![\w/])#)[0-9]{1,6}\b", re.IGNORECASE),
}
_PATH_TOKEN = regex(r"[\w./-]+")
_PATH_ENDINGS = (".py", ".ts", ".tsx", ".js", ".md", ".json", ".yml", ".yaml", ".sh", ".sql", ".toml")
_NEEDS_PERSON = regex(
    r"\b(?:ask|email|спроси|уточни|написать|отправить|позвонить|договорить|обсудить|дождаться)", re.IGNORECASE
)
_PINNED = regex(
    r"\b(?:a?waiting|pending|in progress|todo|blocked|в процессе|не ?закры|жд[её]м|отложено)", re.IGNORECASE
)


class HandoffItem(NamedTuple):
    text: str
    block_date: str
    anchors: dict[str, list[str]]
    inherited: dict[str, list[str]]
    resolvable: bool
    needs_person: bool


class HandoffBlock(NamedTuple):
    date: str
    header: str
    bytes: int
    items: list[HandoffItem]
    prose_live: bool
    payoff: str  # one of CLASSES


def anchors_in(text: str) -> dict[str, list[str]]:
    """The issue keys, pull requests and paths in the text, by kind. Kinds without any are left out."""
    found = {kind: pattern.findall(text) for kind, pattern in _ANCHORS.items()}
    tokens = (token.rstrip(".") for token in _PATH_TOKEN.findall(text))
    found["path"] = [token for token in tokens if token[1:].endswith(_PATH_ENDINGS)]
    return {kind: list(dict.fromkeys(anchors)) for kind, anchors in found.items() if anchors}


def _outside_code_spans(line: str) -> str:
    parts = _BACKTICKS.split(line)
    last = {run: at for at, run in enumerate(parts) if at % 2}
    kept, closer = [], ""
    for at, part in enumerate(parts):
        if closer:
            closer = "" if part == closer else closer
        elif last.get(part, 0) > at:
            closer = part
        else:
            kept.append(part)
    return "`".join(kept)


def _block(lines: list[str], keep_from: int) -> HandoffBlock:
    header, fences = without_bom(lines[0]).strip(), Fences()
    date, inherited, items = header[3:13], anchors_in(header), []
    for line in lines:
        if not fences.holds(line.lstrip()) and "[ ]" in _outside_code_spans(line):
            text = line.split("- [ ]", 1)[-1].strip()
            own = anchors_in(text)
            is_resolvable = not own.keys().isdisjoint(_ANCHORS)
            items.append(
                HandoffItem(text, date, own, inherited, is_resolvable, bool(_NEEDS_PERSON.search(text)))
            )
    moment, is_pinned = moment_or_none(date), bool(_PINNED.search(header))
    resolvable = sum(item.resolvable for item in items)
    tests = (
        moment is None or moment.day.toordinal() >= keep_from,
        is_pinned,
        not items,
        resolvable == len(items),
        resolvable > 0,
        True,
    )
    return HandoffBlock(
        date, header, len(encode("".join(lines))), items, is_pinned, CLASSES[tests.index(True)]
    )


def _blocks_of(text: str, today: datetime.date, keep_days: int) -> list[HandoffBlock]:
    groups: list[list[str]] = []
    for line in split_lines(text):
        if _BLOCK_START.match(without_bom(line)):
            groups.append([])
        if groups:
            groups[-1].append(line)
    return [_block(lines, today.toordinal() - keep_days) for lines in groups]


def triage(text: str, today: datetime.date, keep_days: int) -> dict[str, Any]:
    """The triage result, in the shape of mnemo's own JSON."""
    blocks, total = _blocks_of(text, today, keep_days), len(encode(text))
    items = [item for block in blocks for item in block.items]
    classes = {name: {"blocks": 0, "bytes": 0, "open": 0} for name in CLASSES}
    for block in blocks:
        for key, amount in (("blocks", 1), ("bytes", block.bytes), ("open", len(block.items))):
            classes[block.payoff][key] += amount
    freed, resolvable = classes["fully-resolvable"]["bytes"], sum(item.resolvable for item in items)
    return {
        "bytes": total,
        "header_bytes": total - sum(block.bytes for block in blocks),
        "blocks_total": len(blocks),
        "open_total": len(items),
        "keep_days": keep_days,
        "anchors": {
            "resolvable": resolvable,
            "resolvable_share": ratio(resolvable, len(items), 4),
            "none": sum(not item.anchors for item in items),
            "needs_person": sum(item.needs_person for item in items),
        },
        "ceiling": {
            "current_bytes": total,
            "freed_bytes": freed,
            "freed_pct": ratio(100 * freed, total, 2),
            "floor_bytes": total - freed,
        },
        "classes": classes,
        "blocks": [
            {
                "date": date,
                "bytes": size,
                "open": len(held),
                "prose_live": live,
                "payoff": payoff,
                "header": header,
            }
            for date, header, size, held, live, payoff in blocks
        ],
        "items": [item._asdict() for item in items],
    }

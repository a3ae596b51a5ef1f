"""Triage of a legacy handoff note: which of its dated blocks could be archived. Nothing is written."""

import datetime
import re
from collections.abc import Iterator
from typing import Any

from vault_lint.model.counting import ratio
from vault_lint.model.dates import moment_or_none
from vault_lint.model.text import encode, regex, without_bom
from vault_lint.rules.index_lines import Fences, split_lines

_CLASSES = ("fresh", "prose-pinned", "already-cold", "fully-resolvable", "partial", "no-anchor")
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


def _open_items(lines: list[str], date: str, header: str) -> Iterator[dict[str, Any]]:
    fences, inherited = Fences(), anchors_in(header)
    for line in lines:
        if not fences.holds(line.lstrip()) and "[ ]" in _outside_code_spans(line):
            text = line.split("- [ ]", 1)[-1].strip()
            anchors = anchors_in(text)
            yield {
                "text": text,
                "block_date": date,
                "anchors": anchors,
                "inherited": inherited,
                "resolvable": not anchors.keys().isdisjoint(_ANCHORS),
                "needs_person": bool(_NEEDS_PERSON.search(text)),
            }


def _class_of(items: list[dict[str, Any]], *, is_fresh: bool, is_pinned: bool) -> str:
    if is_fresh or is_pinned:
        return "fresh" if is_fresh else "prose-pinned"
    if not items:
        return "already-cold"
    resolvable = sum(item["resolvable"] for item in items)
    return "fully-resolvable" if resolvable == len(items) else "partial" if resolvable else "no-anchor"


def _dated_blocks(text: str) -> list[list[str]]:
    """The lines of each block."""
    blocks: list[list[str]] = []
    for line in split_lines(text):
        if _BLOCK_START.match(without_bom(line)):
            blocks.append([])
        if blocks:
            blocks[-1].append(line)
    return blocks


def triage(text: str, today: datetime.date, keep_days: int) -> dict[str, Any]:
    """The triage result, in the shape of mnemo's own JSON."""
    blocks, items, total = [], [], len(encode(text))
    classes = {name: {"blocks": 0, "bytes": 0, "open": 0} for name in _CLASSES}
    for lines in _dated_blocks(text):
        header, size = without_bom(lines[0]).strip(), len(encode("".join(lines)))
        date, is_pinned = header[3:13], bool(_PINNED.search(header))
        moment, held = moment_or_none(date), list(_open_items(lines, date, header))
        is_fresh = moment is None or (today - moment.day).days <= keep_days
        payoff = _class_of(held, is_fresh=is_fresh, is_pinned=is_pinned)
        sums = {"bytes": size, "open": len(held)}
        blocks.append({"date": date, **sums, "prose_live": is_pinned, "payoff": payoff, "header": header})
        items += held
        for key, amount in {"blocks": 1, **sums}.items():
            classes[payoff][key] += amount
    freed, resolvable = classes["fully-resolvable"]["bytes"], sum(item["resolvable"] for item in items)
    return {
        "bytes": total,
        "header_bytes": total - sum(sums["bytes"] for sums in classes.values()),
        "blocks_total": len(blocks),
        "open_total": len(items),
        "keep_days": keep_days,
        "anchors": {
            "resolvable": resolvable,
            "resolvable_share": ratio(resolvable, len(items), 4),
            "none": sum(not item["anchors"] for item in items),
            "needs_person": sum(item["needs_person"] for item in items),
        },
        "ceiling": {
            "current_bytes": total,
            "freed_bytes": freed,
            "freed_pct": ratio(100 * freed, total, 2),
            "floor_bytes": total - freed,
        },
        "classes": classes,
        "blocks": blocks,
        "items": items,
    }

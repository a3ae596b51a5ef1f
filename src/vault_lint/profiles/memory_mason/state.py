"""`_meta/state.json` and `_meta/manifest.json`. An invalid value is reported, and treated as absent."""

import json
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any

from vault_lint.model.dates import moment_or_none
from vault_lint.model.note import Form, Link
from vault_lint.model.paths import nfc
from vault_lint.model.text import bom_as_space
from vault_lint.profiles.settings_files import BadValue, SettingsFile, must_be, settings_in
from vault_lint.profiles.values import dig, is_text_list, mapping, string, whole_number
from vault_lint.vault.recording import memoized
from vault_lint.vault.vault import Vault

_PAGE_LISTS = ("pages_created", "pages_updated")


def is_before(stamp: Any, other: Any) -> bool:
    """Whether both are times and the first is earlier. A date alone is compared by the day."""
    first, second = moment_or_none(stamp), moment_or_none(other)
    if first is None or second is None:
        return False
    return first.at < second.at if first.has_time else first.day < second.day


def _records(value: Any) -> dict[str, dict[str, Any]]:
    return {day: mapping(record) for day, record in mapping(value).items()}


def _newest(records: Iterable[dict[str, Any]]) -> str | None:
    """The latest `compiled_at`, compared as instants because the zones may differ."""
    stamps = (string(record.get("compiled_at")) for record in records)
    dated = [(moment.at, stamp) for stamp in stamps if (moment := moment_or_none(stamp))]
    return max(dated)[1] if dated else None


def unreadable_values(file: SettingsFile) -> Iterator[BadValue]:
    """The counters and times in either file that cannot be read."""
    keys: tuple[str, ...]
    for keys in (("capture_metrics",), ("capture_metrics", "last_capture")):
        for key, value in mapping(dig(file.values, *keys)).items():
            if key.endswith(("_count", "_tokens", "_percent")) and value and whole_number(value) is None:
                yield must_be((*keys, key), "a whole number, or it counts as 0")
    days = ((key, day) for key in ("ingested", "sources") for day in mapping(file.values.get(key)))
    for keys in (("last_compile",), *((*day, "compiled_at") for day in days)):
        if (stamp := string(dig(file.values, *keys))) and moment_or_none(stamp) is None:
            yield must_be(keys, "a time such as 2026-03-02T18:05:00Z, or it is ignored")


def manifest_references(text: str) -> list[Link]:
    """The paths of each source's folder, chunks and pages."""
    from vault_lint.syntax.canvas import string_spans

    text = bom_as_space(text)
    try:
        json.loads(text)
    except (ValueError, RecursionError):
        return []
    how = Form("text", "settings", quoting="json", doubtful=True, role="path")
    return [
        Link(nfc(path), start, end, start + 1, end - 1, how)
        for steps, (start, end) in string_spans(text, range(3, 5)).items()
        if steps[0] == "sources" and steps[2] in ("source_path", "chunks", *_PAGE_LISTS)
        if (path := json.loads(text[start:end])).strip("./ ")
    ]


class State:
    def __init__(self, vault: Vault, folder: str) -> None:
        self.file = settings_in(vault, f"{folder}/state.json")
        self.manifest = settings_in(vault, f"{folder}/manifest.json")
        self.ingested = _records(self.file.values.get("ingested"))
        self.sources = _records(self.manifest.values.get("sources"))

    @cached_property
    def last_compiled(self) -> str | None:
        return _newest(self.ingested.values()) or _newest(self.sources.values())

    def listed_pages(self, day: str) -> Iterator[tuple[str, str]]:
        """The key and path of each page that the manifest lists for a day."""
        for key in _PAGE_LISTS:
            pages = self.sources[day].get(key)
            if isinstance(pages, list):
                yield from ((key, page) for page in pages if isinstance(page, str))

    def state_problems(self) -> Iterator[BadValue]:
        """The values of the wrong type in `state.json`. Any key may be absent or null."""
        values = self.file.values
        for key in ("ingested", "capture_metrics"):
            if not isinstance(values.get(key), dict | None):
                yield must_be((key,), "an object")
        if not isinstance(values.get("last_compile"), str | None):
            yield must_be(("last_compile",), "a string")
        for day, record in mapping(values.get("ingested")).items():
            if not isinstance(record, dict):
                yield must_be(("ingested", day), "an object")
            for key in ("hash", "compiled_at"):
                if not isinstance(mapping(record).get(key), str | None):
                    yield must_be(("ingested", day, key), "a string")

    def manifest_problems(self) -> Iterator[BadValue]:
        sources = self.manifest.values.get("sources")
        if not isinstance(sources, dict):
            yield must_be(("sources",), "an object")
        for day, record in mapping(sources).items():
            if not isinstance(record, dict):
                yield must_be(("sources", day), "an object")
                continue
            for key in ("hash", "compiled_at"):
                if not isinstance(record.get(key), str):
                    yield must_be(("sources", day, key), "a string")
            for key in _PAGE_LISTS:
                if not is_text_list(record.get(key, [])):
                    yield must_be(("sources", day, key), "a list of strings")


@memoized
def state_in(vault: Vault, folder: str) -> State:
    return State(vault, folder)

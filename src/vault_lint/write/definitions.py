"""Keep `[[leek]]` paired with `[leek]: crops/leek.md`, which GitHub and Foam follow in its place."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from vault_lint.model.note import Link
from vault_lint.model.plan import Edit
from vault_lint.syntax.definitions import LABEL, label_key, label_of_wikilink
from vault_lint.vault.vault import Vault
from vault_lint.write.stage import by_path


def label_edits(vault: Vault, edits: Iterable[Edit]) -> Iterator[Edit]:
    """Yield an edit for each definition whose wikilinks these edits change."""
    for path, some in by_path(edits).items():
        links = vault.note(path).links
        if any(link.form.style == "reference" for link in links):
            yield from _relabelled(path, vault.text(path), links, sorted(some))


def _edited(text: str, start: int, end: int, edits: Sequence[Edit]) -> str:
    pieces: list[str] = []
    for place in range(bisect_left(edits, start, key=lambda edit: edit.start), len(edits)):
        if edits[place].end > end:
            break
        pieces += text[start : edits[place].start], edits[place].text
        start = edits[place].end
    return "".join(pieces) + text[start:end]


def _relabelled(path: str, text: str, links: Sequence[Link], edits: Sequence[Edit]) -> Iterator[Edit]:
    uses = Counter(label_key(label) for label in LABEL.findall(text))
    labels: dict[str, str] = {}
    for link in (link for link in links if link.form.style == "wiki" and not link.form.quoting):
        old = label_of_wikilink(text, link)
        new = _edited(text, link.start + link.form.embed + 2, link.end - 2, edits)
        if label_key(new) != old:
            labels.setdefault(old, new)
            uses[old] -= 1
    for link in (link for link in links if link.form.style == "reference"):
        label = LABEL.match(text, link.start)
        if label and (new := labels.pop(label_key(label[1]), "")):
            if uses[label_key(label[1])] == 1:
                yield Edit(path, *label.span(1), new)
            else:  # something else needs the old label, so the new one gets a definition of its own
                line_end = "\r\n" if "\r\n" in text else "\n"
                copy = f"[{new}]{_edited(text, label.end(), link.end, edits)}"
                yield Edit(path, link.start, link.start, copy + line_end)

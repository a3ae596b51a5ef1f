"""Follow a vault's files from one event to the next. As in the gate, contents and names identify a move."""

from collections.abc import Iterable, Mapping
from posixpath import splitext
from zlib import crc32

from vault_lint.agents.record import Record
from vault_lint.common.groups import grouped
from vault_lint.files.repo import EMPTY_BLOBS
from vault_lint.model.note import kind_of
from vault_lint.model.text import encode
from vault_lint.vault.vault import Vault

_ID_LENGTH = 8
_EMPTY = ("", "0", *(blob[:_ID_LENGTH] for blob in EMPTY_BLOBS))  # such ids tell nothing
_PIECE_BYTES = 64  # git compares files in such pieces
_SAMPLED_PIECES = 24


def file_ids(vault: Vault, known: Mapping[str, str] = {}) -> dict[str, str]:
    """Return a short id for each file: a document's blob id, or an attachment's size when first seen."""
    parsed = vault.parsed.content_ids()
    ids = {path: parsed.get(path, "")[:_ID_LENGTH] for path in vault.files}
    attachments = [path for path, found in ids.items() if not found and kind_of(path) is None]
    ids.update({path: known[path] for path in attachments if path in known})
    if unseen := [path for path in attachments if path not in known and not vault.target_only(path)]:
        ids.update({path: str(size) for path, size in vault.snapshot.sizes(unseen).items()})
    return ids


def _pieces(vault: Vault, path: str) -> dict[int, int]:
    """Return the length of each piece of its lines, by checksum. Link paths are left out."""
    from vault_lint.git.similarity import comparable_lines

    lines = comparable_lines(encode(vault.text(path)))
    pieces = (line[at : at + _PIECE_BYTES] for line in lines for at in range(0, len(line), _PIECE_BYTES))
    return {crc32(piece): len(piece) for piece in pieces}


def sample(vault: Vault, path: str) -> str:
    """Return a document's size and some checksums, which identify it after a move with edits."""
    pieces = _pieces(vault, path)
    chosen = sorted(pieces)[:_SAMPLED_PIECES]
    return f"{sum(pieces.values())} " + "".join(f"{one & 0xFFFF:04x}{pieces[one]:02x}" for one in chosen)


def _alike(samples: Mapping[str, str], added: Iterable[str], vault: Vault) -> dict[str, str]:
    """Return the pairs of documents that are at least half alike, the most similar first."""
    sizes, holders, shares = {}, [], {}
    for old, text in samples.items():
        size, _, listed = text.partition(" ")
        chosen = [divmod(int(listed[at : at + 6], 16), 0x100) for at in range(0, len(listed), 6)]
        sizes[old], shares[old] = int(size), int(size) / (sum(length for _, length in chosen) or 1)
        holders += [(piece, old) for piece in chosen]
    holders_of, scores = grouped(holders), []
    for new in filter(kind_of, added):
        pieces = _pieces(vault, new)
        own, short = sum(pieces.values()), {(one & 0xFFFF, length) for one, length in pieces.items()}
        shared = grouped((old, piece[1]) for piece in short for old in holders_of.get(piece, ()))
        scores += [(sum(some) * shares[old] / max(sizes[old], own), old, new) for old, some in shared.items()]
    pairs: dict[str, str] = {}
    taken = set()
    for score, old, new in sorted(scores, reverse=True):
        if score >= 0.5 and old not in pairs and new not in taken and kind_of(old) == kind_of(new):
            pairs[old] = new
            taken.add(new)
    return pairs


def _pair(record: Record, added: set[str], vault: Vault, given: Mapping[str, str]) -> dict[str, str]:
    from vault_lint.git.changes import paired_by_name

    pairs = {old: new for old, new in given.items() if old in record.gone and new in added}

    def unpaired() -> tuple[list[str], list[str]]:
        return sorted(record.gone.keys() - pairs.keys()), sorted(added.difference(pairs.values()))

    deleted, arrived = unpaired()
    copies = grouped(((record.files[path], splitext(path)[1]), path) for path in arrived)
    for key, old_paths in grouped(((record.gone[path], splitext(path)[1]), path) for path in deleted).items():
        if key[0] not in _EMPTY and (new_paths := copies.get(key)):
            named = paired_by_name(old_paths, new_paths)
            others = sorted(set(old_paths) - named.keys()), sorted(set(new_paths).difference(named.values()))
            pairs |= named | dict(zip(*others, strict=False))
    pairs |= paired_by_name(*unpaired())
    deleted, arrived = unpaired()
    if samples := {path: record.samples[path] for path in deleted if path in record.samples}:
        pairs |= _alike(samples, arrived, vault)
    return pairs


def follow_files(record: Record, vault: Vault, given: Mapping[str, str] = {}) -> set[str]:
    """Update the record's files, and return the changed paths. `given` has the moves that git knows."""
    before, now = record.files, file_ids(vault, record.files)
    if before == now:
        return set()
    record.files = now
    differing = [path for path, found in now.items() if before.get(path) != found]
    arrived = {path for path in differing if path not in before}
    deleted = before.keys() - now.keys() if len(before) + len(arrived) > len(now) else set()
    edited = {path for path in differing if now[path] and before.get(path)}
    returned = {path for path in arrived if record.gone.pop(path, None) is not None}
    record.gone |= {path: before[path] for path in deleted}
    # A move can take two steps, in either order, so all that the conversation has added are candidates.
    added = (arrived - returned).union(record.added) - deleted
    pairs = _pair(record, added, vault, given) if record.gone and added else {}
    moved = pairs | {old: pairs.get(new, new) for old, new in record.moved.items()}
    record.moved = {old: new for old, new in moved.items() if old != new and (new in now or old not in now)}
    record.added = sorted(added.difference(pairs.values()))
    record.edited = sorted({pairs.get(path, path) for path in record.edited} | edited | returned)
    for old, new in pairs.items():
        del record.gone[old]
        if old in record.samples:
            record.samples[new] = record.samples.pop(old)
    for path in record.samples.keys() & {*edited, *returned, *pairs.values()}:
        record.samples[path] = sample(vault, path)
    for tally in (record.told, record.waiting, record.held):
        renamed = [found.renamed(pairs) for found in tally.elements()]
        tally.clear()
        tally.update(renamed)
    return edited | deleted | arrived

"""Check a note against `[[conventions]]`. The rule is declared in upkeep.py, which every run loads."""

import json
import re
import unicodedata
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import accumulate, islice, product
from typing import Any

from vault_lint.config.patterns import PLACEHOLDER, Globs, GuardedRegex, one_glob
from vault_lint.config.settings import CONFIG_NAME, Bounds, Convention
from vault_lint.links.graph import linked_files, links_to
from vault_lint.links.properties import by_value, values_at
from vault_lint.model.diagnostic import STYLE, Diagnostic, Route
from vault_lint.model.hints import either
from vault_lint.model.note import Link, Note, kind_of
from vault_lint.model.paths import fold, folder_of, join, name_of, nfc, without_md
from vault_lint.model.text import Span, counted, encode, regex, text_start, with_lf, without_bom
from vault_lint.rules.rule import Context
from vault_lint.vault.recording import Part, compared
from vault_lint.vault.vault import Vault

UNLISTED = "unlisted"  # the kind of a note that its index lacks
STYLE_NAMES = {"wiki": "wikilink", "markdown": "Markdown link"}
_KANA_AND_HANGUL = "\u3040-\u30fa\u30fc-\u30ff\uff66-\uff9f\uac00-\ud7a3"
_CJK = _KANA_AND_HANGUL + "\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U000323af"
_CJK_PUNCTUATION = "\u3001-\u303f\u30fb\uff01-\uff0f\uff1a-\uff20\uff5b-\uff65"
_WORD = regex(f"[{_CJK}]|[^\\s{_CJK}{_CJK_PUNCTUATION}]++")
_CODE_SPAN = regex(r"(?s)\\.|(?<!`)(?P<ticks>`++).+?(?<!`)(?P=ticks)(?!`)")
_MAX_QUOTED = 60
_MAX_PATHS = 100  # that a `path` stands for, if its properties are lists
# A note has one finding for each entry with such a key, so a number tells those of several entries apart.
_WHOLE_NOTE_KEYS = ("words", "lines", "bytes", "links-out", "links-in", "path", "name")
_KEYS_WITHOUT_TEXT = ("listed-in", "links-in", "path", "name")


def _chooses(vault: Vault, entry: Convention, path: str) -> bool:
    selector = entry.selector
    properties = vault.note(path).properties if selector.where else None
    return entry.level != "off" and selector.chooses(vault.pattern_path(path), properties or {})


def _entries(vault: Vault) -> tuple[Convention, ...]:
    return (*vault.config.conventions, *vault.dialect.conventions())


def entries_for(vault: Vault, path: str) -> list[Convention]:
    return [entry for entry in _entries(vault) if _chooses(vault, entry, path)]


def violations(ctx: Context) -> Iterator[Diagnostic]:
    uses: Counter[str] = Counter()
    for entry in entries_for(ctx.vault, ctx.path):
        assert entry.level != "off"
        for key, value in entry.demands():
            if ctx.note.opaque and key not in _KEYS_WITHOUT_TEXT:
                continue
            uses[key] += 1
            number = str(uses[key]) if uses[key] > 1 and key in _WHOLE_NOTE_KEYS else ""
            for found in _unique(ctx, entry) if key == "unique" else _CHECKS[key](ctx, value):
                yield found._replace(
                    message=f"{found.message}. {entry.why}" if entry.why else found.message,
                    subject=" ".join(filter(None, (key, found.subject, number))),
                    severity=entry.level,
                )


def _quoted(text: str) -> str:
    text = " ".join(text.split()) or text
    return f'"{text[:_MAX_QUOTED]}…"' if len(text) > _MAX_QUOTED else f'"{text}"'


def _any_of(patterns: Iterable[str]) -> str:
    return either([f'"{pattern}"' for pattern in patterns])


# Sizes and counts


def _count_words(text: str) -> int:
    """What white space separates is a word, and so is each Chinese, Japanese or Korean character."""
    # The pattern is slow to compile, so it is not used for accents and emoji.
    signs = () if text.isascii() else set(text)
    has_cjk = any(
        "\u3001" <= sign < "\ufb00" or "\uff00" < sign < "\uffa0" or sign > "\U0001ffff" for sign in signs
    )
    return len(_WORD.findall(text) if has_cjk else text.split())


def _outside(ctx: Context, bounds: Bounds, count: int, found: str) -> Iterator[Diagnostic]:
    if count < bounds.least:
        yield Diagnostic(ctx.path, None, f"{found}; the minimum is {bounds.least:,}", "min")
    elif bounds.most is not None and count > bounds.most:
        yield Diagnostic(ctx.path, None, f"{found}; the maximum is {bounds.most:,}", "max")


def _words(ctx: Context, bounds: Bounds) -> Iterator[Diagnostic]:
    count = _count_words(ctx.text[ctx.note.body_start :])
    return _outside(ctx, bounds, count, f"this note has {counted(count, 'word')}")


def _lines(ctx: Context, bounds: Bounds) -> Iterator[Diagnostic]:
    text = with_lf(without_bom(ctx.text))
    count = text.count("\n") + (text[-1:] not in ("", "\n"))
    return _outside(ctx, bounds, count, f"this note has {counted(count, 'line')}")


def _bytes(ctx: Context, bounds: Bounds) -> Iterator[Diagnostic]:
    count = len(encode(ctx.text))
    return _outside(ctx, bounds, count, f"this note has {counted(count, 'byte')}")


def _counted_links(ctx: Context, bounds: Bounds, others: Iterable[str], verb: str) -> Iterator[Diagnostic]:
    vault, uncounted = ctx.vault, bounds.uncounted
    notes = (
        path
        for path in others
        # A clone lacks a git-ignored note, and must get the same count.
        if kind_of(path) == "note" and vault.target_only(path) != "ignored"
        if not uncounted.match(vault.pattern_path(path))
    )
    count = sum(1 for _ in islice(notes, bounds.least if bounds.most is None else None))
    besides = f", not counting {_any_of(uncounted.patterns)}" if uncounted else ""
    return _outside(ctx, bounds, count, f"this note {verb} {counted(count, 'other note')}{besides}")


def _links_out(ctx: Context, bounds: Bounds) -> Iterator[Diagnostic]:
    return _counted_links(ctx, bounds, linked_files(ctx.path, ctx.outcomes), "links to")


def _links_in(ctx: Context, bounds: Bounds) -> Iterator[Diagnostic]:
    vault, path = ctx.vault, ctx.path
    sources = (source for source in vault.backlinks(path) if links_to(vault, source, path))
    return _counted_links(ctx, bounds, sources, "is linked from")


# Where a note is, and what it is called


def _index_path(vault: Vault, written: str, folder: str) -> str:
    """The note that `listed-in` names, for the notes of a folder."""
    if written.startswith(("./", "../")):
        path = join(folder, written)
    else:
        path = join("", written.lstrip("/")).removeprefix(vault.config.pattern_prefix)
    if vault.exists(path):
        return path
    return next((other for other in vault.paths_like(path) if nfc(other) == nfc(path)), path)


@Part
def _is_opaque(note: Note) -> bool:
    return note.opaque


def _listed_in(ctx: Context, indexes: Sequence[str]) -> Iterator[Diagnostic]:
    vault, path, prefix = ctx.vault, ctx.path, ctx.vault.config.pattern_prefix
    for written in indexes:
        if prefix and not written.lstrip("/").startswith((prefix, "./")):
            continue  # the index is in the vault around this one, which has no backlinks here
        index = _index_path(vault, written, folder_of(path))
        if index == path or links_to(vault, index, path):
            continue
        if not vault.is_document(index):
            message = f"this note must be listed in {index}, and there is no such note"
        elif vault.part(_is_opaque, index):
            continue
        else:
            message = f"{index} does not list this note; add a link to it there"
        yield Diagnostic(path, None, message, about=index, kind=UNLISTED)


def _filled(glob: str, values: dict[str, list[str]]) -> Iterator[tuple[str, str]]:
    """The glob with each choice of values, as it is shown and as it is matched."""
    pieces = PLACEHOLDER.split(glob)
    keys = list(dict.fromkeys(pieces[1::2]))
    for choice in islice(product(*(values[key] for key in keys)), _MAX_PATHS):
        shown, matched = pieces.copy(), pieces.copy()
        shown[1::2] = [choice[keys.index(key)] for key in pieces[1::2]]
        matched[1::2] = [re.sub(r"[\\*?\[\]!#]", r"\\\g<0>", value) for value in shown[1::2]]
        yield "".join(shown), "".join(matched)


def _matches(pattern: str, path: str) -> bool:
    try:
        return one_glob(pattern, CONFIG_NAME).match(path)
    except ValueError:  # a value has made it invalid, so no path has that value
        return False


def _path(ctx: Context, globs: Sequence[str]) -> Iterator[Diagnostic]:
    keys = [key for glob in globs for key in PLACEHOLDER.findall(glob)]
    if keys and ctx.note.has_unknown_properties:
        return
    values = {key: [text for _, text in values_at(ctx.note.properties, key)] for key in keys}
    wanted = dict(pair for glob in globs for pair in _filled(glob, values))
    place = ctx.vault.pattern_path(ctx.path)
    if not wanted:
        key = next(key for key in keys if not values[key])
        yield Diagnostic(ctx.path, None, f'this note has no "{key}", which {_any_of(globs)} needs; add it')
    elif not any(_matches(pattern, place) for pattern in wanted.values()):
        advice = f'move it, or correct its "{keys[0]}"' if keys else "move it"
        yield Diagnostic(ctx.path, None, f"this note's path does not match {_any_of(wanted)}; {advice}")


def _name(ctx: Context, pattern: GuardedRegex) -> Iterator[Diagnostic]:
    name = nfc(without_md(name_of(ctx.path)))
    if not pattern.search(name):
        yield Diagnostic(
            ctx.path, None, f'the name "{name}" does not match "{pattern.source}"; rename the note'
        )


@compared  # or else each of them would depend on all the others
def _sharers(vault: Vault, question: str) -> list[str]:
    """The notes that an entry chooses and that have a value. `question` is JSON: number, key and value."""
    number, key, value = json.loads(question)
    entry = _entries(vault)[number]
    paths = (path for path, own in vault.lookup(by_value(key), fold(value)) if own == value)
    return [path for path in paths if vault.is_checked(path) and _chooses(vault, entry, path)]


def _unique(ctx: Context, entry: Convention) -> Iterator[Diagnostic]:
    vault, path = ctx.vault, ctx.path
    for key in entry.unique:
        places = {value: steps for steps, value in reversed(list(values_at(ctx.note.properties, key)))}
        for value, steps in places.items():
            if len(vault.lookup(by_value(key), fold(value))) < 2:
                continue
            number = _entries(vault).index(entry)
            if len(sharers := _sharers(vault, json.dumps([number, key, value]))) > 1:
                other = sharers[0] if sharers[0] != path else sharers[1]
                more = f" and {counted(len(sharers) - 2, 'other note')}" if len(sharers) > 2 else ""
                message = f'{_quoted(value)} is also the "{key}" of {other}{more}; each needs its own'
                yield Diagnostic(path, Route(steps), message, f"{key} {value}")


# Links


def _at_link(ctx: Context, link: Link, file: str, message: str, subject: str = "") -> Diagnostic:
    about = file if file != ctx.path else None
    return Diagnostic(ctx.path, Span(link.start, link.end), message, subject, about, link=link)


def _reaching(ctx: Context) -> Iterator[tuple[Link, str]]:
    """The links that reach a file. A dead one has a finding of its own."""
    for link, outcome in ctx.outcomes:
        if outcome.file and outcome.trouble != "missing" and not link.form.doubtful:
            yield link, outcome.file


def _link_style(ctx: Context, wanted: str) -> Iterator[Diagnostic]:
    wrong = ("markdown", "reference") if wanted == "wiki" else ("wiki",)
    for link, file in _reaching(ctx):
        if link.form.style not in wrong or link.form.place not in ("body", "admonition"):
            continue
        if not ctx.vault.is_file(file) or (link.form.style == "reference" and file in ctx.once(_wikilinked)):
            continue  # no wikilink leads out of the vault, and Foam writes a definition for each that it has
        message = f'"{link.target}" is a {STYLE_NAMES[wrong[0]]}; write it as a {STYLE_NAMES[wanted]}'
        yield _at_link(ctx, link, file, message, wanted)._replace(kind=STYLE)


def _wikilinked(ctx: Context) -> set[str]:
    return {file for link, file in _reaching(ctx) if link.form.style == "wiki"}


def _no_links_to(ctx: Context, globs: Globs) -> Iterator[Diagnostic]:
    for link, file in _reaching(ctx):
        if file != ctx.path and globs.match(place := ctx.vault.pattern_path(file)):
            message = f'"{link.path}" matches "{globs.pattern_for(place)}", to which this note may not link'
            yield _at_link(ctx, link, file, message)


def _targets(ctx: Context, targets: Mapping[str, Globs]) -> Iterator[Diagnostic]:
    vault = ctx.vault
    links = [(link, file) for link, file in _reaching(ctx) if link.form.place == "frontmatter"]
    for key, globs in targets.items():
        astray = [(link, file) for link, file in links if not globs.match(vault.pattern_path(file))]
        routes = [steps for steps, _ in values_at(ctx.note.properties, key)] if astray else []
        root = vault.frontmatter(ctx.path) if routes else None
        starts = [link.start for link, _ in astray]
        for node in filter(None, map(root.find, routes)) if root else ():
            for link, file in astray[bisect_left(starts, node.start) : bisect_left(starts, node.end)]:
                message = f'"{key}" links to "{link.target}"; it must lead to {_any_of(globs.patterns)}'
                yield _at_link(ctx, link, file, message, key)


# Text


def _as_searched(text: str) -> str:
    """The text with LF line ends and composed accents, so that a pattern need not know how it was saved."""
    return nfc(with_lf(without_bom(text)))


def _code_in(ctx: Context) -> list[Span]:
    """The blocks and spans of code, in the text as it is searched."""
    from vault_lint.syntax.markdown.regions import find_leaves

    text, spans = _as_searched(ctx.text), []
    for leaf in find_leaves(text, len(_as_searched(ctx.text[: ctx.note.body_start]))):
        if leaf.kind in ("code", "indented"):
            spans.append(Span(leaf.start, leaf.end))
        else:
            found = _CODE_SPAN.finditer(text, leaf.start, leaf.end)
            spans += [Span(*code.span()) for code in found if code["ticks"]]
    return sorted(spans)


def _decomposed_offsets(text: str) -> list[int]:
    """For each offset, the length of the text before it in NFD. The CR of a CRLF does not count."""
    lengths = [len(unicodedata.normalize("NFD", sign)) for sign in text]
    for crlf in re.finditer("\r\n", text):
        lengths[crlf.start()] = 0
    return [0, *accumulate(lengths)]


def _saved_offset(ctx: Context) -> Callable[[int], int]:
    """Turns an offset in the searched text into one in the file. Decomposed, the two are equally long."""
    bom, saved, searched = text_start(ctx.text), without_bom(ctx.text), _as_searched(ctx.text)
    if saved == searched:
        return lambda offset: bom + offset
    in_saved, in_searched = _decomposed_offsets(saved), _decomposed_offsets(searched)
    return lambda offset: bom + bisect_left(in_saved, in_searched[offset])


def _forbid(ctx: Context, patterns: Sequence[GuardedRegex]) -> Iterator[Diagnostic]:
    text = _as_searched(ctx.text)
    for pattern in patterns:
        for start, end in pattern.spans(text):
            code = ctx.once(_code_in)
            following = bisect_left(code, (start + 1,))
            if following and start < code[following - 1].end:
                continue
            shown, in_file = _quoted(text[start:end]), ctx.once(_saved_offset)
            message = f'{shown} matches the forbidden pattern "{pattern.source}"; remove or reword it'
            yield Diagnostic(ctx.path, Span(in_file(start), in_file(end)), message, shown[1:-1])


# Each takes the value of its key. `unique` is not here, since it needs its whole entry.
_CHECKS: dict[str, Callable[[Context, Any], Iterable[Diagnostic]]] = {
    "listed-in": _listed_in,
    "words": _words,
    "lines": _lines,
    "bytes": _bytes,
    "links-out": _links_out,
    "links-in": _links_in,
    "path": _path,
    "name": _name,
    "link-style": _link_style,
    "no-links-to": _no_links_to,
    "targets": _targets,
    "forbid": _forbid,
}

"""What to tell the author of a link that has a trouble."""

from functools import partial

from vault_lint.model.finding import Fault
from vault_lint.model.headings import heading_key
from vault_lint.model.hints import either
from vault_lint.model.note import Link, NearLink
from vault_lint.model.paths import fold, name_of, without_md
from vault_lint.model.text import Span
from vault_lint.rules.fragment_advice import advise_on_block, advise_on_heading
from vault_lint.vault.dialect import Outcome
from vault_lint.vault.vault import Vault

ATTACHMENT_EXTENSIONS = frozenset(
    """avif bmp gif heic ico jpeg jpg png svg tif tiff webp 3gp aac flac m4a mp3 oga ogg opus wav
    avi mkv mov mp4 ogv webm pdf csv doc docx epub odp ods odt ppt pptx xls xlsx zip""".split()  # noqa: SIM905
)
_COMMENTED = "in a comment, "
_UNPORTABLE = {
    "citation": 'Obsidian reads this as a wikilink to "{path}"; escape the inner brackets: [\\[{path}\\]](…)',
    "slug": '"#{fragment}" is an anchor on GitHub alone; Obsidian needs the text of a heading',
    "folder": '"{path}" is a folder, which GitHub opens and Obsidian does not; link to a note in it',
    "outside": '"{path}" is outside the vault, so only GitHub opens it; use its full URL',
    "no-extension": '"{path}" has no extension, so only GitHub opens it; use its full URL',
    "no-scheme": '"{path}" is a note name to Obsidian; start it with https:',
    "query": 'Obsidian takes the "?" in "{path}" for part of the name; remove the query',
    "escape": 'Obsidian does not decode the escape in "{path}"; write the character itself',
    "other-path": '"{path}" reaches {meant} on GitHub alone; write the plain relative path',
    "route": '"{path}" works only as a site\'s route; link to the file {meant}',
    "inexact-path": '"{path}" works only in Obsidian; GitHub needs the exact relative path to {meant}',
    "no-slug": '"#{fragment}" works only in Obsidian; GitHub needs the slug of a heading',
}
_MALFORMED = {
    "address": '"{target}" is taken for a file in the vault; start it with https://',
    "email": '"{target}" is taken for a file in the vault; start it with mailto:',
    "unclosed": 'this "[[" is not closed on its line; end the link with "]]"',
    "table-pipe": 'in a table, a bare "|" ends the cell and breaks the link; write "\\|"',
    "space": 'the space in "{target}" makes this plain text; write %20, or put the destination in <>',
    "percent": 'a "%" in "{target}" starts no valid escape, so Obsidian drops the link; write %25',
    "unquoted": 'without quotes this is a nested list to YAML; write "[[{target}]]"',
}
_LEADS = {
    "spacing": "; remove the space at the end of the name",
    "folder": "; a file of that name is at {paths}",
    "alias": "; that is an alias of {names}, and an alias is no target",
    "title": "; that is the title of {names}",
    "hidden": "; it is in {hidden}, outside the vault",
}


def is_attachment(link_path: str) -> bool:
    _, dot, extension = link_path.rpartition(".")
    return bool(dot) and extension.lower() in ATTACHMENT_EXTENSIONS


def link_fault(vault: Vault, source: str, link: Link, outcome: Outcome) -> Fault:
    """The fault of a link whose outcome has a trouble."""
    path, _, fragment = link.target.partition("#")
    reached = outcome.path or outcome.meant
    kind, advice = outcome.detail, None
    if outcome.trouble == "missing":
        noun = "file" if is_attachment(path) else "note"
        message = f'no {noun} is {"at" if "/" in path else "named"} "{path}"'
        advice = partial(advise_on_name, vault, path)
        if noun == "note" and link.form.style == "wiki" and not link.form.embed:
            kind = "unwritten"
    elif outcome.trouble in ("heading", "block"):
        assert reached
        message = f'{"this note" if reached == source else reached} has no {outcome.trouble} "{fragment}"'
        advice = partial(
            advise_on_heading if outcome.trouble == "heading" else advise_on_block, vault, reached, fragment
        )
    elif outcome.trouble == "unportable":
        message = _UNPORTABLE[kind].format(path=path, fragment=fragment, meant=outcome.meant)
    elif outcome.trouble == "malformed":
        message = _MALFORMED[kind].format(target=link.target)
    elif outcome.trouble == "untracked":
        message = f"git ignores {reached}, so this link works here and breaks in a clone"
    else:
        message = f'"{path}" reaches {reached} but could mean {outcome.meant}; add the folder'
    if link.form.place == "comment":
        message = _COMMENTED + message
    subject = "#" + heading_key(fragment) if reached else fold(without_md(path))
    return Fault(source, Span(link.start, link.end), message, subject, reached, kind, link, advice)


def near_link_fault(source: str, near: NearLink) -> Fault:
    message = _COMMENTED * near.commented + _MALFORMED[near.flaw].format(target=near.target)
    subject = near.flaw if near.flaw == "unclosed" else f"{near.flaw} {fold(near.target)}"
    return Fault(source, Span(near.start, near.end), message, subject, kind=near.flaw)


def advise_on_name(vault: Vault, link_path: str) -> str:
    lead = vault.leads.find(link_path)
    if lead is None:
        name, caret, block = link_path.partition("^")
        return f'; a block is linked as "{name}#^{block}"' if caret and vault.names.candidates(name) else ""
    names = [
        f'"{name}"' for name in lead.names or dict.fromkeys(without_md(name_of(path)) for path in lead.paths)
    ]
    template = _LEADS.get(lead.kind, "; did you mean {names}?")
    hidden = next((part for part in lead.paths[0].split("/") if part.startswith(".")), "")
    hidden = lead.paths[0] if hidden == ".." else hidden
    return template.format(names=either(names), paths=either(list(lead.paths)), hidden=hidden)

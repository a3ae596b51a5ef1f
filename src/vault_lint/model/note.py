"""What one file says. It depends on the file's bytes, kind and syntax alone, so it can be cached by content.

Every `start` and `end` is a code-point offset into the file as saved.
"""

from typing import Any, Literal, NamedTuple

from vault_lint.model.paths import nfc

Kind = Literal["note", "canvas", "base", "settings"]
Style = Literal[
    "wiki",
    "markdown",
    "reference",
    "html",
    "card",
    "relationship",
    "text",
    "tag",
    "mention",
    "block",
    "path",
    "include",
]
Place = Literal["body", "comment", "frontmatter", "canvas", "query", "base", "admonition", "settings"]
# How a reference is looked up: as a link; from the vault's root as a folder, a file or either ("source");
# as a plain path from the note; or exactly, from the folder of a reader's config ("project").
# An ordinary link has no role.
Role = Literal["", "link", "folder", "file", "source", "path", "project"]
# The string syntax around a link, whose escapes a rewrite must respect.
Quoting = Literal["", "plain", "single", "double", "block", "json"]

Syntax = tuple[str, ...]  # what a reader adds to Markdown: modules of syntax/extensions/
SHARED = "shared"  # in a syntax: several readers show the file, and each gets its own links

_ATTACHMENT_EXTENSIONS = frozenset(
    """avif bmp gif heic ico jpeg jpg png svg tif tiff webp 3gp aac flac m4a mp3 oga ogg opus wav
    avi mkv mov mp4 ogv webm pdf csv doc docx epub odp ods odt ppt pptx xls xlsx zip""".split()  # noqa: SIM905
)
_KINDS: dict[str, Kind] = {"md": "note", "canvas": "canvas", "base": "base"}
# The files in Obsidian's settings folder that hold paths, tags or the names of properties.
SETTINGS_FILES = (
    "app.json",
    "bookmarks.json",
    "canvas.json",
    "daily-notes.json",
    "graph.json",
    "note-composer.json",
    "plugins/calendar/data.json",
    "plugins/obsidian-book-search-plugin/data.json",
    "plugins/obsidian-kanban/data.json",
    "plugins/obsidian-media-db-plugin/data.json",
    "plugins/obsidian-zotero-desktop-connector/data.json",
    "plugins/periodic-notes/data.json",
    "plugins/quickadd/data.json",
    "plugins/templater-obsidian/data.json",
    "templates.json",
    "types.json",
    "zk-prefixer.json",
)


def kind_of(path: str) -> Kind | None:
    """How a file is parsed; None for an attachment."""
    if path[-3:] == ".md":
        return "note"
    if path.endswith(SETTINGS_FILES):
        name = next(name for name in SETTINGS_FILES if path.endswith(name))
        *_, folder, rest = ("/" + path.removesuffix(name)).split("/")
        return "settings" if folder.startswith(".") and folder.strip(".") and not rest else None
    _, dot, extension = path.rpartition(".")
    return _KINDS.get(extension.lower()) if dot else None


def is_text(path: str) -> bool:
    """Whether it is a document, or a page that only a site's generator reads."""
    return kind_of(path) is not None or path.endswith((".mdx", ".markdown"))


def is_attachment(link_path: str) -> bool:
    _, dot, extension = link_path.rpartition(".")
    return bool(dot) and extension.lower() in _ATTACHMENT_EXTENSIONS


def rest_of_key(key: str, name: str) -> str | None:
    """What follows a property's name in a key such as `author.name`; None if the key starts with another."""
    key, name = nfc(key), nfc(name)
    return key[len(name) + 1 :] if (key.lower() + ".").startswith(name.lower() + ".") else None


class Form(NamedTuple):
    """How and where a link is written."""

    style: Style
    place: Place = "body"
    embed: bool = False
    in_table: bool = False
    quoting: Quoting = ""
    # Followed by "(url)", as in [[1]](https://…): a wikilink to Obsidian, a citation to others.
    cited: bool = False
    # Nobody has verified that Obsidian sees a link here, so it is followed but never reported.
    doubtful: bool = False
    role: Role = ""
    quote: str = ""  # the mark that opens the query's string in which it stands
    # Where readers parse the text differently: "+logseq" if only Logseq sees it so, or "-logseq".
    parser: str = ""
    # The template tag that holds it: "ref" or "ref:LANGUAGE", "figure", "link", "post_url", or "base" for
    # one that adds the site's base. A fragment may follow the tag, and then the target's span covers both.
    # It is "host" for what follows the site's own host and base in a full address.
    tag: str = ""

    @property
    def is_followed(self) -> bool:
        """Whether it is a link that a reader surely follows. Anything else is a reference."""
        return not (self.role or self.doubtful)

    @property
    def is_path(self) -> bool:
        """Whether it is a path rather than a link. A "#" is then part of its path."""
        return self.role not in ("", "link")

    @property
    def follows_base(self) -> bool:
        """Whether its address starts after the site's base."""
        return self.tag in ("base", "host")

    @property
    def is_for_generator(self) -> bool:
        """Whether only a generator follows it: a bare path, as in `nav`, or a file that is included."""
        return self.style in ("path", "include")


class Link(NamedTuple):
    target: str  # decoded as Obsidian does, with its #fragment and without its label
    start: int
    end: int
    target_start: int  # the target as written; for a canvas card, the file without its subpath
    target_end: int
    form: Form
    url: str = ""  # a Markdown or HTML destination before percent-decoding, as GitHub reads it

    @property
    def path(self) -> str:
        """The target without its fragment; "" for a link within a note."""
        return self.target.partition("#")[0]

    @property
    def fragment(self) -> str:
        return self.target.partition("#")[2]


Trouble = Literal["", "missing", "heading", "block", "unportable", "malformed", "untracked", "ambiguous"]
DEAD: tuple[Trouble, ...] = ("missing", "heading", "block")


class Outcome(NamedTuple):
    """Where a link leads. A link has at most one problem, its `trouble`."""

    path: str | None  # the file reached, whatever the fragment
    trouble: Trouble = ""
    detail: str = ""  # the subtype of the trouble
    meant: str | None = None  # what another reader reaches, or the other file that an ambiguous link fits
    reason: str = ""  # the reader's explanation of the trouble

    @property
    def file(self) -> str | None:
        """The file or folder that the link depends on, even if it fails in some reader."""
        return self.path or self.meant

    @property
    def works(self) -> bool:
        """Whether the link opens its target, even if only by luck or only on this computer."""
        return self.trouble in ("", "ambiguous", "untracked")

    @property
    def is_dead(self) -> bool:
        """Whether the file, the heading or the block is not there."""
        return self.trouble in DEAD


# The subtype of a missing target that something we cannot see may provide: a warning, with no safe fix.
UNSURE = "unsure"
CONDITIONAL = "conditional"  # the subtype of a working link that needs a recent version, a hook or its host
MISSING = Outcome(None, "missing")
UNKNOWN = Outcome(None)  # it reaches no file that we know, and may still work
SERVED = Outcome(None, detail="served")  # it needs no file: a redirect or a generated page is at its address


class NearLink(NamedTuple):
    """Text that looks like an attempt at a link, but does not parse as one."""

    mistake: Literal["unclosed", "table-pipe", "space", "percent", "unquoted"]
    target: str
    start: int
    end: int
    commented: bool = False


class Heading(NamedTuple):
    text: str  # raw source, markup included
    level: int
    start: int  # of the text, without the # marks
    end: int
    top_level: bool  # Obsidian indexes no heading inside a list or a quote


class BlockId(NamedTuple):
    name: str
    start: int
    end: int
    dead: Literal["", "trailing-space", "overridden"] = ""


class Tag(NamedTuple):
    name: str  # without the #
    start: int
    end: int


# "text" stands alone, "variable" is a base's `price`, "member" its `note.price`, and "field" Dataview's
# `price`. The other two are the marks around a query's string.
SymbolSyntax = Literal["text", "variable", "member", "field", '"', "'"]


class Symbol(NamedTuple):
    """A name that is not a file's: a tag or property in a query, a base's view, or a footnote mark."""

    kind: Literal["tag", "property", "view", "footnote"]
    name: str
    start: int  # of the name alone
    end: int
    syntax: SymbolSyntax = "text"
    quoting: Quoting = ""


class Callout(NamedTuple):
    type: str
    start: int  # of the marker, fold sign included
    end: int
    mistake: Literal["", "no-space", "swapped", "unclosed", "escaped"] = ""


class Suppression(NamedTuple):
    rules: str  # comma-separated
    start: int
    end: int
    covers_start: int
    covers_end: int
    whole_file: bool


ProblemKind = Literal[
    "unreadable",  # nothing is known about the contents
    "sealed",  # the contents are elsewhere (LFS) or encrypted (git-crypt)
    "partly-read",
    "deep-fence",
    "frontmatter",
    "templated-frontmatter",
    "misplaced-frontmatter",
    "commented-tags",
    "truncated-value",
    "canvas",
    "loose-edge",
    "base",
    "conflict",
]


class Problem(NamedTuple):
    kind: ProblemKind
    message: str
    start: int = 0
    end: int = 0


ANY_ANCHOR = "\0"  # among a note's anchors, if what builds its page may add any


class Note(NamedTuple):
    links: tuple[Link, ...] = ()
    headings: tuple[Heading, ...] = ()
    blocks: tuple[BlockId, ...] = ()
    tags: tuple[Tag, ...] = ()
    callouts: tuple[Callout, ...] = ()
    near_links: tuple[NearLink, ...] = ()
    suppressions: tuple[Suppression, ...] = ()
    problems: tuple[Problem, ...] = ()
    footnotes: tuple[str, ...] = ()
    anchors: tuple[str, ...] = ()  # HTML id and name attributes
    page_names: tuple[str, ...] = ()  # in Logseq, `title::` or "", then each `alias::`
    properties: dict[str, Any] | None = None  # None without valid frontmatter
    body_start: int = 0
    blank: bool = False  # nothing but white space after the frontmatter
    html_headings: tuple[tuple[int, str], ...] = ()  # each after so many of `headings`, with its HTML
    references: tuple[Link, ...] = ()  # what names a file or folder, but Obsidian does not index
    symbols: tuple[Symbol, ...] = ()

    @property
    def opaque(self) -> bool:
        """Whether the contents are unknown, so nothing can be reported about them."""
        return bool(self.problems) and self.problems[0].kind in ("unreadable", "sealed")

    @property
    def has_broken_frontmatter(self) -> bool:
        return any(problem.kind in ("frontmatter", "templated-frontmatter") for problem in self.problems)

    @property
    def has_unknown_properties(self) -> bool:
        """Whether it may have properties that could not be read, so none can be reported as missing."""
        return bool(self.problems) and (self.opaque or self.has_broken_frontmatter)

    @property
    def joined_tags(self) -> str | None:
        """The key of a `tags` property that is one string of several tags, as in `tags: a, b`."""
        for key, value in (self.properties or {}).items():
            if type(value) is str and key.lower() == "tags" and ("," in value or len(value.split()) > 1):
                return key
        return None

    @property
    def spaced_tags(self) -> list[str]:
        """The values of `tags` that hold a space, which Obsidian drops."""
        return [tag for tag in self.names("tags") if len(tag.split()) > 1]

    def get(self, key: str) -> Any:
        """A top-level property, or None."""
        return self.properties.get(key) if self.properties else None

    def flag(self, key: str) -> bool | None:
        """A property that says true or false, in quotes too; None if it says neither."""
        return {"true": True, "false": False}.get(str(self.get(key)).lower())

    def names(self, key: str) -> list[str]:
        """A list property such as `aliases`, which Obsidian finds in any case and takes as one string too."""
        for name, value in (self.properties or {}).items():
            if name.lower() == key:
                items = value if isinstance(value, list) else [value]
                return [item for item in items if isinstance(item, str)]
        return []

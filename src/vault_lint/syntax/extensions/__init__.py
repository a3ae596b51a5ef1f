"""What other readers add to Obsidian's Markdown.

A `Syntax` lists extensions here as "module.NAME", as "module" for its `EXTENSION`, or as "module:text" for
what its `extension_for` makes of the text.
"""

from functools import cache
from importlib import import_module

from vault_lint.model.note import SHARED, Syntax
from vault_lint.syntax.facts import Facts
from vault_lint.syntax.markdown.leaves import Leaf


class Extension:
    """Steps that run before and after a note is parsed. Each may add facts, and `finish` may change them.

    The text has LF line ends.
    """

    reader = ""  # its name, if `finish` replaces the lists of links and blocks with that reader's own
    is_markdown = True  # if not, the file is given to `prepare` alone
    is_yaml_strict = True  # whether frontmatter must be laid out as Obsidian's parser requires

    def prepare_frontmatter(self, text: str) -> str:
        """Like `prepare`, but before the properties are read. The text may have CRLF line ends."""
        return text

    def prepare(self, text: str, body_start: int, facts: Facts) -> str:
        """Returns the text to parse instead. Offsets must not change, so overwrite and never insert."""
        return text

    def finish(self, text: str, leaves: list[Leaf], facts: Facts) -> None:
        """Runs after the body is parsed. Only `prepare_frontmatter` has changed `text`."""


@cache
def extensions_of(syntax: Syntax) -> list[Extension]:
    return [_extension(name) for name in syntax if name != SHARED]


def _extension(entry: str) -> Extension:
    place, _, text = entry.partition(":")
    module_name, _, name = place.partition(".")
    module = import_module(f"{__name__}.{module_name}")
    extension: Extension = module.extension_for(text) if text else getattr(module, name or "EXTENSION")
    return extension


def with_frontmatter_prepared(text: str, syntax: Syntax) -> tuple[str, bool]:
    """The text to read the frontmatter from, and whether its YAML is parsed strictly."""
    extensions = extensions_of(syntax)
    for extension in extensions:
        text = extension.prepare_frontmatter(text)
    return text, all(extension.is_yaml_strict for extension in extensions)

"""Parse YAML into a tree with spans. ruamel.yaml is slow to import, so it is loaded on first use."""

from vault_lint.model.errors import MAX_YAML_CHARACTERS
from vault_lint.model.text import regex, text_start, without_bom
from vault_lint.syntax.yaml.tree import TOO_LONG, Node, Repeat, YamlError

# Obsidian's parser takes these as text; ours would reject them or see YAML 1.1 line breaks.
_ODD_CHARACTER = regex("[\0-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufeff\ufffe\uffff]")


def parse_yaml(
    text: str,
    offset: int = 0,
    *,
    strict: bool = False,
    repeats: list[Repeat] | None = None,
    use_c: bool = True,
) -> Node | None:
    """The document in `text`, or None if it is empty. Spans are shifted by `offset`.

    `strict` is for what Obsidian reads: most other programs are lax about indentation and comments.
    With `repeats`, a repeated key is added to that list instead of raising an error.
    """
    if len(text) > MAX_YAML_CHARACTERS:
        raise YamlError(TOO_LONG, offset)
    from vault_lint.syntax.yaml.events import compose

    return compose(_ODD_CHARACTER.sub("\ufffd", text), offset, use_c, strict, repeats)


def parse_yaml_file(text: str, *, strict: bool = False) -> Node | None:
    """The document in a file's whole text, as it is saved."""
    return parse_yaml(without_bom(text), text_start(text), strict=strict)

"""The files that `mkdocs.yml` names: pages in `nav`, the targets of redirects, styles, scripts and logos."""

from collections.abc import Iterator

from vault_lint.model.note import Link
from vault_lint.syntax.extensions import Extension
from vault_lint.syntax.facts import Facts, form
from vault_lint.syntax.quoted import offsets_in_source
from vault_lint.syntax.yaml_tree import Node, YamlError, parse_yaml

_ASSETS = (("extra_css",), ("extra_javascript",), ("theme", "logo"), ("theme", "favicon"))


def _links(holder: Node | None, text: str, *, doubtful: bool) -> Iterator[Link]:
    for node in holder.walk() if holder else ():
        value, style = node.value, node.style
        if not isinstance(value, str) or style in ("alias", "flow") or text.startswith("!", node.start):
            continue
        # Skip web addresses, and the patterns and includes that plugins allow.
        if value and value[0] not in "/!#" and not any(sign in value for sign in (":", "*", "...", "\n")):
            offset = offsets_in_source(value, text, node.start, node.end, style)
            span = offset(0), offset(len(value))
            yield Link(value, *span, *span, form("path", "body", quoting=style, doubtful=doubtful))


class _Config(Extension):
    is_markdown = False

    def prepare(self, text: str, body_start: int, facts: Facts) -> str:
        start = int(text.startswith("\ufeff"))
        try:
            root = parse_yaml(text[start:], start)
        except YamlError:
            root = None  # loading the settings has reported it
        if root is None:
            return text
        facts.links += _links(root.find(["nav"]), text, doubtful=False)
        others = [root.find(steps) for steps in _ASSETS]
        if plugins := root.find(["plugins"]):
            others += [node.find(["redirects", "redirect_maps"]) for node in plugins.walk()]
        facts.links += [link for node in others for link in _links(node, text, doubtful=True)]
        return text


EXTENSION = _Config()

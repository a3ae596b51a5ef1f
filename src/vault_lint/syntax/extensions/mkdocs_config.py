"""The files that `mkdocs.yml` names: pages in `nav`, redirects, assets, and what the build reads."""

from collections.abc import Iterable, Iterator

from vault_lint.model.note import Form, Link
from vault_lint.syntax.extensions import Extension
from vault_lint.syntax.facts import Facts
from vault_lint.syntax.quoted import offsets_of
from vault_lint.syntax.yaml import parse_yaml_file
from vault_lint.syntax.yaml.tree import Node, YamlError

# From the docs folder.
_ASSETS = ("extra_css", "extra_javascript", "extra_templates", "theme/logo", "theme/favicon")
# From the folder of the config. The last ones are options of extensions and plugins.
_PROJECT_PATHS = ("theme/custom_dir", "hooks", "watch")
_PROJECT_OPTIONS = (
    "pymdownx.snippets/base_path",
    "pymdownx.emoji/options/custom_icons",
    "gen-files/scripts",
    "macros/include_dir",
    "macros/include_yaml",
    "mkdocstrings/custom_templates",
    "mkdocstrings/handlers/python/paths",
)
_CONFIG_DIR = "$config_dir/"


def _at(holders: Iterable[Node], *keys: str) -> list[Node]:
    return [node for holder in holders for key in keys if (node := holder.find(key.split("/")))]


def _links(holders: Iterable[Node], text: str, how: Form) -> Iterator[Link]:
    for node in (node for holder in holders for node in holder.walk()):
        value, style = node.value, node.style
        if not isinstance(value, str) or style in ("alias", "flow"):
            continue
        skipped = len(_CONFIG_DIR) if how.role and value.startswith(_CONFIG_DIR) else 0
        if text.startswith("!", node.start) and not skipped:
            continue
        # Skip web addresses, and the patterns and includes that plugins allow.
        path = value[skipped:]
        if path and path[0] not in "/!#" and not any(sign in path for sign in (":", "*", "...", "\n")):
            offset = offsets_of(node, text)
            span = offset(skipped), offset(len(value))
            yield Link(path, *span, *span, how._replace(quoting=style))


class _Config(Extension):
    is_markdown = False

    def prepare(self, text: str, body_start: int, facts: Facts) -> str:
        try:
            root = parse_yaml_file(text)
        except YamlError:
            root = None  # loading the settings has reported it
        if root is None:
            return text
        options = [node for top in _at([root], "plugins", "markdown_extensions") for node in top.walk()]
        assets = _at([root], *_ASSETS) + _at(options, "redirects/redirect_maps")
        appended = _at(options, "pymdownx.snippets/auto_append")
        facts.links += _links(_at([root], "nav"), text, Form("path"))
        facts.links += _links(assets, text, Form("path", doubtful=True))
        facts.links += _links(appended, text, Form("include", doubtful=True))
        setting = Form("text", "settings", doubtful=True, role="project")
        paths = _at([root], *_PROJECT_PATHS) + _at(options, *_PROJECT_OPTIONS)
        facts.references += _links(paths, text, setting)
        facts.references += _links(_at([root], "INHERIT"), text, setting._replace(role="path"))
        return text


EXTENSION = _Config()

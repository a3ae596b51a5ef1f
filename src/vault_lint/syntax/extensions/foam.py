"""In Foam, the definition `[leek]: crops/leek.md` decides where `[[leek]]` leads."""

from vault_lint.model.paths import fold, name_of, without_md
from vault_lint.syntax.definitions import label_key, label_of_wikilink
from vault_lint.syntax.extensions import Extension, unreported
from vault_lint.syntax.facts import Facts
from vault_lint.syntax.leaves import DEFINITION, Leaf
from vault_lint.syntax.targets import decode_destination


class _Foam(Extension):
    reader = "foam"

    def finish(self, text: str, leaves: list[Leaf], facts: Facts) -> None:
        """The definition is the link that is checked.

        A wikilink that names the same file stays, but is never reported, so that a move renames it too.
        """
        found = (DEFINITION.match(text, leaf.start, leaf.end) for leaf in leaves if leaf.kind == "definition")
        urls = {
            label_key(one["label"]): one["angled"] or one["bare"] or "" for one in reversed([*found]) if one
        }
        links = []
        for link in facts.links:
            url = urls.get(label_of_wikilink(text, link)) if urls and link.form.style == "wiki" else None
            if url is None:
                links.append(link)
            elif _stem(link.target) == _stem(decode_destination(url) or url) and "://" not in url:
                links.append(unreported(link))
        facts.links = links


def _stem(target: str) -> str:
    return fold(without_md(name_of(target.partition("#")[0])))


EXTENSION = _Foam()

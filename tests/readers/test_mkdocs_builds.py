"""MkDocs itself builds random small sites, and its HTML judges each link, before and after a move."""

import posixpath
import random
import re
from urllib.parse import quote

import pytest
from mkdocs.commands.build import build
from mkdocs.config import load_config

from built_sites import browse, faulted

PAGES = ["index.md", "beds.md", "a/index.md", "a/pots.md", "a/b/README.md", "a/b/old leek.md", "c/Kale.md"]
IMAGES = ["plan.png", "a/img/map.png"]
NEW_PLACES = ["shed.md", "a/shed.md", "d/index.md", "d/e/wet clay.md"]
HEADINGS = {
    "Pots & trays": ["pots-trays", "pots--trays"],
    "A - B": ["a-b", "a---b", "a-b_1"],
    "Café *au* `lait`": ["cafe-au-lait", "café-au-lait"],
    "Frost { #cold }": ["cold", "frost"],
    "[Kiln](https://example.org) _log_ 2.0": ["kiln-log-20", "Kiln-log-20"],
    "日本": ["_1", "_2"],
    "snake_case <b>x</b>": ["snake_case-x"],
}
WRAPPERS = [
    "{}",
    "- {}",
    "!!! tip\n\n    {}",
    '!!! note "Title"\n    {}',
    "<div markdown>\n{}\n</div>",
    "Term\n:   {}",
]
CONFIG = """site_name: Garden
theme: {name: null, custom_dir: theme}
plugins: []
markdown_extensions: [admonition, attr_list, def_list, md_in_html]
"""


def address(path, as_folders):
    if not path.endswith(".md"):
        return path
    page = re.sub(r"README$", "index", path[:-3])
    return (
        (page.removesuffix("index") if page.endswith("index") else page + "/")
        if as_folders
        else page + ".html"
    )


def random_link(rng, source, number, as_folders):
    target = rng.choice([*PAGES, *IMAGES, "gone.md"])
    start = rng.choice([source, address(source, as_folders)])
    end = rng.choice([target, target, address(target, as_folders)])
    path = posixpath.relpath(f"/{end}", f"/{posixpath.dirname(start)}") + "/" * end.endswith("/")
    path = rng.choices(
        [path, "./" + path, "/" + end, posixpath.basename(target), path.lower()], [8, 1, 1, 1, 1]
    )[0]
    url = quote(path, safe=rng.choice(["/", "/ "]))
    if target.endswith(".md") and rng.random() < 0.5:
        url = rng.choice([url, url, ""]) + "#" + rng.choice(rng.choice(list(HEADINGS.values())))
    return f'<a href="{url}">L{number}</a>' if rng.random() < 0.25 else f"[L{number}]({url})"


def random_site(rng):
    as_folders = rng.random() < 0.7
    nav = "".join(f"  - {page}\n" for page in PAGES)
    files = {"mkdocs.yml": f"{CONFIG}use_directory_urls: {str(as_folders).lower()}\nnav:\n{nav}"}
    files["theme/main.html"] = "{{ page.content }}"
    for place, page in enumerate(PAGES):
        blocks = [
            rng.choice(["## {}", "##{}", "!!! tip\n\n    ### {}"]).format(one)
            for one in rng.choices(list(HEADINGS), k=7)
        ]
        blocks += [
            rng.choice(WRAPPERS).format(random_link(rng, page, 100 * place + n, as_folders))
            for n in range(12)
        ]
        files[f"docs/{page}"] = "\n\nText.\n\n".join([f"file-{place}", *blocks]) + "\n"
    return files | {f"docs/{image}": f"file-{len(PAGES) + place}" for place, image in enumerate(IMAGES)}


def built(box, out):
    build(load_config(str(box.root / "mkdocs.yml"), site_dir=str(out)))
    return browse(out)


@pytest.mark.parametrize("seed", range(4))
def test_our_verdicts_are_those_of_the_built_site(box, tmp_path_factory, seed):
    rng = random.Random(seed)
    box.write(random_site(rng))
    before = built(box, tmp_path_factory.mktemp("site"))
    dead = {number for number, end in before.items() if end is None}
    assert len(before) == 12 * len(PAGES)
    assert 10 < len(dead) < len(before) - 10
    assert faulted(box, "unportable-link") == dead  # MkDocs only warns about those

    moves = [
        (rng.choice(PAGES), rng.choice(NEW_PLACES)),
        rng.choice([("a/img/map.png", "map.png"), ("a", "z/y")]),
    ]
    for old, new in moves:
        outcome = box.run("mv", f"docs/{old}", f"docs/{new}")
        assert outcome.code in (0, 1), outcome.err
    after = built(box, tmp_path_factory.mktemp("site"))
    assert {number: after[number] for number in before.keys() - dead} == {
        number: end for number, end in before.items() if end
    }
    assert faulted(box, "unportable-link") == {number for number, end in after.items() if end is None}

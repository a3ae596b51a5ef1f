"""Hugo and Jekyll build random small sites, and their HTML judges each link, before and after moves.

`$HUGO` may name more versions of Hugo, separated as in `$PATH`. `$SITES` is the number of sites for each.
"""

import json
import os
import posixpath
import random
import re
import shutil
import subprocess
from urllib.parse import quote

import pytest

from built_sites import browse, faulted

SEEDS = range(int(os.environ.get("SITES", "3")))
HUGOS = list(filter(None, map(shutil.which, ["hugo", *os.environ.get("HUGO", "").split(os.pathsep)])))
HEADINGS = {
    "Pots & trays": ["pots-trays", "pots--trays"],
    "A - B": ["a-b", "a---b", "a---b-1"],
    "Café *au* `lait`": ["cafe-au-lait", "café-au-lait"],
    "Frost {#cold}": ["cold", "frost"],
    "`dig(): Promise<soil>`": ["dig-promisesoil", "dig-promise"],
    "2.0 snake_case": ["20-snake_case", "snake_case"],
}


def page_text(rng, number, properties, links):
    blocks = [f"## {heading}" for heading in rng.choices(list(HEADINGS), k=6)] + links
    lines = "".join(f"{key}: {json.dumps(value)}\n" for key, value in properties.items())
    return f"---\n{lines}---\n\n" + "\n\n".join([f"file-{number}", *blocks]) + "\n"


def fragment(rng):
    return "#" + rng.choice(rng.choice(list(HEADINGS.values()))) if rng.random() < 0.25 else ""


def addresses_in(out):
    """Where the generator has put each file, by its number. Links are made from these."""
    found = {}
    for path in sorted(path for path in out.rglob("*") if path.is_file() and path.suffix != ".xml"):
        if mark := re.search(r"file-(\d+)", path.read_text()):
            found[int(mark[1])] = "/" + path.relative_to(out).as_posix().removesuffix("index.html")
    return found


def random_address(rng, here, there, base):
    near = posixpath.relpath(there, posixpath.dirname(here)) + "/" * there.endswith("/")
    wrong = [base + "/gone" + there, "../" + near, base + there + "x/"]
    return quote(rng.choice([base + there, base + there, near, near, rng.choice(wrong)]))


def move_all(box, moves):
    done = [box.run("mv", old, new) for old, new in moves]
    assert all(outcome.code in (0, 1) or "cannot" in outcome.err for outcome in done), done
    assert sum(not (box.root / old).exists() for old, _ in moves) > 1, done
    return "".join(outcome.out + outcome.err for outcome in done)


# Hugo

HUGO_PAGES = {
    "_index.md": {},
    "beds.md": {"aliases": ["/old/beds/"]},
    "a/_index.md": {},
    "a/pots.md": {},
    "a/Old Leek.md": {},
    "a/kale/index.md": {},
    "a/b/_index.md": {},
    "a/b/hoe.md": {"slug": "Draw Hoe", "aliases": ["rake"]},
    "c/pots.md": {},
    "c/d/shed.md": {"url": "/tools/shed/"},
    "c/plan.md": {"draft": True},
    "post/sowing.md": {"title": "Sowing, at last!", "date": "2020-01-02"},
    "post/rain/index.md": {"title": "Rain", "slug": "wet", "date": "2021-03-04T23:00:00-08:00"},
}
GERMAN_PAGES = {"_index.de.md": {}, "a/_index.de.md": {}, "a/pots.de.md": {}, "c/nur.de.md": {}}
HUGO_FILES = [
    "content/a/kale/leaf.png",
    "content/post/rain/i/drop.png",
    "content/a/map.png",
    "art/hoe.png",
    "static/logo.png",
]


def hugo_config(rng, base, has_german):
    config = (
        f'baseURL = "http://site{base}/"\nrefLinksErrorLevel = "WARNING"\nrefLinksNotFoundURL = "/none"\n'
    )
    config += f"uglyURLs = {json.dumps(rng.random() < 0.2)}\ndisableKinds = ['taxonomy', 'term', 'rss']\n"
    config += "[markup.goldmark.renderer]\nunsafe = true\n"
    config += "[[module.mounts]]\nsource = 'art'\ntarget = 'static/pictures'\n"
    config += rng.choice(["", *["[[module.mounts]]\nsource = 'static'\ntarget = 'static'\n"] * 2])
    pattern = rng.choice(
        ["/:year/:month/:slug/", "/:section/:title/", "/news/:year/:yearday/", "/:sections/x/:slug"]
    )
    config += f"[permalinks]\npost = '{pattern}'\n"
    return config + "[languages.en]\nweight = 1\n[languages.de]\nweight = 2\n" * has_german


def random_ref(rng, source, target):
    near = posixpath.relpath(target, posixpath.dirname(source) or ".")
    path = rng.choice([near, "./" + near, target, "/" + target, posixpath.basename(target)])
    if rng.random() < 0.5:
        path = re.sub(r"(?:(?:^|/)_?index)?(?:\.de)?\.md$", "", path) or "/"
    path = rng.choice([path, path, path, path.lower()])
    name, end = rng.choice(["ref", "relref"]), fragment(rng)
    return rng.choice([f'{{{{< {name} "{path}{end}" >}}}}', f'{{{{% {name} path="{path}" %}}}}{end}'])


def build_with_hugo(box, hugo, folders):
    out = folders.mktemp("site")
    done = subprocess.run([hugo, "--noBuildLock", "-d", out], cwd=box.root, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return out


@pytest.mark.skipif(not HUGOS, reason="Hugo is not installed")
@pytest.mark.parametrize("seed", SEEDS)
def test_our_verdicts_are_those_of_hugo(box, tmp_path_factory, seed):
    rng = random.Random(seed)
    base, has_german = rng.choice(["", "/garden"]), seed % 3 == 1
    pages = HUGO_PAGES | (GERMAN_PAGES if has_german else {})
    box.write({"hugo.toml": hugo_config(rng, base, has_german)})
    box.write({f"layouts/_default/{name}.html": "<main>{{ .Content }}" for name in ("single", "list")})
    box.write({path: f"file-{100 + number}" for number, path in enumerate(HUGO_FILES)})
    box.write(
        {f"content/{page}": page_text(rng, number, pages[page], []) for number, page in enumerate(pages)}
    )
    addresses = addresses_in(build_with_hugo(box, HUGOS[-1], tmp_path_factory))
    routes = [*addresses.values(), "/old/beds/", "/a/b/rake/", "/c/", "/c/d/", "/c/plan/", "/logo.png"]
    for number, (page, properties) in enumerate(pages.items()):
        links = []
        for label in (f"L{100 * number + n}" for n in range(14 if number in addresses else 0)):
            url, target = (
                random_address(rng, addresses[number], rng.choice(routes), base),
                rng.choice(list(pages)),
            )
            if rng.random() < 0.55:
                links.append(f"[{label}]({random_ref(rng, page, target)})")
            elif url.endswith(".png"):
                links.append(
                    rng.choice([f"![{label}]({url})", f'{{{{< figure src="{url}" alt="{label}" >}}}}'])
                )
            else:
                url = (
                    quote(posixpath.relpath(target, posixpath.dirname(page) or "."))
                    if rng.random() < 0.1
                    else url
                )
                links.append(rng.choice([f"[{label}]({url})", f'<a href="{url}">{label}</a>']))
        box.write({f"content/{page}": page_text(rng, number, properties, links)})

    def judge():
        builds = [browse(build_with_hugo(box, hugo, tmp_path_factory), base) for hugo in HUGOS]
        dead = [{number for number, end in ends.items() if end is None} for ends in builds]
        assert 10 < len(dead[0]) < len(builds[0]) - 10
        assert faulted(box, severity="error") - set.intersection(*dead) == set()
        # With one version, a link that only the other follows passes.
        if len(HUGOS) > 1:
            outside = {
                number for number in set.intersection(*dead) if base and leaves_site(box, number, base)
            }
            assert set.intersection(*dead) - outside - faulted(box) == set()
        return builds

    before, doubted = judge(), faulted(box)
    places = ["shed.md", "a/b/beds.md", "e/_index.md", "e/f/Wet Clay.md", "post/hoe.md"]
    moved = rng.sample(["beds.md", "a/pots.md", "a/Old Leek.md", "a/b/hoe.md", "c/pots.md", "c/d/shed.md"], 2)
    moves = [
        (f"content/{old}", f"content/{new}") for old, new in zip(moved, rng.sample(places, 2), strict=True)
    ]
    others = [
        ("content/a/kale", "content/c/cabbage"),
        ("art/hoe.png", "art/x/hoe.png"),
        ("content/post/rain", "content/rain"),
        ("content/a/b", "content/z"),
    ]
    said = move_all(box, moves + rng.sample(others, 2))
    listed = [(box.root / path).read_text() for path in re.findall(r"(\S+) has a link to the old", said)]
    sure = {number for number in before[0] if all(ends[number] == before[0][number] for ends in before)}
    if len(HUGOS) == 1:  # a link that the versions lead to different pages can only be reported
        sure -= doubted | {int(number) for text in listed for number in re.findall(r"\bL(\d+)", text)}
    for old, new in zip(before, judge(), strict=True):
        kept = {number: old[number] for number in sure if old[number] and old[number] != "a list"}
        assert {number: new[number] for number in kept} == kept


def leaves_site(box, number, base):
    """Whether the link climbs out of the site's folder on its host, where anything may be."""
    texts = (path.read_text() for path in box.root.rglob("*.md"))
    line = next(line for text in texts for line in text.split("\n") if re.search(rf"L{number}\b", line))
    return "../" in line and "{" not in line


# Jekyll

JEKYLL_PAGES = {
    "index.md": {},
    "about.md": {},
    "guide/index.md": {},
    "guide/Old Leek.md": {},
    "guide/beds.markdown": {"permalink": "/plots/"},
    "guide/plan.md": {"published": False},
    "_posts/2020-01-02-sowing.md": {},
    "_posts/2020-02-03-Wet Clay.md": {"categories": "Soil rain", "date": "2020-02-04 23:30:00 -0800"},
    "news/_posts/2021-03-04-frost.md": {"category": "Cold", "slug": "ice"},
    "_tools/hoe.md": {},
    "_tools/big/Wheel_Barrow.md": {},
    "_notes/secret.md": {},
    "old/gone.md": {},
}
JEKYLL_FILES = ["img/map.png", "_tools/hoe.png", "_art/sketch.png"]


def jekyll_config(rng, base):
    style = rng.choice(
        ["date", "pretty", "ordinal", "none", "/blog/:year/:slug/", "/:short_year/:i_month/:title.html"]
    )
    tools = rng.choice([{}, {"permalink": "/shed/:path/"}, {"permalink": "/:collection/:name.html"}])
    defaults = [{"scope": {"path": "guide", "type": "pages"}, "values": {"permalink": "/g/:basename/"}}]
    config = {
        "baseurl": base,
        "permalink": style,
        "exclude": ["old"],
        "timezone": rng.choice(["UTC", "Etc/GMT+8"]),
    }
    config |= {"collections": {"tools": {"output": True, **tools}}, "defaults": rng.choice([[], defaults])}
    return json.dumps(config)


def build_with_jekyll(box, folders):
    """A tag that finds nothing would stop the build, so here it gives an address that has nothing."""
    out, plugins = folders.mktemp("site"), folders.mktemp("plugins")
    rescue = 'module Go; def render(c); super; rescue StandardError; "/none"; end; end\n'
    (plugins / "go.rb").write_text(rescue + "Jekyll::Tags::Link.prepend Go; Jekyll::Tags::PostUrl.prepend Go")
    command = ["jekyll", "build", "--disable-disk-cache", "-d", out, "-p", plugins]
    env = os.environ | {"JEKYLL_NO_BUNDLER_REQUIRE": "true", "LC_ALL": "C.UTF-8"}
    done = subprocess.run(command, cwd=box.root, capture_output=True, text=True, env=env)
    assert done.returncode == 0, done.stdout + done.stderr
    return out


def random_jekyll_link(rng, page, here, routes, base):
    target, there = rng.choice([*JEKYLL_PAGES, *JEKYLL_FILES]), rng.choice(routes)
    end = "" if ".png" in target + there else fragment(rng)
    near = posixpath.relpath(target, posixpath.dirname(page) or ".")
    post = rng.choice([page for page in JEKYLL_PAGES if "_posts" in page])[:-3].replace("_posts/", "")
    path = rng.choice([target, target, target, target, "/" + target, near, target.lower()])
    there = rng.choice([there, there, there, "/gone" + there])
    return rng.choice(
        [
            f"{{% link {path} %}}{end}",
            f"{{%- link {path} -%}}",
            f"{{% post_url {rng.choice([post, post, posixpath.basename(post), post + 'x'])} %}}{end}",
            f"{{{{ site.baseurl }}}}{quote(there)}{end}",
            f"{{{{ '{there}' | relative_url }}}}{end}",
            random_address(rng, here, there, base) + end,
            random_address(rng, here, there, base),
        ]
    )


@pytest.mark.skipif(not shutil.which("jekyll"), reason="Jekyll is not installed")
@pytest.mark.parametrize("seed", SEEDS)
def test_our_verdicts_are_those_of_jekyll(box, tmp_path_factory, seed):
    rng = random.Random(seed)
    base = rng.choice(["", "/garden"])
    box.write({"_config.yml": jekyll_config(rng, base), "Gemfile": 'gem "jekyll"\n'})
    box.write({path: f"file-{100 + number}" for number, path in enumerate(JEKYLL_FILES)})
    box.write(
        {page: page_text(rng, number, JEKYLL_PAGES[page], []) for number, page in enumerate(JEKYLL_PAGES)}
    )
    addresses = addresses_in(build_with_jekyll(box, tmp_path_factory))
    routes = [*addresses.values(), "/guide/plan.html", "/old/gone.html", "/_art/sketch.png"]
    for number, (page, properties) in enumerate(JEKYLL_PAGES.items()):
        urls = [
            random_jekyll_link(rng, page, addresses[number], routes, base)
            for _ in range(14 if number in addresses else 0)
        ]
        links = [f"[L{100 * number + n}]({url})" for n, url in enumerate(urls)]
        box.write({page: page_text(rng, number, properties, links)})

    def judge():
        ends = browse(build_with_jekyll(box, tmp_path_factory), base, adds_html=True)
        dead = {number for number, end in ends.items() if end is None}
        assert 10 < len(dead) < len(ends) - 10
        found = faulted(box)
        assert found - dead == set()
        assert {number for number in dead - found if not (base and leaves_site(box, number, base))} == set()
        return {number: end for number, end in ends.items() if end}

    before = judge()
    moves = [
        ("about.md", rng.choice(["us/story.md", "_tools/about.md", "_posts/2019-05-06-us.md"])),
        (
            "_posts/2020-01-02-sowing.md",
            rng.choice(["_posts/2020-01-05-seeds.md", "x/_posts/2020-01-02-sowing.md"]),
        ),
        ("news/_posts/2021-03-04-frost.md", "_posts/2021/2021-03-04-frost.md"),
        ("guide", "manual/garden"),
        ("_tools/hoe.md", rng.choice(["_tools/small/Draw Hoe.md", "hoe.md"])),
        ("img/map.png", "_tools/map.png"),
    ]
    move_all(box, rng.sample(moves, 4))
    after = judge()
    assert {number: after.get(number) for number in before} == before

import html
import json
import re
import shutil
import subprocess

import pytest

from sandbox import posix_only

BROWSER = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
in_browser = pytest.mark.skipif(BROWSER is None, reason="needs Chromium, which .ci/run installs")
HOSTILE = "<img src=x onerror=\"document.title='hit'\"><!--<script>"
# The report's policy forbids any script but its own, so a page around it does the clicking.
DRIVER = """<!doctype html><meta charset="utf-8"><iframe src="report.html" width="{width}"></iframe>
<pre></pre><script>onload = () => {{
  const page = frames[0].document, one = (selector) => page.querySelector(selector);
  const texts = (selector) => [...page.querySelectorAll(selector)].map((node) => node.textContent);
  const enter = (selector, value) => {{
    one(selector).value = value;
    one(selector).dispatchEvent(new Event("input", {{bubbles: true}}));
  }};
  const seen = {{}};
  {script}
  document.querySelector("pre").textContent = JSON.stringify(seen);
}}</script>"""


@pytest.fixture
def browse(box, tmp_path):
    def run(script, *flags, width=1200):
        assert box.run("status", "--format", "html", "--output", tmp_path / "report.html").code == 0
        (tmp_path / "driver.html").write_text(DRIVER.format(script=script, width=width), "utf-8")
        offline = ("--disable-background-networking", "--disable-component-update", "--no-first-run")
        # Chromium's sandbox cannot start as root, nor on CI machines that restrict user namespaces.
        local = ("--no-sandbox", "--allow-file-access-from-files", f"--user-data-dir={tmp_path / 'profile'}")
        quiet = ("--headless", "--disable-gpu", "--use-mock-keychain", "--enable-logging=stderr")
        done = subprocess.run(
            [BROWSER, *offline, *local, *quiet, *flags, "--dump-dom", (tmp_path / "driver.html").as_uri()],
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=120,
        )
        assert "CONSOLE" not in done.stderr
        return json.loads(html.unescape(re.search("<pre>(.*?)</pre>", done.stdout)[1]))

    return run


def test_the_page_loads_nothing_and_escapes_notes(box):
    box.commit({"f/A.md": f"---\ntype: {json.dumps(HOSTILE)}\n---\n[[</script><b>]]"})
    page = box.commit({"B.md": ""}, HOSTILE).run("status", "--format", "html", "--history", "2").out
    assert not re.search(
        r"""<img|<b>]|<link|\bsrc=["']|href="(?!#|obsidian://open)|url\(|@import|https?:""", page
    )
    assert (page.count("</script>"), page.count("<polyline")) == (2, 4)
    assert page.count("&lt;img src=x") == 3 and "default-src 'none'" in page


@in_browser
def test_findings_filter_and_the_map_answers(box, browse):
    box.write({f"f/N{number}.md": f"[[Hub]] [[gone {number}]]" for number in range(70)})
    box.write({"Hub.md": "[[N0]]\n\n> [!note]x"})
    seen = browse("""
      const count = () => texts("#finding-list li").length;
      seen.page = count(); one("#show-more").click(); seen.all = count();
      enter("#search", "GONE n69"); seen.searched = texts("#finding-list .place"); enter("#search", "");
      enter("#rule", "malformed-callout"); seen.rule = texts("#finding-list .place"); enter("#rule", "");
      one("[value=error]").click(); seen.warnings = count();
      const dots = [...page.querySelectorAll("#map-canvas circle")];
      seen.places = new Set(dots.map((dot) => `${dot.cx.baseVal.value} ${dot.cy.baseVal.value}`)).size;
      seen.lines = texts("#map-canvas line").length;
      dots[1].parentNode.dispatchEvent(new Event("pointerenter"));
      seen.near = texts("#map-canvas text.near");
      seen.light = frames[0].getComputedStyle(page.body).backgroundColor;
    """, "--blink-settings=preferredColorScheme=1")  # fmt: skip
    assert seen == {
        "page": 50,
        "all": 71,
        "searched": ["f/N69.md:1"],
        "rule": ["Hub.md:3"],
        "warnings": 1,
        "places": 60,
        "lines": 59,
        "near": ["Hub", "N0"],
        "light": "rgb(246, 246, 249)",
    }


@in_browser
@posix_only
def test_hostile_names_stay_text_on_a_dark_phone(box, browse):
    box.write({f"{HOSTILE}/{HOSTILE}.md": f"[[Home]] [[{HOSTILE}2]]", "Home.md": ""})
    seen = browse("""
      seen.injected = texts("img").length + page.scripts.length - 2;
      seen.title = page.title;
      seen.legend = texts("#map-legend span"); seen.messages = texts("#finding-list p");
      seen.overflow = page.documentElement.scrollWidth > page.documentElement.clientWidth;
      seen.dark = frames[0].getComputedStyle(page.body).backgroundColor;
    """, "--blink-settings=preferredColorScheme=0", width=380)  # fmt: skip
    assert (seen["injected"], seen["overflow"], seen["dark"]) == (0, False, "rgb(17, 17, 24)")
    assert seen["title"].startswith("vault: vault health") and HOSTILE in seen["legend"]
    assert any(f'"{HOSTILE}2"' in message for message in seen["messages"])


@in_browser
def test_long_lists_unfold_and_notes_open_in_obsidian(box, browse):
    box.write({f"a&b/Note {number:02}.md": "[[Gone]]" for number in range(25)})
    seen = browse("""
      const card = [...page.querySelectorAll(".card")].find((node) => node.textContent.includes("Orphans:"));
      const shown = () => [...card.querySelectorAll("li")].filter((node) => node.offsetHeight).length;
      seen.counts = [shown(), (card.querySelector(".unfold").click(), shown())];
      seen.links = [card.querySelector("a").href, one("#finding-list a").href];""")
    assert seen["counts"] == [10, 25]
    assert seen["links"] == [f"obsidian://open?vault={box.root.name}&file=a%26b%2FNote%2000.md"] * 2

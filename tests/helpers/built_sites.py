"""Judge our verdicts by a site that a real generator has built.

Each link has the label `L` and a number, on a line of its own. Each file holds `file-` and a number.
"""

import re
from html import unescape
from urllib.parse import quote, unquote, urljoin, urlsplit

LINK = re.compile(r'<a href="([^"]*)"[^>]*>L(\d+)</a>|<img src="([^"]*)"\s+alt="L(\d+)"')


def browse(out, base="", *, adds_html=False):
    """For each link of the site in the folder `out`, the file that a click shows, or None."""
    served = {
        f"{base}/{path.relative_to(out).as_posix()}": path.read_bytes().decode("utf-8", "replace")
        for path in out.rglob("*")
        if path.is_file()
    }

    def shown(page, url):
        parts = urlsplit(urljoin(f"http://site{quote(page)}", unescape(url)))
        path, fragment = re.sub("//+", "/", unquote(parts.path)), unquote(parts.fragment)
        text = served.get(path) or served.get(path.rstrip("/") + "/index.html") or ""
        text = text or (served.get(path + ".html", "") if adds_html else "")
        if redirect := re.search(r'content="0; url=([^"]*)', text):
            return shown(page, f"{redirect[1]}#{fragment}")
        works = text and (not fragment or f'id="{fragment}"' in text or "<p>" not in text)
        return re.search(r"file-\d+|$", text)[0] or "a list" if works else None

    return {
        int(found[2] or found[4]): shown(page, found[1] or found[3] or "")
        for page, html in served.items()
        if page.endswith(".html")
        for found in LINK.finditer(html)
    }


def faulted(box, *ignored_rules, severity=None):
    """The numbers of the links that we report."""
    findings = [found for found in box.report("--no-cache") if found["rule"] not in ignored_rules]
    lines = (
        box.read(found["path"]).split("\n")[found["line"] - 1]
        for found in findings
        if severity in (None, found["severity"])
    )
    return {int(re.search(r"L(\d+)", line)[1]) for line in lines}

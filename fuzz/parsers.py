"""Coverage-guided fuzzing of the parsers. CONTRIBUTING.md says how to run it."""

import json
import sys
from pathlib import Path

import atheris

sys.path.insert(0, str(Path(__file__).parent.parent / "tests/helpers"))
with atheris.instrument_imports(include=["vault_lint", "markdown_it"]):
    # These are imported late otherwise, and so would not be instrumented.
    import vault_lint.syntax.markdown.blocks
    import vault_lint.syntax.queries.bases
    import vault_lint.syntax.queries.dataview
    import vault_lint.syntax.queries.fences
    import vault_lint.syntax.yaml.events  # noqa: F401
    from invariants import check_parse
from strategies import KEYS, LINES, PREFIXES, QUERY_PIECES, VALUES

# The regex engine gives the fuzzer no coverage, so a high byte stands for a whole construct.
WORDS = [
    word.encode() for word in dict.fromkeys((*PREFIXES, *LINES, *KEYS, *VALUES, *QUERY_PIECES, ": ", "\r\n"))
]


def expanded(data):
    """Most high bytes pick a word, together with the byte after them; some are line ends."""
    parts, stream = [], iter(data)
    for byte in stream:
        if byte >= 0xA0 and byte & 7:
            parts.append(WORDS[(byte * 256 + next(stream, 0)) % len(WORDS)])
        else:
            parts.append(b"\n" if 0x80 <= byte < 0x9C else bytes([byte]))
    return b"".join(parts)


def fuzz(data):
    if not data:
        return
    shape, body = data[0] % 9, expanded(data[1:])
    if shape < 2:
        check_parse(body, "note")
    elif shape == 2:
        check_parse(b"---\nk: " + body + b"\n---\n", "note")
        check_parse(b"---\ntags:" + body + b"\n---\n", "note")
    elif shape == 3:
        card = {"type": "text", "text": body.decode("utf-8", "replace")}
        check_parse(json.dumps({"nodes": [card]}, ensure_ascii=data[0] > 127).encode(), "canvas")
    elif shape == 4:
        check_parse(b'{"nodes":[{"type":"file",' + data[1:] + b"}]}", "canvas")
    elif shape == 5:
        check_parse(b"> ```dataview\n> " + body, "note")
    elif shape == 6:
        check_parse(b"filters: " + body, "base")
    elif shape == 7:
        check_parse(b'{"folder":"' + data[1:] + b'"}', "settings")
    else:
        check_parse(body, "base")


if __name__ == "__main__":
    atheris.Setup(sys.argv, fuzz)
    atheris.Fuzz()

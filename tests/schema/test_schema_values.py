"""Patterns as ECMA-262 reads them, and formats as their RFCs do."""

import pytest

from vault_lint.schema.formats import has_format, pattern_matcher


@pytest.mark.parametrize(
    ("pattern", "good", "bad"),
    [
        (r"^\d$", "7", "７"),
        (r"^[^\D]$", "7", "７"),
        (r"^[\w-.]+$", "a-.", "é"),
        (r"^\W$", "é", "_"),
        (r"^\s$", "\ufeff", "\x1c"),
        (r"^[\S]$", "\x85", "\xa0"),
        (r"\bt\b", "été", "ate"),
        (r"^a$", "a", "a\n"),
        (r"^a.$", "a😀", "a\r"),
        (r"^[^]$|[]", "\n", "ab"),
        (r"^[$.[]+$", "$.[", "a"),
        (r"^(?<q>['\"])?a\k<q>$", "a", "'a\""),
        (r"^\cJ\u{1F600}\uD83D\uDE00$", "\n😀😀", "J"),
        (r"^a{e}b{2}$", "a{e}bb", "abb"),
        (r"(?i)\Aa\Z", "A", "b"),
    ],
)
def test_patterns(pattern, good, bad):
    matches = pattern_matcher(pattern, "s.json")
    assert (matches(good), matches(bad)) == (True, False)


@pytest.mark.parametrize(
    ("name", "good", "bad"),
    [
        ("date-time", "2016-12-31t23:59:60z", "2016-12-31T22:59:60Z"),
        ("date-time", "2016-12-31T08:00:00.5Z", "2016-12-31T08:00:00Z\n"),
        ("time", "18:59:60-05:00", "24:00:00Z"),
        ("duration", "P2W", "P2WT3H"),
        ("duration", "PT1M30S", "PT1.5M"),
        ("email", '"a b"@example.org', "a..b@example.org"),
        ("email", "a@[IPv6:2001:db8::1]", "a@[192.0.2.256]"),
        ("idn-email", "é@example.org", "é.@example.org"),
        ("uri", "https://[2001:db8::1]/", "https://[::ffff:192.0.2.01]/"),
        ("uri-template", "/a{?b,c*}", "/a{b,}"),
        ("regex", "(?<a>[^])", "(?P<a>x)"),
    ],
)
def test_formats(name, good, bad):
    assert (has_format(good, name), has_format(bad, name)) == (True, False)

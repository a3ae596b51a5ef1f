import datetime

import pytest

from vault_lint.profiles.mnemo.handoff import anchors_in, triage


def triaged(text):
    return triage(text, datetime.date(2026, 4, 1), 31)


@pytest.mark.parametrize(
    ("text", "payoff"),
    [
        ("## 2026-03-01\n- [ ] think", "fresh"),
        ("## 2026-02-30\n- [ ] think", "fresh"),
        ("## 2026-02-28\n- [ ] think", "no-anchor"),
        ("## 2026-01-01 Waiting for clay", "prose-pinned"),
        ("## 2026-01-01 НЕЗАКРЫТО", "prose-pinned"),
        ("## 2026-01-01 unblocked, depending on nobody", "already-cold"),
        ("## 2026-01-01\n- [x] done\n`[ ]` ``a ` [ ]``\n```\n- [ ] sample\n```", "already-cold"),
        ("## 2026-01-01\n- [ ] SHOP-12\n* [ ] see #4", "fully-resolvable"),
        ("## 2026-01-01\n- [ ] SHOP-12\n## Other\n- [ ] edit a.py", "partial"),
        ("## 2026-01-01 SHOP-12\n- [ ] finish\n  SHOP-13", "no-anchor"),
    ],
)
def test_classes(text, payoff):
    assert [block["payoff"] for block in triaged(text)["blocks"]] == [payoff]


@pytest.mark.parametrize(
    ("text", "anchors"),
    [
        ("AB-1, A-1, ABCDEFGH-1, AB-123456, UTF-8, SHA-256", {"linear": ["AB-1"]}),
        ("pr #1, Pull request 2, /pull/3, (#4)", {"pr": ["pr #1", "Pull request 2", "pull/3", "#4"]}),
        ("a#1, /#2, #1234567, #12ab, expr 5", {}),
        ("see src/a.tsx, b.json. and c.rs", {"path": ["src/a.tsx", "b.json"]}),
    ],
)
def test_anchors(text, anchors):
    assert anchors_in(text) == anchors


def test_totals_are_in_bytes_and_cover_fresh_blocks():
    header = "# Hé\r\n"  # 7 bytes
    old = "## 2026-01-01 AB-9\r\n- [ ] ask in AB-1\r\n"  # 20 + 19
    fresh = "## 2026-03-30\r\n- [ ] task\r\n- [ ] a.md\r\n"  # 15 + 12 + 12
    found = triaged(header + old + fresh)
    assert [found[key] for key in ("bytes", "header_bytes", "blocks_total", "open_total")] == [85, 7, 2, 3]
    assert found["anchors"] == {"resolvable": 1, "resolvable_share": 0.3333, "none": 1, "needs_person": 1}
    assert found["ceiling"] == {"current_bytes": 85, "freed_bytes": 39, "freed_pct": 45.88, "floor_bytes": 46}
    assert found["classes"]["fresh"] == {"blocks": 1, "bytes": 39, "open": 2}
    assert found["items"][0]["inherited"] == {"linear": ["AB-9"]}

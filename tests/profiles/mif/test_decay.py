import datetime

import pytest

from memories import BUNDLE, edges, memory
from vault_lint.profiles.mif.decay import STATE, decayed
from vault_lint.syntax.parse import parse
from vault_lint.syntax.yaml.splice import set_value

CAPTURED = "strength: 0.8\nhalf_life: P10D\nlast_accessed: 2026-03-01T00:00:00Z\ndecay_model: exponential\n"


def decay(box, today):
    outcome = box.run("custodian", "decay", "--today", today)
    assert outcome.code == 0, outcome.out + outcome.err
    return box.read("a.memory.md")


@pytest.mark.parametrize(
    ("fields", "line"),
    [
        (CAPTURED, "strength: 0.4"),
        (CAPTURED.replace("P10D", "P1WT72H"), "strength: 0.4"),
        (CAPTURED.replace("P10D", "P1M"), "strength: 0.635"),
        (CAPTURED.replace("P10D", "PT18H"), "strength: 0.0001"),
        (CAPTURED.replace("T00:00:00Z", " 00:00"), "strength: 0.4"),
        (CAPTURED.replace("2026-03-01T00:00:00Z", "1 March 2026"), "strength: 0.4"),
        (CAPTURED.replace("strength: 0.8\n", ""), "strength: 0.5"),
        (CAPTURED.replace("exponential", "linear").replace("P10D", "P40D"), "strength: 0.6"),
        (
            CAPTURED.replace("exponential", "linear").replace("half_life: P10D", "temporal: {ttl: P20D}"),
            "strength: 0.4",
        ),
        (CAPTURED.replace("exponential", "step"), "strength: 0"),
        (CAPTURED + "temporal: {decay: {lastReinforced: 2026-03-06}}\n", "strength: 0.5657"),
        ("temporal:\n  decay:\n    model: exponential\n    halfLife: P69D\n", "    currentStrength: 0.5"),
        (
            "temporal:\n  decay:\n    model: exponential\n    half_life: P69D\n"
            "    strength: 1.0\n    currentStrength: 0.6\n",
            "    strength: 1.0\n    currentStrength: 0.3",
        ),
    ],
)
def test_each_model_and_spelling(box, fields, line):
    assert f"\n{line}\n" in decay(box.write({"a.memory.md": memory(1, fields)}), "2026-03-11")


@pytest.mark.parametrize(
    "fields",
    [
        CAPTURED.replace("exponential", "none"),
        CAPTURED.replace("decay_model: exponential\n", ""),
        CAPTURED.replace("exponential", "step").replace("P10D", "P11D"),
        CAPTURED.replace("2026-03", "2027-03"),
    ],
)
def test_what_has_not_decayed_is_not_written(box, fields):
    assert decay(box.write({"a.memory.md": memory(1, fields)}), "2026-03-11") == memory(1, fields)


@pytest.mark.parametrize(
    ("fields", "line"),
    [
        (CAPTURED.replace("0.8", "high"), 6),
        (CAPTURED.replace("P10D", "P0D"), 7),
        (CAPTURED.replace("2026-03-01T00:00:00Z", "01/03/2026"), 8),
        (CAPTURED.replace("half_life: P10D\n", ""), 8),
        (CAPTURED + "extensions: []\n", 10),
        (CAPTURED + "extensions: {vault-lint: {decay: {version: 2}}}\n", 10),
    ],
)
def test_an_unusable_field_is_reported_and_nothing_is_guessed(box, fields, line):
    assert decay(box.write({"a.memory.md": memory(1, fields)}), "2026-03-11") == memory(1, fields)
    assert box.findings("--select", "invalid-decay") == [("a.memory.md", line, "invalid-decay")]


def test_only_the_strength_and_its_record_change(box):
    more = (
        edges(("uses", "a"))
        + "    strength: 0.8\n"
        + CAPTURED.replace("0.8", "{}  # mine")
        + "extensions:\n  own: 1\n"
    )
    record = "  vault-lint:\n    decay:\n      version: 1\n      start: 0.8\n"
    record += "      since: 2026-03-01T00:00:00Z\n      written: 0.4\n"
    box.write({"a.memory.md": memory(1, more.format(0.8)).replace("\n", "\r\n")})
    assert decay(box, "2026-03-11") == memory(1, more.format(0.4) + record).replace("\n", "\r\n")


def after_runs(text, days):
    for day in days:
        now = datetime.datetime(2026, 3, 1, tzinfo=datetime.UTC) + datetime.timedelta(day)
        found = decayed(parse(text.encode()), now)
        if found.is_outdated:
            text = set_value(set_value(text, found.steps, found.strength), STATE, found.state)
    return text


@pytest.mark.parametrize("model", ["exponential", "linear", "step"])
@pytest.mark.parametrize("half_life", ["P7D", "P30Y"])
def test_a_year_of_daily_runs_lands_where_one_run_does(model, half_life):
    text = memory(
        1, CAPTURED.replace("exponential", model).replace("P10D", half_life).replace("0.8", "0.87654")
    )
    assert after_runs(text, range(366)) == after_runs(text, [365])


def test_an_access_or_an_edit_restarts_from_the_stored_strength(box):
    text = decay(box.write({"a.memory.md": memory(1, CAPTURED)}), "2026-03-11")
    box.write({"a.memory.md": text.replace("last_accessed: 2026-03-01", "last_accessed: 2026-03-21")})
    assert "\nstrength: 0.4\n" in decay(box, "2026-03-21")
    assert "\nstrength: 0.2\n" in decay(box, "2026-03-31")
    box.write({"a.memory.md": box.read("a.memory.md").replace("strength: 0.2", "strength: 1")})
    assert "\nstrength: 0.25\n" in decay(box, "2026-04-10")
    assert "\nstrength: 0.125\n" in decay(box, "2026-04-20")


def test_a_decayed_concept_still_passes_its_closed_schema(box):
    box.write({**BUNDLE, "a.md": memory(1, "temporal:\n  decay: {model: exponential, halfLife: P69D}\n")})
    box.run("custodian", "decay", "--today", "2026-03-11")
    assert "currentStrength: 0.5}" in box.read("a.md")
    assert box.findings() == []

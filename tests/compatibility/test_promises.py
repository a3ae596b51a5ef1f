"""What is public stays. If one of these fails, fix the code, not the list."""

import re

import click
import pytest

from public_interface import callable_facts, command_facts, current_facts, promised, schema_facts, shape_facts
from vault_lint.cli import cli, run


def test_every_promise_is_kept(box):
    facts = set(current_facts(box))
    # An empty list shows no shape, and this example has no orphan.
    box.write({"memory-mason/ai-knowledge/sessions/loose.md": ""})
    sections = box.run("status", "--format", "json", cwd="memory-mason").json["sections"]
    facts.update(shape_facts("status of memory-mason: sections", sections))
    # What requires nothing any more still takes all that it did.
    relaxed = tuple(fact.removesuffix("[]") for fact in facts if fact.endswith(": requires []"))
    assert sorted(fact for fact in _lost(promised(), facts) if not fact.startswith(relaxed)) == []


def _lost(old, new):
    """The config may come to take more types. What we write may not, as its readers would be surprised."""

    def types(facts):
        found = (re.fullmatch(r"(schema config\b\S*): is (?!always)(.*)", fact) for fact in facts)
        return {(match[1], name) for match in found if match for name in match[2].split(" or ")}

    taken = types(new)
    return {fact for fact in old - new if not (types([fact]) and types([fact]) <= taken)}


def _flags(*options):
    return set(command_facts("c", click.Command("c", params=list(options))))


def _shape(place="schema check", /, **schema):
    return set(schema_facts(place, schema, schema))


def _signature(function):
    return set(callable_facts("f", function))


def _choice(*words, **more):
    return click.Option(["--format"], type=click.Choice(words), **more)


TEXT, NUMBER, EITHER = {"type": "string"}, {"type": "integer"}, {"type": ["string", "integer"]}
FLAGS = _flags(_choice("text", "json", default="text"))
SHAPE = _shape(properties={"a": TEXT}, required=["a"])
SIGNATURE = _signature(lambda a, b=1: None)


@pytest.mark.parametrize(
    ("old", "new", "is_kept"),
    [
        (FLAGS, _flags(_choice("text", "json", "csv", default="text"), click.Option(["--new"])), True),
        (FLAGS, _flags(_choice("text", default="text")), False),
        (FLAGS, _flags(_choice("text", "json", default="json")), False),
        (FLAGS, _flags(_choice("text", "json", default="text"), click.Option(["-n"], required=True)), False),
        (SHAPE, _shape(properties={"a": TEXT, "b": TEXT}, required=["a", "b"]), True),
        (SHAPE, _shape(properties={"a": {"$ref": "#/text"}}, required=["a"], text=TEXT), True),
        (SHAPE, _shape(properties={"a": NUMBER}, required=["a"]), False),
        (SHAPE, _shape(properties={"a": TEXT}), False),
        (SHAPE, _shape(properties={"a": TEXT}, anyOf=[{"required": ["a"]}, {"required": ["b"]}]), False),
        (_shape(**TEXT), _shape(**EITHER), False),
        (_shape("schema config", **TEXT), _shape("schema config", **EITHER), True),
        (_shape("schema config", **EITHER), _shape("schema config", anyOf=[TEXT, NUMBER]), True),
        (_shape("schema config", **EITHER), _shape("schema config", **TEXT), False),
        (SIGNATURE, _signature(lambda a, b=1, *, c=2: None), True),
        (SIGNATURE, _signature(lambda a, c=2, b=1: None), False),
        (SIGNATURE, _signature(lambda a, b=1, *, c: None), False),
    ],
)
def test_an_addition_keeps_the_facts_and_a_change_loses_one(old, new, is_kept):
    assert (not _lost(old, new)) == is_kept


@pytest.mark.parametrize(
    ("line", "code"),
    [
        ("", 1),
        ("check Leek.md", 0),
        ("check warned.md", 0),
        ("check warned.md --strict", 1),
        ("check --exit-zero", 0),
        ("check --staged", 0),
        ("check --write-baseline", 0),
        ("check --select no-such-rule", 2),
        ("check no-such.md", 2),
        ("fix", 1),
        ("fix warned.md", 0),
        ("--fix warned.md", 0),
        ("fix warned.md --dry-run", 1),
        ("fix Leek.md --dry-run", 0),
        ("mv Leek.md Onion.md", 0),
        ("mv Leek.md Onion.md --dry-run", 0),
        ("mv Leek.md broken.md", 2),
        ("rename link Nowhere Leek.md", 0),
        ("rename link Nowhere Leek.md --dry-run", 0),
        ("rename link Nowhere no-such.md", 2),
        ("rename tag no-such other", 2),
        ("rename property no-such other", 2),
        ("rm warned.md", 0),
        ("rm warned.md --dry-run", 0),
        ("rm Leek.md", 2),
        ("rm Leek.md --unlink", 0),
        ("fix --interactive", 2),
        ("check --format grouped", 1),
        ("check --format note", 1),
        ("agent-hook no-such", 0),
        ("undo", 2),
        ("links", 0),
        ("status", 0),
        ("status --min-score 100", 1),
        ("review --stale-days 0 --today 2100-01-01", 0),
        ("review --stamp no-such", 2),
        ("rule", 0),
        ("init", 0),
        ("--version", 0),
    ],
)
def test_exit_codes(box, line, code):
    box.commit({"Leek.md": "Leek\n", "warned.md": "> [!note]Hi\n", "broken.md": "[[Nowhere]] [[Leek]]\n"})
    assert box.run(*line.split()).code == code


@pytest.mark.parametrize(("failure", "code"), [(ZeroDivisionError, 3), (KeyboardInterrupt, 130)])
def test_exit_codes_of_a_bug_and_an_interruption(monkeypatch, failure, code):
    def fail(**flags):
        raise failure

    monkeypatch.setattr(cli.get_command(click.Context(cli), "rule"), "callback", fail)
    assert run(["rule"]) == code

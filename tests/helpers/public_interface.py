"""Everything public, as one-line facts. An addition only adds facts; a removal or a change loses one.

Run this file to add today's facts to compatibility/promises.txt. It never takes one out.
"""

import dataclasses
import inspect
import json
import os
import re
import shutil
import tempfile
from pathlib import Path

import click
from ruamel.yaml import YAML

import vault_lint
from sandbox import PROJECT, Sandbox
from vault_lint.cli import cli

PROMISES = PROJECT / "tests/compatibility/promises.txt"
_DOCUMENT_SCHEMAS = (
    "baseline",
    "check",
    "config",
    "custodian",
    "judge",
    "links",
    "plan",
    "review",
    "rules",
    "status",
)
_BREAKDOWN = re.compile(r"(by_\w+|\.top|\.namespaces)$")
_JSON_TYPES = {dict: "object", list: "array", str: "string", bool: "boolean", int: "number", float: "number"}


def promised():
    return set(PROMISES.read_text("utf-8").splitlines())


def command_facts(name, command):
    yield f"command {name}"
    arguments = [param for param in command.params if isinstance(param, click.Argument)]
    # An argument's name in the code is private; its position is not.
    spellings = {
        param: [f"argument {arguments.index(param) + 1}"] if param in arguments else param.opts
        for param in command.params
    }
    yield f"command {name}: requires {[spellings[param] for param in command.params if param.required]}"
    for param in command.params:
        for spelling in spellings[param]:
            about = f"command {name} {spelling}"
            count = 0 if getattr(param, "is_flag", False) else param.nargs
            yield f"{about}: takes {'any number' if count < 0 else count}"
            if param.multiple:
                yield f"{about}: repeats"
            if count and isinstance(param.default, str | int):
                yield f"{about}: defaults to {param.default}"
            yield from (f"{about}: accepts {choice}" for choice in getattr(param.type, "choices", ()))
    for subcommand in getattr(command, "commands", {}).values():
        yield from command_facts(f"{name} {subcommand.name}", subcommand)


def schema_facts(place, schema, root):
    """References are followed, so that moving a part into `$defs` changes nothing."""
    if not isinstance(schema, dict):
        return
    if reference := schema.get("$ref"):
        file, _, pointer = reference.partition("#")
        target = other_root = _schema(file.rpartition(":")[2].removesuffix(".schema.json")) if file else root
        for step in pointer.split("/")[1:]:
            target = target[step]
        yield from schema_facts(place, target, other_root)
    if kind := schema.get("type"):
        yield f"{place}: is {kind if isinstance(kind, str) else ' or '.join(sorted(kind))}"
    if "const" in schema:
        yield f"{place}: equals {json.dumps(schema['const'])}"
    yield from (f"{place}: may be {json.dumps(value)}" for value in schema.get("enum", ()))
    yield from (f"{place}.{key}: is always there" for key in schema.get("required", ()))
    parts = [(f".{key}", part) for key, part in schema.get("properties", {}).items()]
    parts += [
        ("[]", schema.get("items")),
        (".*", schema.get("additionalProperties")),
        ("", schema.get("then")),
    ]
    parts += [("", part) for part in schema.get("allOf", ())]
    # A choice between keys, such as `min` or `max`, promises neither.
    parts += [
        ("", part) for key in ("anyOf", "oneOf") for part in schema.get(key, ()) if [*part] != ["required"]
    ]
    for step, part in parts:
        yield from schema_facts(place + step, part, root)


def shape_facts(place, value):
    """The keys of a breakdown are the vault's own words, and so no promise."""
    if value is not None:
        yield f"{place}: is {_JSON_TYPES[type(value)]}"
    if isinstance(value, list):
        for item in value:
            yield from shape_facts(f"{place}[]", item)
    elif isinstance(value, dict) and not _BREAKDOWN.search(place):
        for key, item in value.items():
            yield from shape_facts(f"{place}.{key}", item)


def callable_facts(name, function):
    parameters = [one for one in inspect.signature(function).parameters.values() if one.name != "self"]
    needed = [one.name for one in parameters if one.default is one.empty and one.kind != one.VAR_POSITIONAL]
    yield f"python {name}(): requires {needed}"
    for number, one in enumerate(parameters, 1):
        how = one.kind.description + ("" if one.kind == one.KEYWORD_ONLY else f" {number}")
        default = "" if one.default is one.empty else f"={one.default!r}"
        yield f"python {name}({one.name}{default}): is {how}"


def python_facts():
    for name in vault_lint.__all__:
        thing = getattr(vault_lint, name)
        yield f"python {name}"
        if inspect.isfunction(thing):
            yield from callable_facts(name, thing)
        elif dataclasses.is_dataclass(thing):
            for number, field in enumerate(dataclasses.fields(thing), 1):
                yield f"python {name}.{field.name}: is field {number}"
        elif inspect.isclass(thing):
            for member, value in vars(thing).items():
                if isinstance(value, property):
                    yield f"python {name}.{member}: is a property"
                elif inspect.isfunction(value) and not member.startswith("_"):
                    yield from callable_facts(f"{name}.{member}", value)


def _schema(name):
    return json.loads((PROJECT / f"schemas/{name}.schema.json").read_text("utf-8"))


def _yaml(name):
    return YAML(typ="safe").load(PROJECT / name)


def current_facts(box):
    context = click.Context(cli)
    for name in cli.list_commands(context):
        yield from command_facts(name, cli.get_command(context, name))
    for rule in box.run("rule", "--format", "json").json["rules"]:
        yield f"rule {rule['name']}: defaults to {rule['default']}"
    for file in (PROJECT / "schemas").glob("*.schema.json"):
        yield f"schema {file.name.removesuffix('.schema.json')}"
    for name in _DOCUMENT_SCHEMAS:
        yield from schema_facts(f"schema {name}", _schema(name), _schema(name))
    # The schema of `status` leaves a profile's sections open, so the example vaults show their shape.
    for profile in ("memory-mason", "mif", "mnemo", "projects"):
        shutil.copytree(PROJECT / "examples" / profile, box.root / profile)
        report = box.run("status", "--format", "json", "--today", "2026-06-01", cwd=profile).json
        yield from shape_facts(f"status of {profile}: sections", report["sections"])
    yield from (f"hook {hook['id']}" for hook in _yaml(".pre-commit-hooks.yaml"))
    for name, spec in _yaml("action.yml")["inputs"].items():
        yield f"action input {name}: defaults to {spec.get('default')!r}"
    yield from python_facts()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.environ["HOME"] = os.environ["USERPROFILE"] = folder
        facts = promised() | set(current_facts(Sandbox(Path(folder, "vault"))))
    PROMISES.write_bytes("".join(f"{fact}\n" for fact in sorted(facts)).encode())

"""Findings in the formats of CI: GitHub's workflow commands, GitLab's Code Quality and SARIF."""

import hashlib
import json
import re
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from typing import Any
from urllib.parse import quote

from vault_lint import __version__
from vault_lint.model.diagnostic import Identity, identity
from vault_lint.model.text import counted, encode
from vault_lint.profiles import all_rules
from vault_lint.reports.markdown import render_markdown, render_note
from vault_lint.reports.report import Report
from vault_lint.reports.rule_pages import manual_of, render_rule, render_rules_markdown
from vault_lint.reports.terminal import printable, to_json
from vault_lint.reports.text import summary_lines
from vault_lint.rules.rule import Rule
from vault_lint.workspace.results import Located

_MAX_SUMMARY_BYTES = 1024 * 1024  # GitHub rejects a larger one entirely
_MAX_MESSAGE = 4096
_IN_MESSAGE = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_IN_PROPERTY = {**_IN_MESSAGE, **str.maketrans({":": "%3A", ",": "%2C"})}
_GITLAB_LEVELS = {"error": "major", "warning": "minor", "info": "info"}
MAX_RESULTS = 25_000  # GitHub refuses a run with more
_MAX_DESCRIPTION = 1024
_SARIF_SCHEMA = "https://json.schemastore.org/sarif-2.1.0.json"
_SARIF_LEVELS = {"error": "error", "warning": "warning", "info": "note", "off": "warning"}


# Findings for GitHub Actions: workflow commands that become annotations, and a job summary.


def _render_github(report: Report) -> str:
    """Return the annotations, errors first, since GitHub shows only the first few."""
    return "\n".join([*map(_annotation, report.errors_first()), *summary_lines(report)]) + "\n"


def _annotation(located: Located) -> str:
    finding = located.finding
    properties = {
        "title": f"vault-lint ({finding.rule})",
        "file": located.repo_path,
        "line": finding.line,
        "endLine": finding.end_line,
    }
    if finding.end_line == finding.line and finding.end_column > finding.column:
        properties |= {"col": finding.column, "endColumn": finding.end_column}
    listed = ",".join(f"{key}={str(value).translate(_IN_PROPERTY)}" for key, value in properties.items())
    # The log shows an annotation's message alone, so the message repeats the place.
    message = printable(f"{located.repo_path}:{finding.line}:{finding.column}: {finding.message}")
    return f"::{finding.severity} {printable(listed)}::{message[:_MAX_MESSAGE].translate(_IN_MESSAGE)}"


def add_to_job_summary(report: Report, file: str) -> None:
    """Append the report as Markdown. What is there already counts towards the size limit."""
    # Paths are from the repository's top, as in the annotations.
    findings = [
        found._replace(finding=replace(found.finding, path=found.repo_path)) for found in report.findings
    ]
    with open(file, "ab") as summary:
        gap = "\n" if summary.tell() else ""
        room = _MAX_SUMMARY_BYTES - summary.tell() - len(gap)
        if text := render_markdown(report._replace(findings=findings), room):
            summary.write((gap + text).encode())


# Findings as a GitLab Code Quality report.


def _render_gitlab(report: Report) -> str:
    """Return the report. GitLab matches findings by fingerprint, so each is unique and has no line."""
    seen: Counter[Identity] = Counter()
    entries = []
    for located in report.findings:
        finding, key = located.finding, identity(located.diagnostic)._replace(path=located.repo_path)
        seen[key] += 1
        entries.append(
            {
                "description": finding.message,
                "check_name": finding.rule,
                "fingerprint": hashlib.sha256(json.dumps([*key, seen[key]]).encode()).hexdigest(),
                "severity": _GITLAB_LEVELS[finding.severity],
                "location": {
                    "path": located.repo_path,
                    "lines": {"begin": finding.line, "end": finding.end_line},
                },
            }
        )
    return to_json(entries)


# Findings as SARIF 2.1.0, within what GitHub's code scanning accepts.


def _render_sarif(report: Report) -> str:
    findings = report.errors_first()[:MAX_RESULTS]
    rules = {located.finding.rule: all_rules()[located.finding.rule] for located in findings}
    names = sorted(rules)
    invocation: dict[str, Any] = {"executionSuccessful": True}
    if missing := len(report.findings) - len(findings):
        text = f"Left out {counted(missing, 'finding')} past the limit of {MAX_RESULTS:,}."
        invocation["toolExecutionNotifications"] = [{"level": "warning", "message": {"text": text}}]
    driver = {"name": "vault-lint", "version": __version__, "rules": [_rule(rules[name]) for name in names]}
    run = {
        "tool": {"driver": driver},
        "invocations": [invocation],
        "columnKind": "unicodeCodePoints",
        # No fingerprints: GitHub's upload action computes the only one that counts.
        "results": [_result(located, names.index(located.finding.rule)) for located in findings],
    }
    return to_json({"$schema": _SARIF_SCHEMA, "version": "2.1.0", "runs": [run]})


def _rule(rule: Rule) -> dict[str, Any]:
    return {
        "id": rule.name,
        "shortDescription": {"text": rule.summary[:_MAX_DESCRIPTION]},
        "fullDescription": {"text": " ".join(manual_of(rule).prose.split())[:_MAX_DESCRIPTION]},
        "help": {"text": render_rule(rule), "markdown": render_rules_markdown(rule)},
        "defaultConfiguration": {"level": _SARIF_LEVELS[rule.default]},
    }


def _result(located: Located, rule_index: int) -> dict[str, Any]:
    finding = located.finding
    region = {"startLine": finding.line}
    if (finding.end_line, finding.end_column) != (finding.line, finding.column):
        region |= {
            "startColumn": finding.column,
            "endLine": finding.end_line,
            "endColumn": finding.end_column,
        }
    file = {"uri": quote(encode(located.repo_path)), "uriBaseId": "%SRCROOT%"}
    return {
        "ruleId": finding.rule,
        "ruleIndex": rule_index,
        "level": _SARIF_LEVELS[finding.severity],
        "message": {"text": _plain(finding.message)},
        "locations": [{"physicalLocation": {"artifactLocation": file, "region": region}}],
    }


def _plain(message: str) -> str:
    """Escape a message. Even in plain text, SARIF reads `{0}` as a placeholder and `[a](b)` as a link."""
    text = printable(message).replace("{", "{{").replace("}", "}}")
    return re.sub(r"[\\\[\]]", r"\\\g<0>", text) if "](" in text else text


RENDERERS: dict[str, Callable[[Report], str]] = {
    "github": _render_github,
    "gitlab": _render_gitlab,
    "sarif": _render_sarif,
    "markdown": render_markdown,
    "note": render_note,
}

"""Findings as SARIF 2.1.0, within what GitHub's code scanning accepts."""

import re
from typing import Any
from urllib.parse import quote

from vault_lint import __version__
from vault_lint.engine.results import Located
from vault_lint.model.text import counted, encode
from vault_lint.profiles import all_rules
from vault_lint.reports.json_output import to_json
from vault_lint.reports.report import Report
from vault_lint.reports.rule_pages import render_rule, render_rules_markdown
from vault_lint.reports.terminal import printable
from vault_lint.rules.manual import manual_of
from vault_lint.rules.rule import Rule

MAX_RESULTS = 25_000  # GitHub refuses a run with more
_MAX_DESCRIPTION = 1024
_SCHEMA = "https://json.schemastore.org/sarif-2.1.0.json"
_LEVELS = {"error": "error", "warning": "warning", "info": "note", "off": "warning"}


def render_sarif(report: Report) -> str:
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
    return to_json({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]})


def _rule(rule: Rule) -> dict[str, Any]:
    return {
        "id": rule.name,
        "shortDescription": {"text": rule.summary[:_MAX_DESCRIPTION]},
        "fullDescription": {"text": " ".join(manual_of(rule).prose.split())[:_MAX_DESCRIPTION]},
        "help": {"text": render_rule(rule), "markdown": render_rules_markdown(rule)},
        "defaultConfiguration": {"level": _LEVELS[rule.default]},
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
        "level": _LEVELS[finding.severity],
        "message": {"text": _plain(finding.message)},
        "locations": [{"physicalLocation": {"artifactLocation": file, "region": region}}],
    }


def _plain(message: str) -> str:
    """Escape a message. Even in plain text, SARIF reads `{0}` as a placeholder and `[a](b)` as a link."""
    text = printable(message).replace("{", "{{").replace("}", "}}")
    return re.sub(r"[\\\[\]]", r"\\\g<0>", text) if "](" in text else text

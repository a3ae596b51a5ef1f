"""Findings as a GitLab Code Quality report."""

import hashlib
import json
from collections import Counter

from vault_lint.engine.identity import Identity, identity
from vault_lint.reports.json_output import to_json
from vault_lint.reports.report import Report

_SEVERITIES = {"error": "major", "warning": "minor", "info": "info"}


def render_gitlab(report: Report) -> str:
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
                "severity": _SEVERITIES[finding.severity],
                "location": {
                    "path": located.repo_path,
                    "lines": {"begin": finding.line, "end": finding.end_line},
                },
            }
        )
    return to_json(entries)

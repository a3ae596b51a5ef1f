"""Versioned JSON. Each document has a JSON Schema in schemas/."""

import json
from typing import Any

from vault_lint.model.diagnostic import Finding
from vault_lint.model.text import regex
from vault_lint.reports.report import Report
from vault_lint.reports.terminal import UNICODE_CONTROLS

# What JSON lets through and a terminal or a CI runner would act on, and stray bytes.
_UNSAFE = regex(f"[{UNICODE_CONTROLS}\ud800-\udfff]|#(?=#\\[)")


def to_json(document: Any, *, indent: int | None = None) -> str:
    text = json.dumps(document, ensure_ascii=False, indent=indent)
    return _UNSAFE.sub(lambda found: f"\\u{ord(found[0]):04x}", text) + "\n"


def finding_json(finding: Finding) -> dict[str, Any]:
    return {name: getattr(finding, name) for name in Finding.__slots__}


def render_json(report: Report) -> str:
    summary = {
        "files": report.files,
        "errors": report.counts.get("error", 0),
        "warnings": report.counts.get("warning", 0),
    }
    findings = [finding_json(located.finding) for located in report.findings]
    return to_json({"version": 1, "summary": summary, "findings": findings})

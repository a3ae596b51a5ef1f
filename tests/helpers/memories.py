"""Short ways to write MIF memories in tests."""

BUNDLE = {".mif/config.yaml": 'mif_version: "1.0.0"\n'}


def uid(number):
    return f"5d2c8a17-40be-4f6a-b3d9-{number:012x}"


def memory(number, more="", body="Text.\n", *, id=None, created="2026-01-01T00:00:00Z", title=None):
    """Valid in every dialect. `more` starts on line 6."""
    head = f"id: {id or uid(number)}\ntype: semantic\ntitle: {title or f'M{number}'}\ncreated: {created}\n"
    return f"---\n{head}{more}---\n\n{body}"


def edges(*pairs):
    """The first edge's type is on line 7, and its target on line 8."""
    return "relationships:\n" + "".join(f"  - type: {kind}\n    target: {target}\n" for kind, target in pairs)


def mirror(*pairs):
    return "Text.\n\n## Relationships\n\n" + "".join(f"- {kind} [It]({target})\n" for kind, target in pairs)


def concept(number, *pairs):
    """A MIF 1.x concept whose edges are mirrored."""
    return memory(number, edges(*pairs), mirror(*pairs))


def graded(box, *args):
    """The findings of `check`, as (path, line, rule, severity)."""
    return [(one["path"], one["line"], one["rule"], one["severity"]) for one in box.report(*args)]

"""The status report as JSON, which schemas/status.schema.json describes. Nothing in it is capped."""

from collections.abc import Callable, Iterable
from typing import Any

from vault_lint.engine.workspace import shown_path
from vault_lint.health.status import Status
from vault_lint.model.section import Block, Breakdown, Cell, Datum, Figures, Items, Table
from vault_lint.reports.json_output import to_json


def blocks_json(blocks: Iterable[Block], show_path: Callable[[str], str]) -> dict[str, Any]:
    def plain(value: Any, is_path: bool) -> Any:
        value = value.value if isinstance(value, Cell) else value
        return show_path(value) if is_path and value is not None else value

    found: dict[str, Any] = {}
    for block in blocks:
        if isinstance(block, Figures):
            found.update((figure.key, figure.value) for figure in block.items)
        elif isinstance(block, Breakdown):
            found[block.key] = dict(block.counts)
        elif isinstance(block, Items):
            found[block.key] = [plain(item, block.paths) for item in block.items]
        elif isinstance(block, Table):
            cells = (zip(block.columns, row, strict=True) for row in block.rows)
            found[block.key] = [
                {column.key: plain(value, column.kind == "path") for column, value in row} for row in cells
            ]
        elif isinstance(block, Datum):
            found[block.key] = block.value
    return found


def render_status_json(status: Status) -> str:
    score, show_path = status.score, status.show_path
    return to_json(
        {
            "version": 1,
            "profile": status.workspace.profile.name,
            "vault": shown_path(status.workspace.root),
            "date": status.today.isoformat(),
            "score": score.value,
            "band": score.band.name,
            "deductions": [
                {"key": one.key, "reason": one.reason, "count": one.amount, "points": round(one.points, 2)}
                for one in score.deductions
            ],
            "sections": {section.key: blocks_json(section.blocks, show_path) for section in status.sections},
            "actions": [action._asdict() for action in status.actions],
        }
    )

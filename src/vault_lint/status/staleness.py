"""The section on how long notes have gone without a re-read."""

from vault_lint.common.sections import (
    LIST_CAP,
    Block,
    Breakdown,
    Datum,
    Figure,
    Figures,
    Remark,
    Section,
    Tone,
    Verbatim,
    count_figure,
)
from vault_lint.profiles.blocks import bad_dates_table
from vault_lint.review.due import due_table
from vault_lint.rules.schedule import FALLBACK_DAYS
from vault_lint.status.facts import StatusFacts

_BANDS: dict[str, Tone] = {"Fresh": "good", "Due soon": "info", "Overdue": "warning", "Long overdue": "error"}


def staleness_section(facts: StatusFacts) -> Section:
    bands, labels = dict.fromkeys(_BANDS, 0), list(_BANDS)
    for clock in facts.clocks:
        bands[labels[clock.band]] += 1
    default = FALLBACK_DAYS if facts.policy.default_days is None else facts.policy.default_days
    tones = _BANDS if facts.past_set_budget == len(facts.due) else {}  # no alarm over the built-in budget
    figures = (
        count_figure(
            "due_count", "Overdue notes", len(facts.due), "warning" if facts.past_set_budget else ""
        ),
        Figure("undated_count", "Without a date", len(facts.undated)),
        Figure("default_budget", "Default budget", default, f"{default} days"),
    )
    blocks: list[Block] = [
        Figures(figures),
        Breakdown("by_band", "By freshness", bands, tones) if facts.clocks else Datum("by_band", bands),
        due_table(facts.due, "Most overdue", LIST_CAP),
        bad_dates_table(facts.bad_dates),
    ]
    if facts.past_set_budget < len(facts.due):
        which = "Overdue notes with the default budget" if facts.past_set_budget else "Overdue notes"
        blocks.append(Remark(Verbatim(f"{which} lower the score only if you set `review.days`.")))
    return Section("staleness", "Staleness", blocks)

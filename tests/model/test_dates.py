import datetime

import pytest

from vault_lint.model.dates import AmbiguousDateError, DateError, read_duration, read_moment


@pytest.mark.parametrize(
    "written",
    [
        *("2026-03-14", "2026/3/14", "2026.03.14", "20260314", 20260314, "2026年3月14日", " 2026-03-14\xa0"),
        *(
            "14 March 2026",
            "14th of March, 2026",
            "Mar. 14, 2026",
            "14-Mar-2026",
            "Saturday, March 14th 2026",
        ),
        *("14/03/2026", "3/14/2026", "14.3.2026", "2026-03-14 Sat", "2026\u201303\u201314"),
        *("2026-03-14 (roughly)", "<2026-03-14 Sat>", "2026-W11-6", "2026년 3월 14일", "\u200e2026-03-14"),
        *("２０２６－０３－１４", "2026-03-14 23:00 CET", "Sat Mar 14 15:04:00 PDT 2026"),
        *("[[2026-03-14]]", "[[Daily/2026-03-14|then]]", [["2026-03-14"]]),
    ],
)
def test_spellings_of_one_day(written):
    moment = read_moment(written)
    assert (moment.at.isoformat(), moment.has_time) == ("2026-03-14T00:00:00+00:00", False)


@pytest.mark.parametrize(
    "written",
    [
        *("2026-03-14T15:04:00Z", "2026-03-14 15:04", "2026-03-14T15:04:00.000", "2026-03-14T17:04+02:00"),
        *("2026-03-14 10:04:00 -0500", "Saturday, March 14th 2026, 3:04:00 pm", "2026-03-14 15:04 UTC"),
        *("Sat Mar 14 2026 16:04:00 GMT+0100 (Central European Time)", "Sat Mar 14 16:04:00 2026 +0100"),
        *("2026-03-14T16:04:00+01:00[Europe/Paris]", "Sat Mar 14 15:04:00 UTC 2026", 1773500640.5),
        *("Sat, 14 Mar 2026 15:04:00 GMT", 202603141504, "20260314T150400Z", 1773500640, 1773500640000),
    ],
)
def test_spellings_of_one_time(written):
    moment = read_moment(written)
    assert (moment.at.isoformat(), moment.has_time) == ("2026-03-14T15:04:00+00:00", True)


def test_an_hour_alone_needs_its_half_of_the_day():
    assert read_moment("14 March 2026 at 3pm").at.hour == 15


def test_the_day_is_the_one_written_whatever_the_zone():
    moment = read_moment("2026-03-14T23:30:00-05:00")
    assert (moment.day, moment.at.day) == (datetime.date(2026, 3, 14), 15)


@pytest.mark.parametrize("written", ["03/04/2026", "4.3.2026", "03-04-2026 10:00"])
def test_day_is_not_guessed_against_month(written):
    with pytest.raises(AmbiguousDateError, match="could be 4 March or 3 April"):
        read_moment(written)


def test_a_day_equal_to_its_month_needs_no_guess():
    assert read_moment("04/04/2026").day == datetime.date(2026, 4, 4)


@pytest.mark.parametrize(
    "written",
    [
        *(
            "2026-02-30",
            "13/13/2026",
            "14/03/26",
            "2026-03",
            2026,
            "soon",
            "{{date}}",
            "",
            True,
            None,
            {},
            1.5,
        ),
        *("2026-03-14 15", "2026-03-14 (or 15)"),
        *("0001-01-01T00:00+05:00", "2026-03-14T10:00+99:00", "2026-03-14 25:00", "9" * 5000),
    ],
)
def test_what_is_no_date(written):
    with pytest.raises(DateError):
        read_moment(written)


@pytest.mark.parametrize(
    ("written", "days"),
    [
        ("P30D", 30),
        ("P2W", 14),
        ("P1Y2M3D", 428),
        ("PT12H", 0.5),
        ("p1dt6h", 1.25),
        ("P0,5D", 0.5),
        ("P0D", 0),
    ],
)
def test_durations(written, days):
    assert read_duration(written) == pytest.approx(days)


@pytest.mark.parametrize("written", ["P", "PT", "P1DT", "30", 30, "P1H", "-P1D", None])
def test_what_is_no_duration(written):
    with pytest.raises(DateError):
        read_duration(written)

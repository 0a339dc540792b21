"""ISO dates are numbers. NumPy counts the days."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from olkcore.io.tables import TableError, tally

DAYS = np.datetime64("1969-12-01") + np.arange(10) * 3001


def table(dates):
    return "day,y\n" + "".join(f"{date},{i % 2}\n" for i, date in enumerate(dates))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("time", "hours", "clock"),
    [
        ("", 0, "local"),
        (" 06:00", 6, "local"),
        ("T06:30:00.000000000", 6.5, "local"),
        ("T06:00:00Z", 6, "utc"),
        (" 06:00:00 UTC", 6, "utc"),
        (" 06:00:00 -0130", 7.5, "utc"),
        (" 06:00:00+02", 4, "utc"),
    ],
)
def test_a_date_is_the_days_since_1970(time, hours, clock, read):
    first = read(table([*(f"{day}{time}" for day in DAYS), "NA"]))
    assert_allclose(first.X[:, 0], [*(DAYS.astype(int) + hours / 24), np.nan], rtol=1e-15)
    assert first.encoding["columns"][0] == {"name": "day", "kind": "number", "dates": clock}
    assert "Missing numbers: 1, written as 'NA'." in first.account


@pytest.mark.filterwarnings("ignore:.*matched by position")
@pytest.mark.parametrize("header", ["day\n", ""])
def test_later_dates_are_on_the_same_scale(header, read):
    first = read(table(DAYS), prepare="scaled")
    days = DAYS.astype(int)
    later = read(header + "1970-01-01\n1970-01-02\n", like=first.encoding)
    assert_allclose(later.X[:, 0], (np.array([0, 1]) - days.mean()) / days.std())


@pytest.mark.parametrize("cell", ["01/02/2024", "2024-02-30", "2024-01-01T00:00Z", "45000"])
def test_a_later_date_must_be_written_likewise(cell, read):
    with pytest.raises(TableError, match=f"line 3: Column 'day' holds dates .*'{cell}'"):
        read(table(["2024-01-01", cell]), like=read(table(DAYS)).encoding)


@pytest.mark.parametrize(
    ("dates", "message"),
    [
        ([*DAYS, "2024-02-30"], "but also '2024-02-30' on line 12"),
        ([*DAYS, "2024-01-01T00:00Z"], "no time zone, but also"),
        ([f"0{i}/02/2024" for i in range(1, 9)], "Write them as 2024-01-31"),
        ([*DAYS[:3]] * 4, "seems to hold dates"),
    ],
)
def test_doubtful_or_few_dates_are_categories(dates, message, read):
    with pytest.warns(UserWarning, match=message):
        assert read(table(dates)).X.shape[1] == len(set(map(str, dates)))


def test_text_gives_categories_and_they_stay_so(read):
    first = read(table(DAYS), text="day")
    assert_array_equal(read(table(DAYS), like=first.encoding).X, np.eye(len(DAYS)))


def test_a_declared_date_is_a_gap(read):
    first = read(table([*DAYS, "9999-12-31"]), missing="9999-12-31")
    assert np.isnan(first.X[-1, 0])
    assert np.isnan(read(table(["9999-12-31"]), like=first.encoding).X[0, 0])


def test_dates_have_no_limit_as_categories_have(read, monkeypatch):
    monkeypatch.setattr(tally, "MAX_CATEGORIES", 8)
    assert read(table(DAYS.repeat(3))).X.shape == (30, 1)

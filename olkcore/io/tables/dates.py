"""Dates and times as ISO 8601 writes them, which is the only way that leaves no doubt."""

import re
from datetime import UTC, datetime, timedelta

_ISO = re.compile(
    r"\d{4}-\d\d-\d\d([T ]\d\d:\d\d(:\d\d(\.\d+)?)?( ?(Z|UTC|[+-]\d\d(:?\d\d){0,2}))?)?",
    re.ASCII,
)
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)

#: What a column's ``dates`` may be, and how to say it.
CLOCKS = {"local": "dates with no time zone", "utc": "dates with a time zone"}


def read_date(text: str) -> tuple[float, str] | None:
    """Return the days since 1970 began and the key of their clock, or None if this is no date.

    >>> read_date("1970-01-03"), read_date("1970-01-03T12:00+06:00"), read_date("03/01/1970")
    ((2.0, 'local'), (2.25, 'utc'), None)
    """
    if not _ISO.fullmatch(text):
        return None
    try:
        moment = datetime.fromisoformat(text.replace("UTC", "Z"))
    except ValueError:
        return None
    clock = "utc" if moment.tzinfo else "local"
    moment = moment.replace(tzinfo=moment.tzinfo or UTC)
    return (moment - _EPOCH) / timedelta(days=1), clock

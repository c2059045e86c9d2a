"""Dates as people write them."""

import re
from collections.abc import Sequence
from datetime import UTC, datetime
from functools import cache

_MONTHS = (
    *("january", "february", "march", "april", "may", "june", "july"),
    *("august", "september", "october", "november", "december"),
)
_NAME = r"(?P<m>[a-z]{3,9})\.?"
_YEAR = r"(?P<y>\d{4}|\d\d)"
_DAY = r"(?P<d>\d\d?)(?:st|nd|rd|th|\.)?"
_TIME = (
    r"(?:(?:t|,? +)(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d(?:\.\d+)?))?"
    r" ?(?P<half>[ap]m)?(?: ?(?:z|utc|gmt))?)?"
)
#: `a` and `b` are the day and the month, in an order that only the whole column can show.
_FORMS = (
    r"(?P<y>\d{4})[-/.](?P<m>\d\d?)[-/.](?P<d>\d\d?)",
    rf"(?P<a>\d\d?)[-/](?P<b>\d\d?)[-/]{_YEAR}",
    r"(?P<d>\d\d?)\. ?(?P<m>\d\d?)\. ?(?P<y>\d{4})",
    r"(?P<d>\d\d)\.(?P<m>\d\d)\.(?P<y>\d\d)",
    rf"(?:[a-z]{{3,9}}, )?{_DAY}[- /]?{_NAME},?[- /]?{_YEAR}",
    rf"(?:[a-z]{{3,9}}, )?{_NAME} {_DAY},? {_YEAR}",
    r"(?P<y>(?:1[6-9]|2[01])\d\d)[-/](?P<m>\d\d)",
    r"(?P<m>\d\d?)/(?P<y>(?:1[6-9]|2[01])\d\d)",
    rf"{_NAME}[- ](?P<y>\d{{4}})",
    r"(?P<y>\d{4})[- ]?q(?P<q>[1-4])",
    r"q(?P<q>[1-4])[- ](?P<y>\d{4})",
)
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


@cache
def _patterns() -> list[re.Pattern[str]]:
    return [re.compile(form + _TIME, re.ASCII) for form in _FORMS]


def _days(moment: datetime) -> float:
    return (moment.replace(tzinfo=moment.tzinfo or UTC) - _EPOCH).total_seconds() / 86_400


def parse_date(text: str, order: str) -> float | None:
    """Days since 1970-01-01. `order`, dmy or mdy, says how to read 01/02/2024."""
    try:
        if len(text) >= 10 and text[4] == text[7] == "-":
            return _days(datetime.fromisoformat(text))
    except ValueError:
        pass
    text = " ".join(text[:80].lower().split())
    match = next(filter(None, (pattern.fullmatch(text) for pattern in _patterns())), None)
    if not match:
        return None
    part = match.groupdict()
    if "a" in part:
        part[order[0]], part[order[1]] = part["a"], part["b"]
    month = part.get("m") or str(3 * int(part["q"]) - 2)
    if not month.isdigit():
        month = next((str(n) for n, name in enumerate(_MONTHS, 1) if name.startswith(month)), "0")
    year = int(part["y"])
    if len(part["y"]) == 2:
        year += 1900 if year >= 69 else 2000
    hour = int(part["hour"] or 0)
    if part["half"]:
        hour = hour % 12 + 12 * (part["half"] == "pm")
    try:
        moment = datetime(year, int(month), int(part.get("d", 1)), hour, int(part["minute"] or 0))
    except ValueError:
        return None
    return (round(_days(moment) * 86_400) + float(part["second"] or 0)) / 86_400


def parse_dates(texts: Sequence[str], order: str | None) -> tuple[list[float | None], int | None]:
    """Each text's date, and the position of one that is in doubt if both orders fit equally."""
    days = [parse_date(text, order or "dmy") for text in texts]
    if order or not any(re.match(r"\d\d?[-/]\d\d?[-/]", text) for text in texts):
        return days, None
    others = [parse_date(text, "mdy") for text in texts]
    if days.count(None) != others.count(None):
        return min(days, others, key=lambda dates: dates.count(None)), None
    return days, next((i for i, day in enumerate(days) if day != others[i]), None)

"""Dates and timestamps, as microseconds since 1970."""

import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta

from verify.kernel.errors import BadInput, quoted

# How each month's name starts in English, German, French, Spanish, Italian, Portuguese and Dutch.
_MONTHS = (
    "jan|jän|ene|gen", "feb|fév|fev", "mar|mär|mrz|mrt|maa", "apr|avr|abr", "may|mai|mag|mei", "jun|juin|giu",
    "jul|juil|lug", "aug|aoû|ago", "sep|set", "oct|okt|ott|out", "nov", "dec|dez|déc|dic",
)  # fmt: skip
_NAME = rf"(?P<month>(?:{'|'.join(_MONTHS)})[a-zç]*)\.?"
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|\.)?"
_YEAR = r"(?P<year>\d{4}|\d\d)"
_REST = r"(?:(?:T|,? +|_)(?P<clock>\d.*)|(?P<zone>Z|[+-]\d\d:\d\d))?"
_YEAR_FIRST, _DAY_AND_MONTH, *_NAMED_MONTH = (
    pattern + _REST
    for pattern in (
        r"(?P<year>\d{4})[-/.年년] ?(?P<month>\d\d?)[-/.月월] ?(?P<day>\d\d?)[.日일]?",
        # 1.2.10 is a version number.
        rf"(?!\d\.\d\d?\.\d\d$)(?P<month>\d\d?)(?P<mark>[-/.]) ?(?P<day>\d\d?)(?P=mark) ?{_YEAR}\.?",
        rf"{_WEEKDAY}{_DAY}[-/ ]?{_NAME}[-/, ]*{_YEAR}",
        rf"{_WEEKDAY}{_NAME}[-/ ]{_DAY}[-/, ]+{_YEAR}",
    )
)
_COMPACT = r"(?P<year>(?:19|20)\d\d)(?P<month>0[1-9]|1[0-2])(?P<day>[0-2]\d|3[01])" + _REST
_FORMS = (_YEAR_FIRST, _DAY_AND_MONTH, *_NAMED_MONTH, _COMPACT)
_MONTH_ALONE = (r"(?P<year>\d{4})[-/](?P<month>\d\d)", rf"{_NAME}[-/ ](?P<year>\d{{4}})")
_CLOCK = r"(\d\d?)(:[\d:.,]+)? *(?:([ap])\.?m\.?)? *(?:(?:UTC|GMT|Z)?([+-][\d:]+)|(UTC|GMT|Z))?"
_ANY_FORM = "|".join(re.sub(r"\(\?P<\w+>", "(?:", form.replace("(?P=mark)", "[-/.]")) for form in _FORMS)
_FLAGS = re.ASCII | re.IGNORECASE
_LOCAL_EPOCH, _EPOCH = datetime(1970, 1, 1), datetime(1970, 1, 1, tzinfo=UTC)
_SERIAL = re.compile(r"[0-9]{5}(?:\.[0-9]+)?")  # a spreadsheet's count of days; four digits may be a year
_SERIAL_EPOCH = datetime(1899, 12, 30)
_MICROSECOND = timedelta(microseconds=1)
_FIRST_SHORT_YEAR = 1969  # as in POSIX


def date_count(texts: list[str]) -> int:
    """How many are shaped like a date, valid or not."""
    long_enough = [text for text in texts if len(text) >= len("1/1/24")]
    return sum(map(bool, map(re.compile(_ANY_FORM, _FLAGS).fullmatch, long_enough)))


def may_be_dates(texts: list[str]) -> bool:
    """Whether any is like Feb-24, which has too little of a date to be read."""
    name = rf"(?:{'|'.join(_MONTHS)})\b"
    mixed = (text for text in texts if re.search(r"\d", text) and re.search("[a-zA-Z]{3}", text))
    return any(re.search(rf"\d[-. ]+{name}|\b{name}[- ]+\d", text, _FLAGS) for text in mixed)


def reads_both_ways(text: str) -> bool:
    """Whether it is like 11/6/18, where nothing says which of day and month is first."""
    return bool(re.fullmatch(_DAY_AND_MONTH, text, _FLAGS))


def has_short_year(text: str) -> bool:
    return len(_parts(text).get("year", "")) == 2


def read_date(text: str, day_first: bool = False) -> datetime:
    if text[4:5] == "-" and text[10:11] in ("", "T", " "):
        try:
            return datetime.fromisoformat(text)
        except ValueError:
            pass
    if _SERIAL.fullmatch(text):
        return _SERIAL_EPOCH + timedelta(seconds=round(float(text) * 86_400))
    try:
        return datetime.fromisoformat(_as_iso(_parts(text), day_first and reads_both_ways(text)))
    except (KeyError, ValueError):
        raise BadInput(f"{quoted(text)} is not a date such as 2024-12-31 or 2024-12-31T18:00") from None


def readings(text: str) -> list[datetime]:
    """Every date that the text can mean; at least one."""
    found = []
    for day_first in (False, True) if reads_both_ways(text) else ():
        with suppress(BadInput):
            found.append(read_date(text, day_first))
    return found or [read_date(text)]


def microseconds(moment: datetime) -> int:
    return (moment - (_LOCAL_EPOCH if moment.tzinfo is None else _EPOCH)) // _MICROSECOND


def _parts(text: str) -> dict[str, str]:
    matches = (re.fullmatch(form, text, _FLAGS) for form in (*_FORMS, *_MONTH_ALONE))
    return next((match.groupdict("") for match in matches if match), {})


def _as_iso(parts: dict[str, str], day_first: bool) -> str:
    year, month, day = int(parts["year"]), parts["month"], parts.get("day", "1")
    if len(parts["year"]) == 2:
        year = _FIRST_SHORT_YEAR + (year - _FIRST_SHORT_YEAR) % 100
    if month.isalpha():
        month = next(str(number) for number, starts in enumerate(_MONTHS, 1) if re.match(starts, month.lower()))
    if day_first:
        day, month = month, day
    return f"{year:04}-{month:0>2}-{day:0>2}T{_iso_clock(parts.get('clock') or '0' + parts.get('zone', ''))}"


def _iso_clock(text: str) -> str:
    if not (match := re.fullmatch(_CLOCK, " ".join(text.split()), _FLAGS)):
        return text
    hour, minutes, half, offset, utc = match.groups("")
    minutes = re.sub(r":(\d)(?!\d)", r":0\1", minutes)
    if half:
        hour = str(int(hour) % 12 + 12 * (half.lower() == "p"))
    return f"{hour:0>2}{minutes}{'Z' if utc else offset}"

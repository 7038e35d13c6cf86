"""A table's times, as an axis."""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from datetime import datetime, timedelta

from verify.results.scales import Scale, Tick, tight

_EPOCH, _MICROSECOND = datetime(1970, 1, 1), timedelta(microseconds=1)
_MOST_TICKS = 6
_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
_MONTHS_APART = (1, 2, 3, 6, *(12 * years * 10**k for k in range(4) for years in (1, 2, 5)))


def dates(first: float, last: float) -> Scale | None:
    """From microseconds since 1970. None if fewer than three months begin between the two."""
    try:
        start, end = (_EPOCH + _MICROSECOND * int(moment) for moment in (first, last))
    except OverflowError:  # a zone can move a date out of the calendar
        return None
    begin, stop = (12 * day.year + day.month for day in (start, end))
    months = range(begin - (start.day == 1), stop)  # counted from January of the year 0
    if len(months) < 3:
        return None
    apart = next(n for n in _MONTHS_APART if len(months) <= n * _MOST_TICKS - (n < 12) * n)
    ticks = []
    for year, month in (divmod(count, 12) for count in months if not count % apart):
        moment = (datetime(year, month + 1, 1) - _EPOCH) // _MICROSECOND
        ticks.append(Tick(moment, str(year) if apart >= 12 else f"{_MONTHS[month]} {year}"))
    return Scale(first, last, tuple(ticks))


def numbers(first: float, last: float, are_whole: bool) -> Scale:
    """Years are among them, so no comma parts their thousands."""
    return tight([first, last], lambda value: f"{value:.12g}", least_step=int(are_whole))


def as_written(moments: Sequence[float], label_at: Callable[[int], str]) -> Scale:
    """From rising moments, of which a few are marked with their own cells."""
    first, last = moments[0], moments[-1]
    places = {bisect_left(moments, first + share * (last - first)) for share in (0.12, 0.36, 0.6, 0.84)}
    return Scale(first, last, tuple(Tick(moments[place], label_at(place)) for place in sorted(places)))

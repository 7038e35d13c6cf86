"""What happened in a row, from a name, a number or one indicator per outcome."""

from collections.abc import Callable, Sequence
from functools import lru_cache

from verify.kernel.betting.protocol import Outcome
from verify.kernel.errors import BadInput, quoted
from verify.kernel.exact.numbers import Rational
from verify.tables.cells import Missing, cell_number, folded, number_if_any

BINARY = ("0", "1")
_USUALLY_MISSING = Missing()
_INITIALS = ("n", "y")  # not f and t: T may be a tie


def outcome_reader(outcomes: Sequence[str], missing: Missing = _USUALLY_MISSING) -> Callable[[str], Outcome | None]:
    """Reads a cell's text as an outcome's position, a partial win, or None for no outcome."""
    exact = {name: position for position, name in enumerate(outcomes)}
    meanings = [meaning_of(name) for name in outcomes]
    # With outcomes such as yes,no or 1,2, a 1 that meant "the second" would be a trap.
    is_positional = len(outcomes) == 2 and all(
        number_if_any(name) in (None, position) for name, position in exact.items()
    )

    @lru_cache(maxsize=256)
    def read(text: str) -> Outcome | None:
        if (position := exact.get(text := text.strip())) is not None:
            return position
        if text in missing:
            return None
        if meanings.count(meaning := meaning_of(text)) == 1:
            return meanings.index(meaning)
        if tuple(outcomes) == BINARY and meaning in _INITIALS:
            return _INITIALS.index(meaning)
        if is_positional and (share := number_if_any(text)) is not None and 0 <= share <= 1:
            return _whole_or_partial(share)
        known = ", ".join(outcomes)
        raise BadInput(f"{quoted(text)} is not one of the outcomes ({known}); --outcomes names them")

    return read


def meaning_of(name: str) -> str | Rational:
    """What stays the same in Rain and rain, or in 2 and 2.0."""
    number = None if name.isalpha() else number_if_any(name)
    return folded(name) if number is None else number


def _whole_or_partial(share: Rational) -> Outcome:
    return int(share) if share.denominator == 1 else share


def indicated_outcome(missing: Missing, *texts: str) -> Outcome | None:
    if all(text in missing for text in texts):
        return None
    if not any(text in missing for text in texts):
        shares = [cell_number(text) for text in texts]
        if min(shares) >= 0 and sum(shares) == 1:
            if len(shares) == 2:
                return _whole_or_partial(shares[1])
            if 1 in shares:
                return shares.index(1)
    raise BadInput(f"{quoted(','.join(texts))} does not mark one outcome with 1 and the others with 0")

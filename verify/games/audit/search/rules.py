"""A greedy search, on histograms, for the rules under which forecasts err most in one direction."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, cast

import numpy

from verify.games.audit.bets import Bets, Floats, Mask
from verify.games.audit.search.fits import log_of, sums_by
from verify.games.audit.search.splits import LabelSplits, Splits
from verify.kernel.tallies.selections import ColumnKinds, Everywhere, Rule

_MOST_CONDITIONS, _STARTS, _MOST_RULES = 3, 2, 3
_WORTH_GOING_ON = 7  # in nats; a rule also pays about 5 for its size and its family
_UNLIMITED = 1e6
_PAIRED_COLUMNS, _PAIRED_ROWS_AT_ONCE = 60, 50_000


class Choice(NamedTuple):
    """One condition, by its column's place among the splits and its own number there."""

    column: int
    number: int


class Found(NamedTuple):
    """A selection, and about how many nats it gains beyond what its description costs."""

    selection: Rule | Everywhere
    merit: float
    rows: Mask


def gain(errors: Floats, variances: Floats) -> Floats:
    """About the log capital of the best shift, from the sums of its rows' errors and variances."""
    errors = numpy.maximum(errors, 0)
    return errors**2 / (2 * variances + errors / 4 + 1e-12)


class RuleSearch:
    """Rules for one target and one direction."""

    def __init__(self, splits: Sequence[Splits], kinds: ColumnKinds, errors: Floats, variances: Floats) -> None:
        self._splits, self._kinds, self._errors, self._variances = splits, kinds, errors, variances

    def rules(self) -> Iterator[Found]:
        """The best; then, while they are worth telling, the best for the errors that those before it leave."""
        for number in range(_MOST_RULES):
            best = self._best()
            if number and best.merit < _WORTH_GOING_ON:
                return
            yield best
            if best.merit < _WORTH_GOING_ON:
                return
            # What one shift explains is taken out, so a part of these rows that errs more can still be found.
            shift = self._errors[best.rows].sum() / (self._variances[best.rows].sum() + 1e-12)
            self._errors = self._errors - shift * self._variances * best.rows

    def _best(self) -> Found:
        everywhere = numpy.ones(len(self._errors), bool)
        found = [Found(Everywhere(), float(gain(self._errors.sum(), self._variances.sum())), everywhere)]
        for start in self._best_choices(None)[:_STARTS]:
            choices = [start]
            found.append(self._found(choices))
            while len(choices) < _MOST_CONDITIONS:
                choices = self._refined([*choices, self._best_choices(self._rows(choices))[0]])
                found.append(self._found(choices))
                if found[-1].merit < found[-2].merit - _WORTH_GOING_ON / 2:
                    break
        if pair := self._best_pair():
            found.append(self._found(pair, is_exclusive=True))
        return max(found, key=lambda x: x.merit)

    def _rows(self, choices: Sequence[Choice]) -> Mask:
        return cast(Mask, numpy.all([self._splits[column].holds(number) for column, number in choices], axis=0))

    def _found(self, choices: Sequence[Choice], is_exclusive: bool = False) -> Found:
        by_code = {(x := self._splits[column].conditions[number]).code: x for column, number in choices}
        rule = Rule(tuple(by_code[code] for code in sorted(by_code)), is_exclusive)
        rows = self._sides(choices[0]) * self._sides(choices[1]) < 0 if is_exclusive else self._rows(choices)
        # Not by BLAS, whose threads wait on each other for far longer than this takes when the cores are busy.
        gained = gain((self._errors * rows).sum(), (self._variances * rows).sum())
        return Found(rule, float(gained) + log_of(rule.weight(self._kinds)), rows)

    def _merits(self, splits: Splits, rows: numpy.typing.NDArray[numpy.intp] | None) -> Floats:
        bins, values = splits.bins, (self._errors, self._variances)
        if rows is not None:
            bins, values = bins[rows], (self._errors[rows], self._variances[rows])
        return gain(*(splits.held(sums_by(bins, x, splits.bin_count)) for x in values)) + splits.priors

    def _best_choices(self, within: Mask | None) -> list[Choice]:
        """Each column's best condition on these rows, the best first."""
        rows = None if within is None else numpy.flatnonzero(within)
        merits = [self._merits(splits, rows) for splits in self._splits]
        choices = [Choice(column, int(x.argmax())) for column, x in enumerate(merits)]
        return sorted(choices, key=lambda choice: -merits[choice.column][choice.number])

    def _refined(self, choices: list[Choice]) -> list[Choice]:
        """Each threshold moves to where it is best, given the other conditions."""
        for i, (column, _) in enumerate(choices):
            others = numpy.flatnonzero(self._rows(choices[:i] + choices[i + 1 :]))
            choices[i] = Choice(column, int(self._merits(self._splits[column], others).argmax()))
        return choices

    def _sides(self, choice: Choice) -> Floats:
        """1 where the condition holds, and -1 where its opposite does."""
        splits = self._splits[choice.column]
        opposite = (choice.number + len(splits.conditions) // 2) % len(splits.conditions)
        return numpy.subtract(splits.holds(choice.number), splits.holds(opposite), dtype=float)

    def _best_pair(self) -> list[Choice]:
        """Two conditions of which just one holds. Neither shows alone, so all pairs of rough splits are tried."""
        rough = [x for column in range(min(len(self._splits), _PAIRED_COLUMNS)) for x in self._rough_splits(column)]
        columns = numpy.array([choice.column for choice in rough])
        if len(set(columns.tolist())) < 2:
            return []
        sides = numpy.array([self._sides(choice) for choice in rough], numpy.float32)
        products = numpy.zeros((len(rough), len(rough)))
        for start in range(0, len(self._errors), _PAIRED_ROWS_AT_ONCE):
            rows = slice(start, start + _PAIRED_ROWS_AT_ONCE)
            block = sides[:, rows].astype(float)
            products += (block * (self._errors[rows] - self._errors.mean())) @ block.T
        strengths = numpy.where(columns[:, None] < columns, numpy.abs(products), -1)
        pair = [rough[i] for i in divmod(int(strengths.argmax()), len(rough))]
        for moved in (0, 1, 0):
            pair[moved] = self._best_partner(pair[moved].column, self._sides(pair[1 - moved]))
        return pair

    def _rough_splits(self, column: int) -> list[Choice]:
        splits = self._splits[column]
        shares = splits.held(numpy.bincount(splits.bins, minlength=splits.bin_count).astype(float)) / len(splits.bins)
        shares = shares[: len(shares) // 2]
        if isinstance(splits, LabelSplits):
            return [Choice(column, number) for number in numpy.argsort(-shares, kind="stable")[:3].tolist()]
        return list(dict.fromkeys(Choice(column, int(numpy.abs(shares - x).argmin())) for x in (0.25, 0.5, 0.75)))

    def _best_partner(self, column: int, sides: Floats) -> Choice:
        splits = self._splits[column]

        def exclusive(values: Floats) -> Floats:
            outside, inside = (
                splits.held(sums_by(splits.bins, values * (sides == x), splits.bin_count)) for x in (-1, 1)
            )
            return outside + numpy.roll(inside, len(inside) // 2)

        return Choice(column, int((gain(exclusive(self._errors), exclusive(self._variances)) + splits.priors).argmax()))


def rules_for(
    bets: Bets, splits: Sequence[Splits], kinds: ColumnKinds, signs: Sequence[int]
) -> Iterator[tuple[Found, int]]:
    """Rules with their signs. A blank outcome counts as an error the other way."""
    variances = bets.variances
    errors = {1: bets.won - bets.count * bets.p, -1: bets.lost - bets.count * (1 - bets.p)}
    if len(splits) == 1:  # then a bin is as good as a row, and there are far fewer
        only = splits[0]
        variances, errors[1], errors[-1] = (
            sums_by(only.bins, x, only.bin_count) for x in (variances, *errors.values())
        )
        only.bins = numpy.arange(only.bin_count)
    for sign in signs:
        for scale in _scales(bets, sign):
            search = RuleSearch(splits, kinds, scale * errors[sign], scale**2 * variances)
            yield from ((found, sign) for found in search.rules())


def _scales(bets: Bets, sign: int) -> list[float]:
    """Factors for the errors, one for each search. `gain` lets stakes reach 4 times the factor.

    On a mean they reach only 1 over the most that a row can lose. The rule that wins most then takes in rows with no
    error, at little cost. So a second search, with no limit on stakes, says where the error is.
    """
    if not len(bets):
        return []
    if not bets.is_mean:
        return [1]
    return [1 / (4 * max(float(bets.p[-1] if sign > 0 else 1 - bets.p[0]), 1 / _UNLIMITED)), _UNLIMITED]

"""Formulas about a number in a range, played as a game with two outcomes: the ends of the range.

A value between the ends is a partial win, which pays in proportion. So only formulas that are linear in y are played
as they are written. A linear move with mean at most 0 on the two ends has that under every law with the same mean.
"""

from collections.abc import Iterable

from verify.kernel.errors import BadInput
from verify.kernel.forecasting.outcomes import Y
from verify.kernel.formulas import terms
from verify.kernel.formulas.terms import Term


def require_linear(formulas: Iterable[Term]) -> None:
    """By their form: y may be added, multiplied or divided by what does not read it, or chosen by such a condition."""
    reads_y = {Y}
    for term in terms.walk(list(formulas)):
        readers = [place for place, argument in enumerate(term.args) if argument in reads_y]
        if not readers:
            continue
        is_linear = {"add": True, "mul": len(readers) == 1, "div": readers == [0], "ite": 0 not in readers}
        if not is_linear.get(term.op, False):
            raise BadInput(
                "to play with outcomes in a range, it must be linear in y, as in stake * (y - p), with y in no "
                "power, condition or function; verify prove takes any formula"
            )
        reads_y.add(term)

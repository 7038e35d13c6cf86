"""The families of the auditing Sceptic. Each proposes a stake s, to multiply money by 1 + s·(y - p).

They see only settled outcomes, and that is all that an audit's validity asks of them: the referee tests the
bet that comes of their proposals. Stakes and probabilities are in units of 1/ONE.
"""

from collections.abc import Sequence
from typing import Protocol, TypeAlias

from verify.kernel.betting.snapshots import in_snapshots
from verify.kernel.exact.numbers import GRID, Scaled
from verify.kernel.families.recalibration import Recalibration, logistic

BITS = 32
ONE = 1 << BITS
_GRID_ONE = GRID * ONE

Workings: TypeAlias = tuple[int, int, int]  # how a bettor came by its stake; only that bettor reads them


class Bettor(Protocol):
    """A learner of stakes on one outcome."""

    def untrained(self) -> "Bettor":
        """A bettor with the same settings, which has seen nothing."""

    def stake(self, p: Scaled, z: int, short: int) -> tuple[int, Workings]:
        """For p in units of 1/GRID, its logit z, and p in units of 1/ONE. Also returns what `learn` needs."""

    def learn(self, workings: Workings, happened: Scaled) -> None: ...


@in_snapshots
class Logistic:
    """Bets as if a learned recalibration were the truth."""

    def __init__(self, priors: Sequence[int]) -> None:
        self.priors, self.learner = priors, Recalibration(*priors)

    def untrained(self) -> "Logistic":
        return Logistic(self.priors)

    def stake(self, p: Scaled, z: int, short: int) -> tuple[int, Workings]:
        after = self.learner.apply(z)
        target = logistic(after)
        return int((target - p) * _GRID_ONE // (p * (GRID - p))), (z, after, target)

    def learn(self, workings: Workings, happened: Scaled) -> None:
        z, after, target = workings
        now = self.learner.apply(z)
        self.learner.learn(z, target if now == after else logistic(now), happened)


@in_snapshots
class Risk:
    """Risks a fixed share of its money, in 1024ths: on a higher outcome if that is positive, and else on a lower one.

    It suits outcomes that vary far less than their range allows. A contrast turns round where the forecast is below
    the mean of the earlier ones.
    """

    def __init__(self, risk: int, is_contrast: bool) -> None:
        self.risk, self.is_contrast = risk, is_contrast
        self.rows = self.total = 0

    def untrained(self) -> "Risk":
        return Risk(self.risk, self.is_contrast)

    def stake(self, p: Scaled, z: int, short: int) -> tuple[int, Workings]:
        risk = -self.risk if self.is_contrast and short * self.rows < self.total else self.risk
        return int(risk * (_GRID_ONE >> 10) // (p if risk > 0 else GRID - p)), (short, 0, 0)

    def learn(self, workings: Workings, happened: Scaled) -> None:
        self.rows += 1
        self.total += workings[0]


@in_snapshots
class Wave:
    """Learns a stake at each of 0, 1/cells, ..., 1, and interpolates: for errors that change sign across p."""

    def __init__(self, cells: int, prior: int) -> None:
        self.cells, self.prior = cells, prior
        self.stakes, self.precisions = [0] * (cells + 1), [prior * ONE] * (cells + 1)

    def untrained(self) -> "Wave":
        return Wave(self.cells, self.prior)

    def stake(self, p: Scaled, z: int, short: int) -> tuple[int, Workings]:
        cell, height = divmod(short * self.cells, ONE)
        return (self.stakes[cell] * (ONE - height) + self.stakes[cell + 1] * height) >> BITS, (short, cell, height)

    def learn(self, workings: Workings, happened: Scaled) -> None:
        p, cell, height = workings
        stakes, precisions, rest = self.stakes, self.precisions, ONE - height
        variance = p * (ONE - p) >> BITS
        expected = p + ((stakes[cell] * rest + stakes[cell + 1] * height) * variance >> 2 * BITS)
        error = int(happened * ONE // GRID) - expected
        precisions[cell] += variance * rest >> BITS
        precisions[cell + 1] += variance * height >> BITS
        stakes[cell] += error * rest // precisions[cell]
        stakes[cell + 1] += error * height // precisions[cell + 1]

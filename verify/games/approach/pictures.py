"""Pictures of Blackwell's game."""

from gmpy2 import mpq, sqrt

from verify.kernel.approach.games import VectorGame
from verify.kernel.approach.referee import ApproachReferee
from verify.results.floats import as_float
from verify.results.pictures import Picture, Series
from verify.results.sampling import Samples


class TargetTrace:
    """Watches a play of Blackwell's game, and draws the distance to the target and the regret."""

    def __init__(self, referee: ApproachReferee) -> None:
        self.referee, self.samples = referee, Samples(self._read)
        referee.watch(self.samples.tick)

    def _read(self) -> list[float]:
        referee, t = self.referee, self.referee.t
        lengths = [sqrt(mpq(square)) / t for square in (referee.gap_squared, referee.limit)]
        if referee.game.regret:
            claims = referee.regret_claims()
            return list(map(as_float, [*lengths, mpq(claims["regret"]), mpq(claims["regret_bound"])]))
        return list(map(as_float, [*lengths, *(mpq(x, t) for x in referee.total[:2])]))

    def __call__(self) -> list[Picture]:
        if self.referee.separation or not self.samples.count:
            return []
        samples, game = self.samples, self.referee.game
        series = [samples.series("the distance", 0), samples.series("Blackwell's bound", 1, "bound")]
        caption = "From the average payoff to the target. The kernel tested the bound in every round."
        pictures = [Picture("Distance to the target", caption, ("round", "distance"), series)]
        if game.regret:
            bound = samples.series("its bound", 3, "bound")
            caption = "The total loss that the best rival in hindsight would have saved."
            pictures.append(Picture("Regret", caption, ("round", "regret"), [samples.series("regret", 2), bound]))
        elif len(self.referee.total) == 2:
            path = [(x[2], x[3]) for _, x in samples.readings()]
            series = [Series("the average payoff", path), Series("where it ended", path[-1:], "dots")]
            series.append(Series("the target's edge", _target_in_view(game), "bound"))
            caption = "The target is drawn as far as it lies among the possible payoffs' coordinates."
            pictures.append(Picture("The average payoff's path", caption, ("first coordinate", "second"), series))
        return pictures


def _target_in_view(game: VectorGame) -> list[tuple[float, float]]:
    """The box around the payoffs, cut down by each half-plane."""
    xs, ys = zip(*(vector for row in game.payoff for vector in row), strict=True)
    corners = [(min(xs), min(ys)), (max(xs), min(ys)), (max(xs), max(ys)), (min(xs), max(ys))]
    for (a, b), bound in zip(game.normals, game.bounds, strict=True):
        kept = []
        for (x, y), (x2, y2) in zip(corners, corners[1:] + corners[:1], strict=True):
            here, there = a * x + b * y - bound, a * x2 + b * y2 - bound
            kept += [(x, y)] * (here <= 0)
            if here * there < 0:
                share = here / (here - there)
                kept.append((x + share * (x2 - x), y + share * (y2 - y)))
        corners = kept
    return [(as_float(x), as_float(y)) for x, y in corners + corners[:1]]


TRACES = dict.fromkeys(["approach", "regret"], TargetTrace)

"""The picture of decisions with outcomes in a range."""

from itertools import pairwise

from verify.kernel.decisions.referee import DecisionReferee
from verify.results.floats import as_float
from verify.results.pictures import Picture, Series
from verify.results.sampling import Samples

_STRETCHES = 20


class LossTrace:
    """Watches a play, and draws the loss per round."""

    def __init__(self, referee: DecisionReferee) -> None:
        self.samples = Samples(lambda: [as_float(referee.total_loss)])
        referee.watch(self.samples.tick)

    def __call__(self) -> list[Picture]:
        totals = [(n, total) for n, (total,) in self.samples.readings()]
        if not totals:
            return []
        ends = [(0, 0.0), *reversed(totals[:: -max(1, len(totals) // _STRETCHES)])]
        lately = [(n, (total - before) / (n - start)) for (start, before), (n, total) in pairwise(ends)]
        series = [
            Series("so far", [(n, total / n) for n, total in totals]),
            Series("since the last dot", lately, "dots"),
        ]
        caption = "Our mean loss. The part that is due to noise in the outcomes does not fall."
        return [Picture("Loss per round", caption, ("round", "loss"), series)]

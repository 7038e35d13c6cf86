"""The picture of a comparison."""

from verify.kernel.audit.comparison import ComparisonReplay
from verify.results.pictures import Picture
from verify.results.sampling import Samples


class ComparisonTrace:
    """Watches a comparison. Called when that is over, it gives the picture."""

    def __init__(self, replay: ComparisonReplay) -> None:
        self.names, self.samples = replay.names, Samples(lambda: list(map(float, replay.interval())))
        replay.watch(self.samples.tick)

    def __call__(self) -> list[Picture]:
        lines = [("the difference", 1, "line"), ("the interval's low end", 0, "bound"), ("its high end", 2, "bound")]
        series = [self.samples.series(*line) for line in lines]
        series = [x._replace(points=x.points[len(x.points) // 20 :]) for x in series]  # early intervals dwarf the rest
        caption = f"The Brier score of {self.names[0]} less that of {self.names[1]}. Below 0, the first is ahead."
        return [Picture("The difference so far", caption, ("rows", "difference"), series)]

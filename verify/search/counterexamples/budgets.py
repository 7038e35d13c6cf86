"""How much work a search for a counterexample may do."""

from typing import NamedTuple

POPULATION = 16  # points


class Budget(NamedTuple):
    """Counts of work, for each part of a claim."""

    populations: int
    generations: int  # with none, points are only sampled
    polishings: int  # how many close calls are followed up in long arithmetic


SAMPLING = Budget(populations=32, generations=0, polishings=0)
BRIEF = Budget(populations=32, generations=60, polishings=0)
THOROUGH = Budget(populations=64, generations=200, polishings=6)

"""How much work a search for a play may do."""

from typing import NamedTuple


class Stage(NamedTuple):
    """So many generations of scripts, each played for so many rounds."""

    horizon: int
    generations: int


SCRIPTS = 640  # in a generation

# Horizons are a little past the round numbers at which formulas tend to change their ways.
OPENINGS = (Stage(2, 1), Stage(12, 1))
BRIEF = (Stage(3, 5), Stage(12, 4), Stage(55, 2), Stage(220, 1))
LONG = (Stage(4, 20), Stage(16, 12), Stage(64, 8), Stage(260, 4), Stage(1_100, 2))
LONGEST = (Stage(8, 40), Stage(110, 12), Stage(550, 4), Stage(3_100, 2), Stage(10_100, 2))

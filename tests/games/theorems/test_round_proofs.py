from fractions import Fraction
from itertools import product

import pytest
from games.theorems.in_process import claims_in_this_process


def calibration(grid, radius):
    """Forecasts on the grid, with the calibration errors to approach the ball of that radius in the 1-norm."""
    points = [Fraction(x) for x in grid.split()]
    payoff = [[[str((y - p) * (p == at)) for at in points] for y in (0, 1)] for p in points]
    normals = [list(signs) for signs in product([1, -1], repeat=len(points))]
    return {"kind": "approach", "payoff": payoff, "target": {"normals": normals, "bounds": [radius] * len(normals)}}


def target(normals, bounds):
    payoff = [[[0, 0], [0, 0]], [[1, -1], [2, 1]]]
    return {"kind": "approach", "payoff": payoff, "target": {"normals": normals, "bounds": bounds}}


@pytest.mark.parametrize(
    "spec",
    [
        calibration("0 1/10 1/3 1/2 4/5 1", "3/20"),
        target([[0, 0]], [0]),
        target([[0, 0]], [1]),
        target([[0, 0], [1, 0], [1, 0]], [0, 0, 0]),
    ],
    ids=["64 rows", "only zeros", "zeros below a bound", "a row twice"],
)
def test_every_obligation_of_an_approachable_target_has_grade_kernel(spec):
    claims = claims_in_this_process(spec)
    assert {(entry["verdict"], entry["grade"]) for entry in claims["obligations"]} == {("proved", "kernel")}


def test_a_ball_that_is_too_small_fails_only_approachability():
    claims = claims_in_this_process(calibration("0 1/4 1/2 3/4 1", "1/9"))
    failed = [(entry["name"], entry["verdict"]) for entry in claims["obligations"] if entry["verdict"] != "proved"]
    assert failed == [("approachable", "refuted")]

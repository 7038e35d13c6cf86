"""Points as a certificate holds them, and as a reader is shown them."""

from collections.abc import Iterable
from typing import Any

from verify.kernel.algebraic.numbers import Algebraic, Exact, write_exact, write_root
from verify.kernel.proof.obligations import Point


def written(point: Point) -> dict[str, Any]:
    return {x.value: write_exact(value) for x, value in point.items()}


def root_of(points: Iterable[Point]) -> dict[str, Any]:
    """The key `root`, if a coordinate needs it."""
    roots = [value.latest().root for point in points for value in point.values() if isinstance(value, Algebraic)]
    return {"root": write_root(roots[0])} if roots else {}


def shown(value: Exact) -> Any:
    """A fraction; or an irrational's own minimal polynomial, isolating interval and decimal."""
    if not isinstance(value, Algebraic):
        return write_exact(value)
    return write_root(value.own_root()) | {"decimal": float(value)}

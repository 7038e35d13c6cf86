"""A proof in words and formulas. The report and proof.tex are two renderings of it."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, TypeAlias

PRIME = "\N{MODIFIER LETTER PRIME}"  # unlike an apostrophe, it may end a name in a formula
_LINES_IN_ALL, _FEWEST_LINES, _MOST_LINES = 1_000, 6, 200
_LINE_WIDTH = 100


class Math(NamedTuple):
    """A formula, written as in a spec."""

    formula: str
    is_displayed: bool = False  # on a line of its own


Line: TypeAlias = Sequence[str | Math]


class Part(NamedTuple):
    """A chain of steps. The first part of a proof is its main line, and refers to the others by number."""

    opening: Line
    steps: Sequence[Line]


class WrittenProof(NamedTuple):
    """The proof of one obligation."""

    obligation: str
    parts: Sequence[Part]
    is_cut_short: bool = False


class WrittenProofs(NamedTuple):
    """The proofs of one spec, its claims first."""

    proofs: Sequence[WrittenProof]
    left_out: int  # proved obligations for which there was no room, or whose evidence is not steps


def lines_for_each(specs: int) -> int:
    """How many lines may be written out for each spec of a document."""
    return min(_MOST_LINES, max(_FEWEST_LINES, _LINES_IN_ALL // specs))


def length_of(*lines: Line) -> int:
    """About how many lines of a page they fill."""
    widths = (sum(len(piece if isinstance(piece, str) else piece.formula) for piece in line) for line in lines)
    return sum(1 + width // _LINE_WIDTH for width in widths)


def punctuated(line: Line) -> Iterator[tuple[str | Math, str]]:
    """Each piece, with the comma or full stop that a displayed formula takes over from the text after it."""
    mark = ""
    for piece, following in zip(line, [*line[1:], ""], strict=True):
        rest = piece.removeprefix(mark) if isinstance(piece, str) else piece
        is_displayed = isinstance(piece, Math) and piece.is_displayed
        mark = following[0] if is_displayed and isinstance(following, str) and following.startswith((",", ".")) else ""
        yield rest, mark

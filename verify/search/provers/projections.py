"""Uses that clipping a point brings it no farther from another, in place of splitting on every clip."""

from contextlib import suppress
from functools import partial

from verify.kernel.errors import Undecided
from verify.kernel.formulas import terms
from verify.kernel.formulas.terms import Term
from verify.kernel.proof.axioms import selection
from verify.kernel.proof.goals import Goal
from verify.search.provers.effort import Step
from verify.search.provers.tactics import Refute, dropping, excluding, generalized


def clipped_squares(goal: Goal) -> dict[Term, Term]:
    """Each square in the last fact with a min or max against constants in it, and the point that it clips."""
    found = {}
    for square in terms.walk(goal[-1:]):
        if square.op == "mul" and square.args[0] is square.args[1]:
            clips = [term for term in terms.walk(square.args[:1]) if _clipped(term) is not term]
            if clips:
                found[square] = clips[-1]
    return found


def _clipped(term: Term) -> Term:
    call = selection(term)
    varying = [x for x in call.arguments if x.op != "const"] if call and call.function != "abs" else []
    return _clipped(varying[0]) if len(varying) == 1 else term


def by_projection(goal: Goal, refute: Refute) -> list[Step]:
    """Each such square is known only to be at most the square without the clip."""
    for square, clip in clipped_squares(goal).items():
        point = _clipped(clip)
        lemma = terms.le(square, terms.substitute([square], {clip: point})[0])
        read = set(terms.variables([lemma]))
        unused = [x for x in goal if x.degree > 1 or not read.issuperset(terms.variables([x]))]
        justify = partial(dropping, unused, partial(generalized, point, refute))
        with suppress(Undecided):
            go_on = partial(generalized, square, partial(_onward, refute))
            return excluding([terms.not_(lemma)], justify, partial(_last_again, goal[-1], go_on), goal)
    raise Undecided("no square is bounded by the same without its clip")


def _onward(refute: Refute, goal: Goal) -> list[Step]:
    return by_projection(goal, refute) if clipped_squares(goal) else refute(goal)


def _last_again(fact: Term, refute: Refute, goal: Goal) -> list[Step]:
    return excluding([fact], refute, refute, goal)

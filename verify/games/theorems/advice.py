"""Where an undecided obligation is tightest, and what to try next. All of it is estimated, and none is certified."""

from collections.abc import Mapping
from typing import Any

from gmpy2 import mpq

from verify.games.theorems.open_goals import open_entries
from verify.games.theorems.similar_lemmas import similar_lemma
from verify.games.theorems.wording import point_text
from verify.kernel.formulas import terms
from verify.kernel.formulas.terms import Term
from verify.kernel.proof.goals import Goal, goal_of, sides
from verify.kernel.proof.intervals import box_of
from verify.kernel.proof.obligations import Obligation
from verify.results.section import Theorem
from verify.search.counterexamples.tightest import Tightest, tightest

_TIGHT = 1e-7  # a margin that is no larger counts as none
_FAR = 1e4  # a coordinate that is larger stands for a limit
_NEAR = 10  # a tight point within this bound says more than one far out
_APART = mpq(1, 4)  # the distance at which a second tight point is taken to be another one
_LONGER = "The search may only have run out of time: try a longer --timeout"


def advise(theorem: Theorem, obligations: Mapping[str, Obligation]) -> None:
    """Add `advice`, and `tightest` where it has a meaning, to the first few undecided obligations."""
    for entry in open_entries(theorem.obligations):
        entry |= _advice(entry, obligations[entry["name"]], theorem.body)


def _advice(entry: Mapping[str, Any], obligation: Obligation, body: Mapping[str, Any]) -> dict[str, Any]:
    if "state" in entry:
        return {
            "advice": f"The proof of {entry['name']!r} fails at {point_text(entry['state'])}, but no play was found "
            "that shows it. If that state cannot be reached, add an invariant that rules it out."
        }
    if obligation.is_existence:
        return {
            "advice": "No point was found that meets the hypotheses. Check that they agree; "
            "if one is an equality, solve it for a variable and put that in `let`."
        }
    if entry["name"].endswith("defined"):
        return {
            "advice": "A formula may be undefined. State in `assume` that each denominator is not 0, "
            "and that each argument of log is positive and of sqrt not negative."
        }
    goal = goal_of([obligation.failure])
    is_lemma = body["kind"] == "lemma"
    lemma = similar_lemma(goal[-1], body) if is_lemma and goal else None
    offer = f" The shipped lemma {lemma!r} has similar terms, and may help in `using`." if lemma else ""
    if not all(fact.is_scalar for fact in goal):
        return {"advice": _about_sums(obligation, "as an invariant" if "sceptic" in body else "in `steps`") + offer}
    found = tightest(goal) if goal else None
    if found is None:
        return {"advice": f"{_LONGER}."}
    if _far_out(found) and (near := tightest([*map(_is_near, found.point), *goal])) and near.margin <= _TIGHT:
        found = near
    advice = _diagnosis(goal, found, "in `steps`" if is_lemma else "as an invariant") + offer
    return {"tightest": {"point": _named(found.point), "margin": found.margin}, "advice": advice}


def _about_sums(obligation: Obligation, as_hint: str) -> str:
    size = next(iter(obligation.any_sizes.least)) if obligation.any_sizes else "N"
    return (
        f"No counterexample was found, but sizes larger than the few that were tried may have one. {_LONGER}, "
        f"or give {as_hint} an inequality about one term that adds up to it: all(... for i in range({size})). "
        "That may mention the sums, as a tangent at their mean does."
    )


def _diagnosis(goal: Goal, found: Tightest, as_hint: str) -> str:
    place = _place(found)
    if found.margin < -_TIGHT:
        return (
            f"In floating point it fails by {-found.margin:.3g} at {place}, though that was not confirmed exactly. "
            "It may be false, or need another hypothesis."
        )
    if far := _far_out(found):
        return (
            f"It is tightest far out, at {place}, with a margin of {found.margin:.3g}. "
            f"Bound {' and '.join(far)} in `assume`, or give a simpler bound for large values {as_hint}."
        )
    if found.margin > _TIGHT:
        opening = f"It is not tight: the least margin found is {found.margin:.3g}, at {place}."
        if unbounded := [x.value for x in terms.variables(goal) if x not in box_of(goal)]:
            names = ", ".join(unbounded[:6])
            return f"{opening} Bound {names} on both sides by numbers in `assume`, so that interval arithmetic applies."
        return f"{opening} {_LONGER}."
    if not sides(goal[-1]) and goal[-1].op != "or":
        return f"No point was found where the sides differ. Give the stages of the calculation {as_hint}."
    other = tightest([*_around(found), *goal])
    if other and abs(other.margin) <= _TIGHT:
        curve = ", so perhaps along a curve" if len(found.point) > 1 else ""
        return (
            f"It is tight near {place}, and also near {_place(other)}{curve}. "
            f"Give the step that is exact there {as_hint}, "
            "such as a tangent, or the bound with one variable at its optimum."
        )
    return (
        f"It is tight near {place}. Give a bound that is exact at that point {as_hint}, "
        "such as a tangent or a Taylor polynomial."
    )


def _far_out(found: Tightest) -> list[str]:
    return [x.value for x, value in found.point.items() if abs(value) > _FAR]


def _is_near(x: Term) -> Term:
    return terms.le(terms.power(x, 2), terms.const(_NEAR**2))


def _around(found: Tightest) -> list[Term]:
    """The facts that a point is neither next to this one nor far from it."""
    offsets = (terms.sub(x, terms.const(mpq(value))) for x, value in found.point.items())
    distance_squared = terms.add(*(terms.power(offset, 2) for offset in offsets))
    return [terms.le(terms.const(_APART**2), distance_squared), terms.le(distance_squared, terms.const(_NEAR**2))]


def _named(point: Mapping[Term, float]) -> dict[str, float]:
    return {x.value: value for x, value in point.items() if "#" not in x.value}


def _place(found: Tightest) -> str:
    return point_text({name: f"{round(value, 6) + 0.0:.4g}" for name, value in _named(found.point).items()})

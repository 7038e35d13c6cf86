"""Which arguments a reader would take for granted, or accept with the name of a law."""

from verify.games.theorems.writing.tree import Node
from verify.kernel.referee import Record

OBVIOUS_AXIOMS = ("exp", "exp_sum", "div", "trichotomy", "sqrt", "abs", "min", "max", "size", "whole_size", "index")
_LAWS = {
    **dict.fromkeys(["log_of_exp", "exp_of_log", "log_product"], "the laws of exp and log"),
    "exp_increasing": "the monotonicity of exp",
    "log_increasing": "the monotonicity of log",
    "exp_tangent": "a tangent to exp, which is convex",
    "log_tangent": "a tangent to log, which is concave",
    "whole": "the definition of floor",
    "single_term": "picking out one term of a sum",
    "swap": "exchanging the order of summation",
    "maximum": "the definition of a maximum",
}
_MOST_STEPS = 16


def law_of(axiom: str) -> str:
    return _LAWS.get(axiom, f"the definition of {axiom}")


def is_routine(node: Node) -> bool:
    """Whether it is a few steps with signs, sums and products of what is known."""
    return methods_of(node) == []


def methods_of(node: Node) -> list[str] | None:
    """What a short argument needs beyond routine. None if naming that would not let a reader fill it in."""
    steps = [x for x in node.descendants() if x.rule not in (None, "drop", "instance", "abstract")]
    if len(steps) > _MOST_STEPS:
        return None
    methods = []
    for x in steps:
        if x.rule in ("axiom", "sum_axiom") and not x.step["name"].endswith("tangent"):
            methods += [] if x.step["name"] in OBVIOUS_AXIOMS else [law_of(x.step["name"])]
        elif x.rule == "intervals":
            methods.append("interval arithmetic")
        elif not _is_bookkeeping(x):
            return None
    return list(dict.fromkeys(methods))


def _is_bookkeeping(node: Node) -> bool:
    if node.rule == "combination":
        return all(map(_is_monomial, node.step["parts"]))
    return node.rule in ("or", "cases", "rewrite", "replace", "exception")


def _is_monomial(part: Record) -> bool:
    """Whether the part is a plain product of facts and squared atoms."""
    basis = part["gram"]["basis"] if "gram" in part else [part.get("square", [])]
    return len(basis) == 1 and len(basis[0]) <= 1 and len(part.get("bernstein", {}).get("form", [])) <= 1

"""When a move might not be lower semicontinuous in p.

If forecasts q tend to p, infinitely many of them take the same branches and floors. Along those, the move
tends to the formula of q's piece, evaluated at p; and p lies in the closure of that piece. So it is enough
that, for every such q and p, that formula is defined at p and is not below the move there.
"""

from collections.abc import Collection, Sequence

from verify.kernel.formulas import sums, terms
from verify.kernel.formulas.terms import ONE, TRUE, ZERO, Term
from verify.kernel.proof.axioms import selection


def may_jump(gains: Sequence[Term], forecast_names: Collection[str]) -> bool:
    """For gains with sums of any length. Without such a step they are continuous wherever they are defined."""
    varying = sums.dependents_inside(gains, forecast_names)
    return any(
        term.op in ("floor", "cut") or (term.op == "ite" and term.args[0] in varying and not selection(term))
        for term in varying
    )


def drops(gains: Sequence[Term], p: Sequence[Term], q: Sequence[Term]) -> Term:
    """Some gain's limit from q's piece is undefined or below the gain at p. The caller says q is a forecast."""
    nodes, varying = terms.walk(gains), terms.dependents(gains, p)
    at_q = dict(zip(nodes, terms.substitute(nodes, dict(zip(p, q, strict=True))), strict=True))
    limit: dict[Term, Term] = {}
    closure: dict[Term, Term] = {}  # what the branches that a node takes at q say about p
    for position, term in enumerate(nodes):
        args, inherited = [limit[arg] for arg in term.args], terms.and_(*(closure[arg] for arg in term.args))
        limit[term], closure[term] = term, TRUE
        if term not in varying or term.op == "var":
            continue
        if chosen := selection(term):  # abs, min and max are continuous
            operands = {operand: limit[operand] for operand in chosen[1]}
            [limit[term]] = terms.substitute([term], operands)
            closure[term] = terms.and_(*(closure[operand] for operand in operands))
        elif term.op in ("le", "lt", "eq", "floor"):
            near = _in_closure(term.op, [at_q[arg] for arg in term.args], args)
            limit[term] = at_q[term] if term.is_condition else terms.add(at_q[term], terms.mul(ZERO, args[0]))
            closure[term] = terms.and_(inherited, terms.or_(terms.not_(terms.defined(*args)), near))
        elif term.op == "cut":  # it steps everywhere, so its limit is left unknown
            limit[term] = terms.add(terms.var(f"cut#{position}"), terms.mul(ZERO, args[0]))
        else:
            limit[term], closure[term] = terms.rebuild(term, args), inherited
    return terms.or_(
        *(
            terms.and_(closure[gain], terms.not_(terms.and_(terms.defined(limit[gain]), terms.le(gain, limit[gain]))))
            for gain in gains
            if limit[gain] is not gain
        )
    )


def _in_closure(op: str, at_q: list[Term], at_p: list[Term]) -> Term:
    if op == "floor":
        whole = terms.floor(at_q[0])
        return terms.and_(terms.le(whole, at_p[0]), terms.le(at_p[0], terms.add(whole, ONE)))
    (a, b), (c, d) = at_q, at_p
    return terms.or_(
        terms.and_(terms.lt(a, b), terms.le(c, d)),
        terms.and_(terms.lt(b, a), terms.le(d, c)),
        terms.and_(terms.eq(a, b), terms.eq(c, d)),
    )

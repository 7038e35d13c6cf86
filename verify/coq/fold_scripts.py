"""The tactics that prove one of the kernel's folds. None searches among the arguments, of which there may be many."""

from collections.abc import Mapping, Sequence

from verify.coq.notation import number, printed, whole
from verify.kernel.exact import numbers
from verify.kernel.exact.numbers import Rational
from verify.kernel.formulas import terms
from verify.kernel.formulas.terms import FALSE, TRUE, Term


def fold_script(op: str, given: Sequence[Term], term: Term, names: Mapping[Term, str]) -> str:
    """That the operation on the given terms is this term. Each argument that is not a constant has a name."""
    if op == "add" and names:
        return _gathering_script(given, names)
    if op in ("and", "or"):
        return _junction_script(op, given, term, names)
    if op in ("add", "mul", "div"):
        return "field."
    if op in ("le", "lt", "eq"):
        return f"apply known_{term.op}. lra."
    if op == "floor":
        return "apply floor_between. lra."
    if op == "cut":
        return _cut_script(given[0].value)
    if op == "ite":
        return f"apply ite_{given[0].op}. tauto." if given[0] in (TRUE, FALSE) else "apply ite_equal."
    return "tauto."


def _gathering_script(given: Sequence[Term], names: Mapping[Term, str]) -> str:
    first = next(position for position, x in enumerate(given) if x in names)
    leading, unknown = " + ".join(map(printed, given[:first])), names[given[first]]
    proof = f"(Rplus_comm ({leading}) {unknown})" if leading else f"(eq_sym (Rplus_0_r {unknown}))"
    for x in given[first + 1 :]:
        proof = f"(gather_{'unknown' if x in names else 'constant'} {printed(x, names)} {proof})"
    has_constant = sum(x.value for x in given if x not in names) != 0
    return f"refine ({'gathered' if has_constant else 'gathered_zero'} {proof} _). lra."


def _junction_script(op: str, given: Sequence[Term], term: Term, names: Mapping[Term, str]) -> str:
    literals = (TRUE, FALSE) if op == "and" else (FALSE, TRUE)
    position = {part: k for k, part in enumerate([*literals, *names])}

    def numbered(parts: Sequence[Term]) -> str:
        return f"{position[parts[0]]} {_listed([f'{position[part]}%nat' for part in parts[1:]])}"

    kept = [term] if term in position else term.args
    return f"exact ({op}_fold {_listed(list(names.values()))} {numbered(given)} {numbered(kept)} eq_refl)."


def _listed(items: Sequence[str]) -> str:
    return f"({' :: '.join([*items, 'nil'])})%list"


def _cut_script(value: Rational) -> str:
    if value <= 0:
        return f"apply cut_negative; [lra|]. {_cut_script(-value)}" if value else "apply cut_zero."
    rounded = numbers.cut(value)
    exponent = int(rounded.numerator.bit_length() - rounded.denominator.bit_length()) + 1 - numbers.CUT_BITS
    unit = terms.const(2).value ** exponent
    power = f"apply power_{'up' if exponent > 0 else 'down'}; reflexivity" if exponent else "reflexivity"
    lemma = f"cut_positive {whole(exponent)} {whole(int(rounded / unit))} {number(unit)}"
    return f"rewrite ({lemma}); [lra | {power} | split; easy | lra]."

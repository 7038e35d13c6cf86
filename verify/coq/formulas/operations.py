"""Each operator and function of a statement, as the kernel builds it. See library/Spelling.v."""

from collections.abc import Callable, Sequence

from verify.coq.folding import Folded, Folding, plain
from verify.coq.substitution import substitute
from verify.kernel.formulas import analytic, terms
from verify.kernel.formulas.terms import FALSE, TRUE, Term

MODULE = "Spelling"
_KERNEL_NAMES = {"+": "add", "*": "mul", "/": "div", "if": "ite"}
_PLACES = (terms.var("a"), terms.var("b"))
_EXPANDED: dict[str, Callable[..., Term]] = {
    "cosh": analytic.cosh,
    "sinh": analytic.sinh,
    "tanh": analytic.tanh,
    "xlogx": analytic.xlogx,
    "kl": analytic.kl,
    "kl_is_defined": lambda p, q: terms.defined(analytic.kl(p, q)),
    "real_power": analytic.real_power,
}


def operation(folding: Folding, op: str, args: Sequence[Folded]) -> Folded:
    match op:
        case "true" | "false":
            return plain(TRUE if op == "true" else FALSE)
        case "-" | "minus":
            return folding.neg(*args)
        case "<" | "<=" | ">" | ">=" | "=" | "<>":
            return folding.compare(op, *args)
        case "->":
            return folding.implies(*args)
        case "abs":
            return _spelled(folding, "Rabs", args, folding.absolute)
        case "min":
            return _spelled(folding, "Rmin", args, folding.lesser)
        case "max":
            return _spelled(folding, "Rmax", args, folding.greater)
        case "real_power" if args[0].term.op == "exp":
            return _power_of_exp(folding, *args)
    if op not in _EXPANDED:
        return folding.apply(_KERNEL_NAMES.get(op, op), *args)
    places = _PLACES[: len(args)]
    schema = _EXPANDED[op](*places)
    return _spelled(folding, op, args, lambda *x: substitute(folding, [schema], dict(zip(places, x, strict=True)))[0])


def power(folding: Folding, base: Folded, exponent: int) -> Folded:
    return shared(folding, f"({{}} ^ {exponent})", [base], lambda a: folding.power(a, exponent))


def shared(folding: Folding, template: str, args: Sequence[Folded], build: Callable[..., Folded]) -> Folded:
    """As `build(*args)`, but each argument's own proof occurs once, so that nested calls do not multiply it."""
    built, text = build(*(plain(arg.term) for arg in args)), template.format(*(arg.text for arg in args))
    if not any(arg.proof for arg in args):
        return built.written_as(text)
    old, new = ([f"{letter}{k}" for k in range(len(args))] for letter in "ab")
    binders = dict.fromkeys([*old, *new], "R") | {f"{a}_is": f"{a} = {b}" for a, b in zip(old, new, strict=True)}
    same = f"{template.format(*old)} {'<->' if built.term.is_condition else '='} {template.format(*new)}"
    lemma = folding.proofs.lemma(same, "subst. reflexivity.", binders)
    in_place = f"({lemma}{' _ _' * len(args)} {' '.join(arg.equation for arg in args)})"
    return Folded(text, built.term, in_place).then(built.term, built.equation)


def _spelled(folding: Folding, function: str, args: Sequence[Folded], meaning: Callable[..., Folded]) -> Folded:
    template, tactic = f"({function}{' {}' * len(args)})", f"apply {function}_spelled"
    return shared(folding, template, args, lambda *plain_args: folding.written(template, plain_args, meaning, tactic))


def _power_of_exp(folding: Folding, base: Folded, exponent: Folded) -> Folded:
    meant = folding.apply("exp", folding.mul(exponent, plain(base.term.args[0])))
    proof = f"(eq_trans (real_power_of_exp {exponent.text} {base.equation}) {meant.equation})"
    return Folded(f"(real_power {base.text} {exponent.text})", meant.term, proof)

"""The rule `derivative`: the chain rule node by node, and the mean value theorem of MeanValue.v."""

from collections.abc import Mapping, Sequence
from functools import reduce

from verify.coq.facts import contradiction, hypotheses, introduce
from verify.coq.folding import Folded, Folding, plain
from verify.coq.inferences import Inference
from verify.coq.notation import name_of, printed
from verify.coq.proof_file import ProofFile, Refuted
from verify.coq.substitution import substitute
from verify.kernel import fields
from verify.kernel.formulas import terms
from verify.kernel.formulas.terms import FALSE, MINUS_ONE, ONE, ZERO, Term
from verify.kernel.proof.goals import Goal, fact_at, sides
from verify.kernel.proof.mean_value import derivative
from verify.kernel.proof.term_records import read_term
from verify.kernel.referee import Record


def script(proofs: ProofFile, goal: Goal, step: Record, children: Sequence[Refuted]) -> str:
    proofs.require("MeanValue")
    folding, known = Folding(proofs), hypotheses(goal)
    fact, x = fact_at(goal, step["fact"]), terms.var(fields.text(step["variable"]))
    anchor, is_strict = read_term(step["anchor"]), fields.flag(step["strict_slope"])
    smaller, larger = map(plain, sides(fact))
    at_x = folding.mul(plain(MINUS_ONE), _minus(folding, larger, smaller))
    [at_anchor] = substitute(folding, [at_x.term], {x: plain(anchor)})
    [t] = set(terms.variables(children[2].facts)) - set(terms.variables([*goal, anchor, x]))
    function = _Function(folding, terms.substitute([at_x.term], {x: t})[0], t)

    def refuting(child: Refuted, **failure: Folded) -> str:
        """From the goal's facts, and these under their names."""
        facts = {condition.term: condition.forward(name) for name, condition in failure.items()}
        return f"intros {' '.join(failure)}. exact {contradiction(folding, child, facts | known)}."

    def ruled_out(low: Term, high: Term, wrong: str, falls: Folded, failures: Sequence[Refuted]) -> str:
        continuous, smooth = plain(function.continuous), plain(function.smooth)
        closed = {"after": plain(terms.le(low, t)), "before": plain(terms.le(t, high))}
        inside = {"after": plain(terms.lt(low, t)), "before": plain(terms.lt(t, high))}
        cases = [
            refuting(failures[0], **closed, jump=folding.not_(continuous)),
            refuting(failures[1], **inside, corner=folding.not_(smooth)),
            refuting(failures[2], **inside, defined=continuous, regular=smooth, falls=falls),
        ]
        statement = f"ruled_out f' continuous smooth (fun d => {wrong}) {printed(low)} {printed(high)}"
        bullets = "".join(f"\n  - intros {name_of(t)}. {case}" for case in cases)
        return f"assert ({statement}).\n{{ refine (conj _ (conj _ _)).{bullets} }}"

    is_below = (fact.args[0].op == "le") if fact.op == "not" else fact.op == "lt"  # whether f(x) < 0, or just <= 0
    wrong_start = folding.compare("<" if is_below or is_strict else "<=", at_anchor, plain(ZERO))
    relation, slope = "<=" if is_strict else "<", plain(function.slope)
    ends = f"{printed(anchor)} {name_of(x)}"
    lines = [
        introduce(goal, [anchor, x]) + function.definitions(),
        ruled_out(anchor, x, f"d {relation} 0", folding.compare(relation, slope, plain(ZERO)), children[2:5]),
        ruled_out(x, anchor, f"0 {relation} d", folding.compare(relation, plain(ZERO), slope), children[5:8]),
        f"assert (start : ~ {wrong_start.text}).\n{{ {refuting(children[0], low=wrong_start)} }}",
    ]
    theorem = f"{'grows_strictly_from' if is_strict else 'grows_from'} f f' continuous smooth slopes {ends}"
    if is_strict:
        same = plain(terms.eq(x, anchor))
        lines.append(f"assert ({name_of(x)} <> {printed(anchor)}).\n{{ {refuting(children[1], same=same)} }}")
    conclusion = _conclusion(proofs, fact, "<" if is_below or is_strict else "<=", "<" if is_strict else "<=")
    lines.append(f"apply ({conclusion} _ _ _ _ {known[fact]} {at_x.equation} start).\napply ({theorem}); assumption.")
    return "\n".join(lines)


def _conclusion(proofs: ProofFile, fact: Term, wrong_start: str, growth: str) -> str:
    """A lemma that the fact contradicts a function that starts well and grows."""
    test = fact.args[0] if fact.op == "not" else fact
    relation = "<=" if test.op == "le" else "<"
    said = f"~ larger {relation} smaller" if fact.op == "not" else f"smaller {relation} larger"
    premises = [said, "-1 * (larger + -1 * smaller) = at_x", f"~ start {wrong_start} 0", f"start {growth} at_x"]
    binders = dict.fromkeys(["smaller", "larger", "at_x", "start"], "R")
    return proofs.lemma(" -> ".join([*premises, "False"]), "Lra.lra.", binders)


def _minus(folding: Folding, left: Folded, right: Folded) -> Folded:
    return folding.add(left, folding.mul(plain(MINUS_ONE), right))


def _conjuncts(conditions: Term, proof: str) -> Mapping[Term, str]:
    parts = conditions.args if conditions.op == "and" else (conditions,)
    found = {}
    for part in parts[:-1]:
        found[part], proof = f"(proj1 {proof})", f"(proj2 {proof})"
    return found | {parts[-1]: proof}


class _Function:
    """A function of t, with its slope and the conditions for that, as the kernel works them out."""

    def __init__(self, folding: Folding, body: Term, t: Term) -> None:
        self.folding, self.body, self.t = folding, body, t
        reads_t = terms.dependents([body], [t])
        self.varying = [term for term in terms.walk([body]) if term in reads_t]
        self.continuous = terms.and_(*map(terms.domain, self.varying))
        self.smooth = terms.and_(*(terms.lt(ZERO, term.args[0]) for term in self.varying if term.op == "sqrt"))
        self.slope = derivative(body, t)

    def definitions(self) -> str:
        """Tactics that name these four, and prove `slopes`."""
        t = name_of(self.t)
        named = {"f": self.body, "f'": self.slope, "continuous": self.continuous, "smooth": self.smooth}
        lines = [f"pose ({name} := fun {t} : R => {printed(term)})." for name, term in named.items()]
        statement = "forall t, continuous t -> has_slope (smooth t) t f (f' t)"
        return "\n".join([*lines, f"assert (slopes : {statement}).", f"{{ intros {t} defined.\n{self._chain()} }}"])

    def _chain(self) -> str:
        domains, roots = _conjuncts(self.continuous, "defined"), _conjuncts(self.smooth, "regular")
        if FALSE in domains:
            return f"destruct {domains[FALSE]}."
        at_t = f"(smooth {name_of(self.t)}) {name_of(self.t)}"
        slopes, shown = {self.t: ONE}, {self.t: Inference("@slope_variable", at_t)}

        def proof_of(term: Term) -> Inference:
            return shown.get(term) or Inference("@slope_constant", at_t, printed(term))

        for term in self.varying:
            if term is self.t:
                continue
            premises: list[Inference | str] = list(map(proof_of, term.args))
            if term.op in ("div", "log", "sqrt"):
                premises.append(domains[terms.domain(term)])
            if term.op == "sqrt":
                premises.append(f"(fun regular : smooth {name_of(self.t)} => {roots[terms.lt(ZERO, term.args[0])]})")
            if term.op == "add":
                proof = reduce(lambda a, b: Inference("slope_add", a, b), map(proof_of, term.args))
            else:
                proof = Inference(f"slope_{term.op}", *premises)
            slope = self._slope(term, [plain(slopes.get(arg, ZERO)) for arg in term.args])
            slopes[term] = slope.term
            shown[term] = Inference("slope_equal", proof, slope.proof) if slope.proof else proof
        return proof_of(self.body).script(self.folding.proofs)

    def _slope(self, term: Term, slopes: Sequence[Folded]) -> Folded:
        """Its text is the slope in the library's lemma for the operation, and its term is the kernel's."""
        folding = self.folding
        match term.op:
            case "add":
                return folding.add(*slopes)
            case "mul":
                return folding.add(self._times(slopes[0], term.args[1]), self._times(slopes[1], term.args[0]))
            case "div":
                return folding.div(_minus(folding, slopes[0], self._times(slopes[1], term)), plain(term.args[1]))
            case "exp":
                return self._times(slopes[0], term)
            case "log":
                return folding.div(slopes[0], plain(term.args[0]))
        return folding.div(slopes[0], plain(terms.mul(terms.const(2), term)))

    def _times(self, slope: Folded, factor: Term) -> Folded:
        if slope.term is ZERO:
            return Folded(f"(0 * {printed(factor)})", ZERO, f"(Rmult_0_l {printed(factor)})")
        return self.folding.mul(slope, plain(factor))

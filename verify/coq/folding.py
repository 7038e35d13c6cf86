"""The kernel's constructors, each with a Coq proof that its simplifications keep the meaning.

A proof is one explicit Coq term. It has the unknowns free, under the names of `Unknowns.binders`.
"""

from collections.abc import Callable, Sequence
from functools import reduce
from typing import NamedTuple

from verify.coq.errors import Unsupported
from verify.coq.fold_scripts import fold_script
from verify.coq.notation import MAX_CHARACTERS, natural, printed
from verify.coq.proof_file import ProofFile
from verify.kernel.formulas import sums, terms
from verify.kernel.formulas.terms import FALSE, MINUS_ONE, ONE, TRUE, ZERO, Term
from verify.kernel.proof.axioms import Selection, selection

_INFIX = {"add": "+", "mul": "*", "div": "/", "le": "<=", "lt": "<", "eq": "=", "and": "/\\", "or": "\\/"}
_PREFIX = {"log": "ln", "not": "~"}
_BINDERS = {"sum": "sum", "max": "maximum", "all": "all"}
_LITERALS = ("const", "true", "false")


class Folded(NamedTuple):
    """Coq text, and the kernel's term for it."""

    text: str
    term: Term
    proof: str | None = None  # of `text = printed(term)`, or `<->` for a condition. None if Coq computes them alike.

    @property
    def equation(self) -> str:
        """The proof, even where there is nothing to prove."""
        return self.proof or f"({'iff_refl' if self.term.is_condition else '@eq_refl R'} {self.text})"

    def forward(self, proof_of_text: str) -> str:
        """A proof of the kernel's condition."""
        return f"(forward {self.proof} {proof_of_text})" if self.proof else proof_of_text

    def backward(self, proof_of_term: str) -> str:
        """A proof of the text."""
        return f"(backward {self.proof} {proof_of_term})" if self.proof else proof_of_term

    def written_as(self, text: str) -> "Folded":
        """With other text, which Coq computes to the same: a definition's name, say. It must be in brackets."""
        return self._replace(text=text)

    def then(self, term: Term, proof: str) -> "Folded":
        """With another term, given a proof that the present one equals it."""
        return Folded(self.text, term, _chained(term, self.equation, proof))


def plain(term: Term) -> Folded:
    """A term as the kernel has it: a constant or an unknown, say."""
    return Folded(printed(term), term)


def counted(value: int) -> Folded:
    """A fixed size or index, where it is used as a number."""
    return Folded(f"(INR {value})", terms.const(value), f"(INR_IZR_INZ {value} : INR {value} = {value})")


class Folding:
    """Builds formulas in Coq and in the kernel side by side. Each fold is a small lemma, proved once in a file."""

    def __init__(self, proofs: ProofFile) -> None:
        proofs.require("Folding")
        self.proofs = proofs

    def apply(self, op: str, *arguments: Folded) -> Folded:
        """As `terms.CONSTRUCTORS[op]`."""
        given = tuple(argument.term for argument in arguments)
        if op == "ite" and given[1].is_condition:
            condition, then, otherwise = arguments
            return self.or_(self.and_(condition, then), self.and_(self.not_(condition), otherwise))
        term = terms.CONSTRUCTORS[op](*given)
        if op in ("add", "and", "or") and len(arguments) < 2:
            return arguments[0] if arguments else plain(term)
        unfolded = self._in_place(op, arguments, term)
        if term.op == op and term.args == given:
            return unfolded
        return unfolded.then(term, self._fold(op, given, term))

    def add(self, *arguments: Folded) -> Folded:
        return self.apply("add", *arguments)

    def mul(self, left: Folded, right: Folded) -> Folded:
        return self.apply("mul", left, right)

    def div(self, top: Folded, bottom: Folded) -> Folded:
        return self.apply("div", top, bottom)

    def ite(self, condition: Folded, then: Folded, otherwise: Folded) -> Folded:
        return self.apply("ite", condition, then, otherwise)

    def not_(self, condition: Folded) -> Folded:
        return self.apply("not", condition)

    def and_(self, *conditions: Folded) -> Folded:
        return self.apply("and", *conditions)

    def or_(self, *conditions: Folded) -> Folded:
        return self.apply("or", *conditions)

    def written(
        self, template: str, arguments: Sequence[Folded], meaning: Callable[..., Folded], tactic: str
    ) -> Folded:
        """A notation, such as "({0} - {1})", for what `meaning` builds. The tactic equates them for any arguments."""
        places = [Folded(f"a{k}", _placeholder(k, argument.term)) for k, argument in enumerate(arguments)]
        general, meant = meaning(*places), meaning(*arguments)
        statement = _same(meant.term, template.format(*(place.text for place in places)), general.text)
        lemma = self.proofs.lemma(statement, f"{tactic}.", {place.text: _kind(place.term) for place in places})
        texts = [argument.text for argument in arguments]
        if meant.proof is None:
            return Folded(template.format(*texts), meant.term, _call(lemma, texts))
        proof = _chained(meant.term, _call(lemma, ["_"] * len(texts)), meant.proof)
        return Folded(template.format(*texts), meant.term, proof)

    def neg(self, argument: Folded) -> Folded:
        return self.written("(- {0})", [argument], lambda a: self.mul(plain(MINUS_ONE), a), "ring")

    def sub(self, left: Folded, right: Folded) -> Folded:
        return self.written("({0} - {1})", [left, right], lambda a, b: self.add(a, self.neg(b)), "ring")

    def power(self, base: Folded, exponent: int) -> Folded:
        """Written `x ^ 2`, or `1 / x ^ 2` for a negative exponent."""
        if exponent < 0:
            return self.div(plain(ONE), self.power(base, -exponent))

        def product(a: Folded) -> Folded:
            return reduce(self.mul, [a] * exponent) if exponent else self.add(self.mul(plain(ZERO), a), plain(ONE))

        return self.written(f"({{0}} ^ {exponent})", [base], product, "ring")

    def compare(self, relation: str, left: Folded, right: Folded) -> Folded:
        """By one of Coq's <=, <, =, <>, > and >=."""
        if relation == ">=":
            return self.written("({0} >= {1})", [left, right], lambda a, b: self.apply("le", b, a), "lra")
        if relation == ">":
            return self.apply("lt", right, left).written_as(f"({left.text} > {right.text})")
        if relation == "<>":
            return self.not_(self.apply("eq", left, right)).written_as(f"({left.text} <> {right.text})")
        return self.apply({"<=": "le", "<": "lt", "=": "eq"}[relation], left, right)

    def implies(self, premise: Folded, conclusion: Folded) -> Folded:
        return self.written("({0} -> {1})", [premise, conclusion], lambda a, b: self.or_(self.not_(a), b), "tauto")

    def absolute(self, a: Folded) -> Folded:
        term = terms.ite(terms.lt(a.term, ZERO), terms.neg(a.term), a.term)
        if selection(term) == Selection("abs", (a.term,)):
            return self._in_place("absolute", [a], term)
        unfolded = self.ite(self.apply("lt", a, plain(ZERO)), self.mul(plain(MINUS_ONE), a), a)
        return unfolded.written_as(f"(absolute {a.text})")

    def greater(self, a: Folded, b: Folded) -> Folded:
        term = terms.ite(terms.le(b.term, a.term), a.term, b.term)
        if selection(term) == Selection("max", (a.term, b.term)):
            return self._in_place("greater", [a, b], term)
        return self.ite(self.apply("le", b, a), a, b).written_as(f"(greater {a.text} {b.text})")

    def lesser(self, a: Folded, b: Folded) -> Folded:
        term = terms.ite(terms.le(a.term, b.term), a.term, b.term)
        if selection(term) == Selection("min", (a.term, b.term)):
            return self._in_place("lesser", [a, b], term)
        return self.ite(self.apply("le", a, b), a, b).written_as(f"(lesser {a.text} {b.text})")

    def bind(self, op: str, over: Term, body: Folded) -> Folded:
        """As `sums.bind`. The body's text calls the index `natural(over)`."""
        i, size = natural(over), natural(sums.size(over.value.size))
        function = f"(fun {i} : nat => {body.text})"
        proof = None
        if body.proof:
            lemma = f"{_BINDERS[op]}_ext {size} {function} (fun {i} : nat => {printed(body.term)})"
            positive = f" {size}'positive" if op == "max" else ""
            proof = f"({lemma}{positive} (fun ({i} : nat) ({i}'inside : ({i} < {size})%nat) => {body.proof}))"
        bound = Folded(f"({_BINDERS[op]} {size} {function})", sums.bind(op, over, body.term), proof)
        if body.term in (TRUE, FALSE):
            return bound.then(body.term, f"(all_true {size})" if body.term is TRUE else f"(all_false {size}'positive)")
        return bound

    def unrolled(self, op: str, function: str, items: Sequence[Folded]) -> Folded:
        """As `sums.unrolled`, for `sum 3 function` and the like. Coq must compute `function k` to item k's text."""
        text = f"({_BINDERS[op]} {len(items)} {function})"
        if op == "sum":
            return self.add(plain(ZERO), *items).written_as(text)
        if op == "max":
            return reduce(self.greater, items).written_as(text)
        each = self.and_(*items)
        return Folded(text, each.term, f"(iff_then (all_unrolled {len(items) - 1} {function}) {each.equation})")

    def de_morgan(self, junction: Term) -> Folded:
        """The denial of an `and` or an `or`, with the negation pushed one level inward."""
        dual = "or" if junction.op == "and" else "and"
        return self.written(
            f"(~ {_operation(junction.op, ['{}'] * len(junction.args))})",
            list(map(plain, junction.args)),
            lambda *parts: self.apply(dual, *map(self.not_, parts)),
            f"do {len(junction.args) - 1} apply not_{junction.op}_step; apply iff_refl",
        )

    def _in_place(self, op: str, arguments: Sequence[Folded], term: Term) -> Folded:
        """The operation with no fold: its proof only puts each argument's term in place of its text."""
        text = _operation(op, [argument.text for argument in arguments])
        if not any(argument.proof for argument in arguments):
            return Folded(text, term)
        equations = [argument.equation for argument in arguments]
        if max(len(text), sum(map(len, equations))) > MAX_CHARACTERS:
            raise Unsupported(f"a formula is past the limit of {MAX_CHARACTERS:,} characters when written out")
        if op in ("and", "or"):
            return Folded(text, term, reduce(lambda rest, first: f"({op}_same {first} {rest})", equations[::-1]))
        if op in ("not", "ite"):
            return Folded(text, term, _call(f"{op}_same", equations))
        old, new = ([f"{letter}{k}" for k in range(len(arguments))] for letter in "ab")
        binders = dict.fromkeys([*old, *new], "R") | {f"{a}_is": f"{a} = {b}" for a, b in zip(old, new, strict=True)}
        lemma = self.proofs.lemma(_same(term, _operation(op, old), _operation(op, new)), "subst. reflexivity.", binders)
        return Folded(text, term, _call(lemma, ["_"] * 2 * len(arguments) + equations))

    def _fold(self, op: str, given: Sequence[Term], term: Term) -> str:
        """A proof that the operation on the given terms is this term. Its lemma knows only which are constants."""
        if op == "not" and given[0].op == "not":
            return f"({self.proofs.lemma('~ ~ a <-> a', 'tauto.', {'a': 'Prop'})} _)"
        unknown = dict.fromkeys(argument for argument in given if argument.op not in _LITERALS)
        names = {argument: f"a{k}" for k, argument in enumerate(unknown)}
        statement = _same(term, _operation(op, [printed(x, names) for x in given]), printed(term, names))
        lemma = self.proofs.lemma(
            statement, fold_script(op, given, term, names), {a: _kind(x) for x, a in names.items()}
        )
        return _call(lemma, ["_"] * len(names))


def _operation(op: str, parts: Sequence[str]) -> str:
    return "(" + f" {_INFIX[op]} ".join(parts) + ")" if op in _INFIX else _call(_PREFIX.get(op, op), parts)


def _call(function: str, arguments: Sequence[str]) -> str:
    return f"({' '.join([function, *arguments])})"


def _same(like: Term, left: str, right: str) -> str:
    return f"{left} {'<->' if like.is_condition else '='} {right}"


def _chained(like: Term, first: str, second: str) -> str:
    return f"({'iff_then' if like.is_condition else 'eq_trans'} {first} {second})"


def _kind(term: Term) -> str:
    return "Prop" if term.is_condition else "R"


def _placeholder(position: int, like: Term) -> Term:
    unknown = terms.var(f"a{position}")
    return terms.lt(ZERO, unknown) if like.is_condition else unknown

"""The kernel's normal forms, with a proof of each law of exp and log that they use."""

from collections.abc import Mapping, Sequence
from functools import reduce
from typing import NamedTuple

from flint import fmpq, fmpq_mpoly

from verify.coq.inferences import Inference
from verify.coq.notation import printed, whole
from verify.coq.steps.forms import ATOMS, TEST, Form, expression, of_constant, of_polynomial, reduced
from verify.kernel.algebraic.roots import to_flint
from verify.kernel.formulas import terms
from verify.kernel.formulas.terms import Term
from verify.kernel.proof.identities import MAX_POWER, RING, Atom, NormalForms, Ratio, constant, factors_of

_FUNCTIONS = {"exp": "exp", "log": "ln", "sqrt": "sqrt"}


class Exponential(NamedTuple):
    """The forms of a number and of its exp."""

    argument: Form
    value: Form

    def plus(self, other: "Exponential") -> "Exponential":
        return Exponential(self.argument.plus(other.argument), self.value.times(other.value).by("form_exp_add"))

    def opposite(self) -> "Exponential":
        inverse = of_constant(fmpq(1)).over(self.value, Inference("exp_nonzero", self.value.proof))
        return Exponential(of_constant(fmpq(-1)).times(self.argument), inverse.by("form_exp_opposite"))


class Logarithm(NamedTuple):
    """The forms of a positive number and of its ln."""

    argument: Form
    is_positive: Inference
    value: Form

    def times(self, other: "Logarithm") -> "Logarithm":
        signs = self.is_positive, other.is_positive
        value = self.value.plus(other.value).by("form_ln_mul", *signs)
        return Logarithm(self.argument.times(other.argument), Inference("Rmult_lt_0_compat _ _", *signs), value)

    def over(self, other: "Logarithm") -> "Logarithm":
        signs = self.is_positive, other.is_positive
        quotient = self.argument.over(other.argument, Inference("Rgt_not_eq _ _", other.is_positive))
        value = self.value.minus(other.value).by("form_ln_div", *signs)
        return Logarithm(quotient, Inference("Rdiv_lt_0_compat _ _", *signs), value)


class Application(NamedTuple):
    """An atom that is exp, ln or sqrt of a number: the forms of that number, and of the atom."""

    argument: Form
    atom: Form


def _known(lemma: str, value: int) -> Form:
    return Form(constant(value), Inference(lemma, ATOMS))


class ProvedForms(NormalForms):
    """Takes the kernel's steps in the kernel's order, so it meets the same atoms and comes to the same ratios."""

    def __init__(self, listed: Sequence[Term], signs: Mapping[Term, str]) -> None:
        """`signs` has a proof that each listed term is positive."""
        super().__init__()
        self._proved: dict[Term, Form] = {}
        self._texts: list[str] = []  # of the atoms
        self._applied: dict[int, Application] = {}  # by the position of the atom
        self._signs: list[Inference] = []  # of the positive polynomials
        for term in listed:
            form = self.proved(term)
            if form.ratio.top not in self.positives:
                self._add_sign(form, Inference(signs[term]))
                self.positives.append(form.ratio.top)

    def definitions(self) -> str:
        """Tactics that name the atoms met so far."""
        poses = [f"pose (atom{i} := {text}).\n" for i, text in enumerate(self._texts, 1)]
        return f"{''.join(poses)}pose ({ATOMS} := {self._listed()})."

    def _listed(self) -> str:
        return "(" + "".join(f"atom{i + 1} :: " for i in range(len(self._texts))) + "@nil R)%list"

    def proved(self, root: Term) -> Form:
        """The form of the term, as it is printed."""
        for term in terms.walk([root]):
            if term not in self._proved:
                self._proved[term] = self._proved_node(term, [self._proved[arg] for arg in term.args])
        return self._proved[root]

    def _proved_node(self, term: Term, args: list[Form]) -> Form:
        match term.op:
            case "const":
                return of_constant(to_flint(term.value))
            case "add":
                return reduce(Form.plus, args)
            case "mul":
                return args[0].times(args[1])
            case "div":
                nonzero = Inference("form_nonzero", args[1].proof, self._size(args[1].ratio.top), TEST)
                return args[0].over(args[1], nonzero)
            case "exp":
                return self._proved_exp(args[0])
            case "log":
                return self._proved_log(args[0])
            case "sqrt":
                for value in (0, 1):
                    if args[0].ratio == constant(value):
                        root = _known(f"@form_sqrt_{value}", value)
                        return root.for_equal("sqrt", args[0], of_constant(fmpq(value)))
                return self._application("sqrt", args[0])
        self._atom(Atom(None, term))
        return self._new_atom(printed(term), printed(term))

    def _new_atom(self, definition: str, spelling: str) -> Form:
        self._texts.append(definition)
        position = len(self._texts)
        proof = Inference("@form_polynomial", ATOMS, f"(Atom {position})")
        return Form(Ratio(RING.gen(position - 1)), proof.stating(f"has_form {ATOMS} {spelling} (Atom {position}) One"))

    def _application(self, function: str, argument: Form) -> Form:
        """The form of the function of the argument, as an atom. That is defined by the atoms before it."""
        atom, name = Atom(function, argument.ratio), _FUNCTIONS[function]
        self._atom(atom)
        position = self.atoms.index(atom)
        if position not in self._applied:
            top, bottom = map(expression, argument.ratio)
            quotient = f"(value_of {{0}} {top} / value_of {{0}} {bottom})"
            proof = Inference("form_over", top, reduced(argument.ratio, argument.ratio.bottom, argument.proof).proof)
            form = self._new_atom(f"{name} {quotient.format(self._listed())}", f"({name} {quotient.format(ATOMS)})")
            self._applied[position] = Application(Form(argument.ratio, proof), form)
            if function == "exp":
                self._add_sign(form, Inference("exp_pos", quotient.format(ATOMS)))
        known = self._applied[position]
        return known.atom.for_equal(name, argument, known.argument)

    def _applications_of(self, function: str) -> list[Application]:
        return [known for i, known in self._applied.items() if self.atoms[i].function == function]

    def _add_sign(self, polynomial: Form, is_positive: Inference) -> None:
        spelt = reduced(polynomial.ratio, RING.constant(1), polynomial.proof)
        self._signs.append(Inference("positive_polynomial", spelt.proof, is_positive))

    def _size(self, polynomial: fmpq_mpoly) -> Inference:
        """A proof that an expression for the polynomial, or for its opposite, is positive."""
        scale, powers = self.factored(polynomial)
        proof = Inference("@positive_constant", ATOMS, whole(abs(int(scale.p))), whole(int(scale.q)))
        for sign, power in zip(self._signs, powers, strict=True):
            if power:
                proof = Inference("positive_times", proof, Inference(f"positive_power {power}", sign))
        return proof

    def is_positive(self, form: Form) -> Inference:
        return Inference("form_positive", form.proof, *map(self._size, form.ratio), TEST)

    def _proved_log(self, argument: Form) -> Form:
        top, bottom = map(self._log_of_size, argument.ratio)
        quotient = top.over(bottom)
        return quotient.value.for_equal("ln", argument, quotient.argument)

    def _log_of_size(self, polynomial: fmpq_mpoly) -> Logarithm:
        """Of the polynomial or its opposite, whichever is positive."""
        scale, powers = self.factored(polynomial)
        product = self._log_of_product(abs(int(scale.p))).over(self._log_of_product(int(scale.q)))
        for positive, sign, power in zip(self.positives, self._signs, powers, strict=True):
            if power:
                factor = of_polynomial(positive)
                logarithm = Logarithm(factor, sign, self._log_of_factor(factor))
                product = reduce(Logarithm.times, [logarithm] * power, product)
        return product

    def _log_of_product(self, whole_number: int) -> Logarithm:
        product = Logarithm(of_constant(fmpq(1)), Inference("Rlt_0_1"), _known("@form_ln_1", 0))
        for prime, power in factors_of(whole_number):
            factor = of_constant(fmpq(prime))
            logarithm = Logarithm(factor, self.is_positive(factor), self._application("log", factor))
            product = reduce(Logarithm.times, [logarithm] * power, product)
        return product

    def _log_of_factor(self, factor: Form) -> Form:
        for argument, atom in self._applications_of("exp"):
            if atom.ratio == factor.ratio:
                return argument.by("form_ln_exp").for_equal("ln", factor, atom)
        for argument, atom in self._applications_of("sqrt"):
            if atom.ratio == factor.ratio:
                half = of_constant(fmpq(1, 2)).times(self._proved_log(argument))
                return half.by("form_ln_sqrt", self.is_positive(argument)).for_equal("ln", factor, atom)
        return self._application("log", factor)

    def _proved_exp(self, argument: Form) -> Form:
        total = Exponential(of_constant(fmpq(0)), _known("@form_exp_0", 1))
        for powers, coefficient in argument.ratio.top.terms():
            monomial, bottom = RING.term(coefficient, powers), argument.ratio.bottom
            proof = Inference("form_over", expression(monomial), argument.proof)
            total = total.plus(self._exp_of(reduced(Ratio.reduced(monomial, bottom), bottom, proof)))
        return total.value.for_equal("exp", argument, total.argument)

    def _exp_of(self, summand: Form) -> Exponential:
        """The summand may come back spelt as a multiple of an exponent that is known."""
        known = [Exponential(argument, atom) for argument, atom in self._applications_of("exp")]
        for argument, atom in self._applications_of("log"):
            known.append(Exponential(atom, argument.by("form_exp_ln", self.is_positive(argument))))
        for base in known:
            multiple = summand.ratio.multiple_of(base.argument.ratio)
            if multiple is not None and multiple.q == 1 and abs(multiple) <= MAX_POWER:
                return reduce(Exponential.plus, [base if multiple > 0 else base.opposite()] * abs(int(multiple.p)))
        return Exponential(summand, self._application("exp", summand))

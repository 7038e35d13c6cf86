"""Formulas as written: how they print, and that each is the kernel's term."""

import pytest

from verify.coq.errors import Unsupported
from verify.coq.formulas.bridge import bridged
from verify.coq.formulas.context import kernel_values, posed
from verify.coq.formulas.definitions import named
from verify.coq.formulas.domains import defined, never_zero
from verify.coq.formulas.printing import Printer
from verify.coq.formulas.reading import read
from verify.coq.formulas.tree import Unknown, size_value
from verify.coq.notation import printed
from verify.coq.proof_file import ProofFile, hypothesis
from verify.coq.tableau import absurdity
from verify.kernel.formulas import sums, terms
from verify.kernel.formulas.declarations import declared
from verify.kernel.formulas.parser import parse

LETS = {
    "m": "sum(x) / N",
    "d": "[v - m for v in x]",
    "pair": "[a + 1, b]",
    "k": "3",
    "e": "[i * u[i] for i in range(3)]",
}
FORMULAS = {
    "a**2 - (b - 1) * -a / 2": "a ^ 2 - (b - 1) * (- a) / 2",
    "0 <= a < 1": "0 <= a < 1",
    "0 <= a <= b <= 1": "0 <= a /\\ a <= b /\\ b <= 1",
    "1 + 1 >= 2 or not a != b": "1 + 1 >= 2 \\/ ~ (a <> b)",
    "-0.25 * a + 1e-3 - -0 + -2**2": "- (0.25) * a + (1 / 1000) - - (0) + - 2 ^ 2",
    "a**-2 + a**0.5 + a**1.5 + a**0": "1 / a ^ 2 + sqrt a + a * sqrt a + a ^ 0",
    "a**b + exp(a)**b + 2**(1/3)": "real_power a b + real_power (exp a) b + real_power 2 (1 / 3)",
    "cosh(a) * sinh(1) - tanh(-a)": "cosh a * sinh 1 - tanh (- a)",
    "kl(a, b) + kl(1/2, b) + xlogx(a - b)": "kl a b + kl (1 / 2) b + xlogx (a - b)",
    "abs(a - 1) + min(a, b, 0) + max(2, 3) + floor(7/2)": "Rabs (a - 1) + Rmin (Rmin a b) 0 + Rmax 2 3 + floor (7 / 2)",
    "(a if a > b else 0) + (a < 1)": "ite (a > b) a 0 + ite (a < 1) 1 0",
    "a in [0, 1]": "a = 0 \\/ a = 1",
    "a > 0 if b > 0 else a < 0": "(b > 0 /\\ a > 0) \\/ (~ (b > 0) /\\ a < 0)",
    "a or b": "ite (a <> 0) a b",
    "pair[a]": "ite (a = 0) (pair_0 a) (ite (a = 1) (pair_1 b) (1 / 0))",
    "sum(v**2 for v in x) + x[0] - x[-1]": "sum N (fun i => x i ^ 2) + x 0%nat - x (pred N)",
    "min(d) <= max(x) + d[0]": "minimum N (fun i => d N x i) <= maximum N (fun i => x i) + d N x 0%nat",
    "any(v > 0 for v in x)": "any N (fun i => x i > 0)",
    "all(x[s] <= x[t] for s in range(N) for t in range(N) if s < t)": (
        "all N (fun s => all N (fun t => INR s < INR t -> x s <= x t))"
    ),
    "any(x[i] > 0 for i in range(N) if i > 0)": "~ all N (fun i => INR i > 0 -> ~ (x i > 0))",
    "min(v * w for v in x for w in x)": "- maximum N (fun i => maximum N (fun j => - (x i * x j)))",
    "sum(u) + max(u) - min(e)": "sum 3 (fun i => u i) + maximum 3 (fun i => u i) - minimum 3 (fun i => e u i)",
    "sum(u[i] * u[j] for i in range(3) for j in range(3) if i != j)": (
        "sum 3 (fun i => sum 3 (fun j => ite (INR i <> INR j) (u i * u j) 0))"
    ),
    "all(v >= 0 for v in u) and any(u)": "all_of 3 (fun i => u i >= 0) /\\ any_of 3 (fun i => u i <> 0)",
    "sum(u[i + 1] * a**i for i in range(k - 1))": "u 1%nat * a ^ 0 + u 2%nat * a ^ 1",
    "sum(sum(row) for row in T)": "sum N (fun i => sum 2 (fun j => T i j))",
    "sum(T[i][j] for i in range(N) for j in range(2))": "sum N (fun i => T i 0%nat) + sum N (fun i => T i 1%nat)",
    "sum(a * a for a in range(2)) + a": "sum 2 (fun i => INR i * INR i) + a",
    "exp + R * fun - exp(λ)": "exp' + R' * fun' - exp lamda'",
}


class Scopes:
    """The same names for the kernel and for the printer."""

    def __init__(self):
        self.kernel, self.unknowns = {"N": sums.size("N")}, []
        self.written = {"N": size_value(self.kernel["N"])}
        for text in ["a", "b", "x[N]", "u[3]", "T[N][2]", "exp", "R", "fun", "λ"]:
            name, self.kernel[name] = declared(text, self.kernel if "[" in text else {})
            self.unknowns.append(Unknown(name, self.kernel[name]))
            self.written[name] = self.unknowns[-1].value()
        for name, text in LETS.items():
            self.kernel[name] = parse(text, self.kernel)
            self.written[name] = named(name, read(text, self.written))


@pytest.mark.parametrize("text", FORMULAS)
def test_a_formula_prints_as_it_was_written(text):
    assert Printer([]).text(read(text, Scopes().written)) == FORMULAS[text]


def same_as_the_kernels(texts, altered=lambda text: text):
    scopes, proofs = Scopes(), ProofFile()
    printer = Printer(proofs.commands)
    for text in texts:
        formula, term = read(text, scopes.written), parse(text, scopes.kernel, analytic=True)
        folded = bridged(proofs, formula)
        assert folded.term is term, text
        values = {"n_N": "N"}
        for unknown in scopes.unknowns:
            values |= kernel_values(unknown, printer.name(unknown))
        same = f"({altered(printer.text(formula))}) {'<->' if term.is_condition else '='} {printed(term)}"
        proofs.commands.append(
            f"Goal forall (N : nat) (n_N'positive : (1 <= N)%nat) {printer.binders(scopes.unknowns)}, True.\n"
            f"intros. {posed(values)} assert ({same}) by exact {folded.equation}. exact I. Qed."
        )
    return proofs


def test_coq_agrees_that_each_is_the_kernels_term(coq):
    assert coq.errors_in(same_as_the_kernels(FORMULAS)) is None


def test_coq_rejects_a_misprint(coq):
    assert "while it is expected" in coq.errors_in(same_as_the_kernels(["a**2 <= m"], lambda x: x.replace("<=", "<")))


DOMAINS = {
    "a / 2 + log(3) + tanh(a)": "True",
    "log(a) / b + 1 / b": "a > 0 /\\ b <> 0",
    "a == 0 or 1 / a > 0": "~ (a = 0) -> a <> 0",
    "sqrt(a) if a > b else xlogx(b)": "(a > b -> a >= 0) /\\ (~ (a > b) -> (b = 0 \\/ b > 0))",
    "kl(a, b) + a**b + exp(a)**b": "kl_is_defined a b /\\ (a > 0 \\/ (a = 0 /\\ b > 0))",
    "sum(1 / v for v in x) + sum(log(v) for v in u)": "all N (fun i => x i <> 0) /\\ all_of 3 (fun i => u i > 0)",
    "any(1 / u[i] > 0 for i in range(2))": "u 0%nat <> 0 /\\ (~ (1 / u 0%nat > 0) -> u 1%nat <> 0)",
    "min(1 / (a + i) for i in range(10))": "all_of 10 (fun i => a + INR i <> 0)",
}


@pytest.mark.parametrize("text", DOMAINS)
def test_where_a_formula_is_defined(text):
    assert Printer([]).text(defined(read(text, Scopes().written))) == DOMAINS[text]


@pytest.mark.slow
def test_the_kernel_asks_the_same(coq):
    scopes, proofs = Scopes(), ProofFile()
    for text in DOMAINS:
        ours = bridged(proofs, defined(read(text, scopes.written))).term
        kernels = terms.defined(parse(text, scopes.kernel, analytic=True))
        for facts in ([ours, terms.not_(kernels)], [kernels, terms.not_(ours)]):
            true = {fact: hypothesis(position) for position, fact in enumerate(facts)}
            proofs.refuted(facts, absurdity(proofs, true, never_zero(facts)))
    assert coq.errors_in(proofs) is None


def test_logic_alone_does_not_decide_arithmetic():
    positive, negative = (parse(text, Scopes().kernel) for text in ("a > 0 or b > 0", "a < 0 and b < 0"))
    with pytest.raises(Unsupported):
        absurdity(ProofFile(), {positive: "first", negative: "second"}, {})

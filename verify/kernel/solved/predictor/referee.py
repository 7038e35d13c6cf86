"""Certifies the least error at each size: by its own enumeration while that is feasible, then on z3's word."""

from collections.abc import Callable
from typing import Any

from gmpy2 import mpq

from verify.kernel import fields
from verify.kernel.errors import BadInput, Undecided, at
from verify.kernel.exact.numbers import Rational
from verify.kernel.formulas import terms
from verify.kernel.formulas.parser import as_condition, parse
from verify.kernel.formulas.terms import Term
from verify.kernel.proof.smtlib import smtlib
from verify.kernel.seal import pronounce
from verify.kernel.solved.predictor import inequalities
from verify.kernel.solved.predictor.circuits import Circuit, Problem, best_circuits, free_wires
from verify.kernel.verdict import Verdict

MAX_BITS, MAX_SIZE = 6, 30
_PART_SIZE = 2  # of the predictors that the inequalities combine


def _truth_table(formula: object, bits: int) -> list[int]:
    words = ([terms.const(word >> place & 1) for place in reversed(range(bits))] for word in range(2**bits))
    truths = [as_condition(parse(formula, {"x": [*word]})) for word in words]
    if not set(truths) <= {terms.TRUE, terms.FALSE}:
        raise BadInput("it is undefined at some word")
    return [int(truth is terms.TRUE) for truth in truths]


class PredictorReplay:
    def __init__(self, statement: dict[str, Any], ask_solver: Callable[[str], str] | None = None) -> None:
        self.statement = fields.table(statement, ["kind", "bits", "language", "size"], ["weights", "split"])
        self.ask_solver = ask_solver
        with at("bits"):
            bits = fields.whole(statement["bits"], 1, MAX_BITS)
        with at("size"):
            self.size, self.words = fields.whole(statement["size"], 0, MAX_SIZE), 2**bits
        with at("weights"):
            listed = fields.sequence(statement.get("weights", [1] * self.words), self.words, self.words)
            weights = list(map(fields.number, listed))
            if min(weights) < 0 or not sum(weights):
                raise BadInput("they cannot be negative, or all 0")
        with at("split"):
            self.split = _truth_table(statement.get("split", "x[0]"), bits)
        with at("language"):
            self.problem = Problem(_truth_table(statement["language"], bits), [x / sum(weights) for x in weights])
        self.circuits = list(best_circuits(self.problem, self.size))
        self.grades = ["kernel"] * len(self.circuits)

    def error_of(self, circuit: Circuit) -> Rational:
        return self.problem.error(circuit.values(self.words))

    def read(self, record: dict[str, Any]) -> None:
        """The circuit for the next size."""
        free, size = len(free_wires(self.words)), len(self.circuits)
        listed = fields.sequence(fields.table(record, ["gates", "outputs"])["gates"], 0, size)
        gates = [
            [fields.whole(x, 0, free + i - 1) for x in fields.sequence(gate, 2, 2)] for i, gate in enumerate(listed)
        ]
        outputs = [fields.whole(x, 0, free + len(gates) - 1) for x in fields.sequence(record["outputs"], 3, 3)]
        circuit = Circuit(tuple((a, b) for a, b in gates), tuple(outputs))
        error = self.error_of(circuit)
        text = smtlib([self.does_better(size, error)])[0]
        answer = "unsat" if not error else self.ask_solver(text) if self.ask_solver else "unknown"
        if size > self.size or answer == "sat":
            raise BadInput("the circuit is not optimal, or is past the last size")
        if answer != "unsat":
            raise Undecided(f"z3 did not confirm in time that the circuit of size {size} is optimal")
        self.circuits.append(circuit)
        self.grades.append("smt" if error else "kernel")

    def does_better(self, size: int, error: Rational) -> Term:
        """Some circuit of `size` gates has a lower error. A variable picks the first wire whose number is no less."""

        def picked(name: str, wires: list[Term]) -> Term:
            chosen = wires[-1]
            for number in reversed(range(len(wires) - 1)):
                chosen = terms.ite(terms.le(terms.var(name), terms.const(number)), wires[number], chosen)
            return chosen

        losses = []
        for word, (chi, weight) in enumerate(zip(*self.problem, strict=True)):
            wires = [terms.TRUE if wire >> word & 1 else terms.FALSE for wire in free_wires(self.words)]
            for gate in range(size):
                wires.append(terms.not_(terms.and_(*(picked(f"gate {gate} {side}", wires) for side in (0, 1)))))
            a, b, c = (picked(f"output {i}", wires) for i in range(3))
            cost = [terms.const(weight * (mpq(quarters, 4) - chi) ** 2) for quarters in range(5)]
            losses.append(
                terms.ite(a, cost[4], terms.ite(b, terms.ite(c, cost[3], cost[2]), terms.ite(c, cost[1], cost[0])))
            )
        return terms.lt(terms.add(*losses), terms.const(error))

    def _optimum(self, problem: Problem) -> list[Rational]:
        *_, circuit = best_circuits(problem, min(self.size, _PART_SIZE))
        return circuit.values(self.words)

    def close(self) -> Verdict:
        if len(self.circuits) <= self.size:
            raise BadInput(f"no optimal circuit of size {len(self.circuits)} was given")
        errors, values = list(map(self.error_of, self.circuits)), [x.values(self.words) for x in self.circuits]
        found = [
            *inequalities.telescoping(errors),
            *inequalities.of_one_predictor(self.problem, values[-1], values[0]),
            *inequalities.of_a_split(self.problem, values[-1], self.split, self._optimum),
            *inequalities.of_a_product(self.problem, values[-1]),
        ]
        if false := [name for name, _, left, right in found if left > right]:
            raise BadInput(f"{false[0]} fails on this instance")
        circuits = [
            {"gates": list(map(list, x.gates)), "outputs": list(x.outputs), "values": list(map(str, said))}
            for x, said in zip(self.circuits, values, strict=True)
        ]
        claims = {"verdict": "certified", "errors": list(map(str, errors)), "grades": self.grades, "circuits": circuits}
        listed = [dict(zip(("name", "competitor", "left", "right"), map(str, x), strict=True)) for x in found]
        return pronounce(self.statement, claims | {"inequalities": listed})

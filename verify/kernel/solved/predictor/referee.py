"""Certifies the least error at each size: by its own enumeration while that is feasible, then on z3's word."""

from collections.abc import Sequence

from gmpy2 import mpq

from verify.kernel import fields
from verify.kernel.errors import BadInput, FalseRecord, Undecided, at
from verify.kernel.exact.numbers import Rational
from verify.kernel.formulas import terms
from verify.kernel.formulas.parser import as_condition, parse
from verify.kernel.formulas.terms import Term
from verify.kernel.proof.smtlib import smtlib
from verify.kernel.referee import AskSolver, Record, Statement
from verify.kernel.seal import pronounce
from verify.kernel.solved.predictor import inequalities
from verify.kernel.solved.predictor.circuits import Circuit, Problem, best_circuits, free_wires
from verify.kernel.verdict import Verdict

MAX_BITS, MAX_SIZE = 6, 30
_PART_SIZE = 2  # of the predictors that the inequalities combine


def _truth_table(formula: object, bits: int) -> list[int]:
    """For each word x, in lexicographic order, 1 if the formula is true of it and 0 if not."""
    words = ([terms.const(word >> place & 1) for place in reversed(range(bits))] for word in range(2**bits))
    truths = [as_condition(parse(formula, {"x": [*word]})) for word in words]
    if not set(truths) <= {terms.TRUE, terms.FALSE}:
        raise BadInput("it is undefined at some word")
    return [int(truth is terms.TRUE) for truth in truths]


def _read_weights(value: object, words: int) -> list[Rational]:
    """The distribution on words that is in proportion to the listed weights."""
    weights = list(map(fields.number, fields.sequence(value, words, words)))
    total = sum(weights)
    if min(weights) < 0 or not total:
        raise BadInput("they cannot be negative, or all 0")
    return [weight / total for weight in weights]


def _read_circuit(record: Record, free: int, most_gates: int) -> Circuit:
    """A circuit in which each gate reads only the `free` wires and the gates before it."""
    fields.table(record, ["gates", "outputs"])
    gates: list[tuple[int, int]] = []
    for gate in fields.sequence(record["gates"], 0, most_gates):
        a, b = (fields.whole(wire, 0, free + len(gates) - 1) for wire in fields.sequence(gate, 2, 2))
        gates.append((a, b))
    outputs = [fields.whole(wire, 0, free + len(gates) - 1) for wire in fields.sequence(record["outputs"], 3, 3)]
    return Circuit(tuple(gates), tuple(outputs))


def _picked(name: str, wires: list[Term]) -> Term:
    """The wire that the variable picks: the first whose number is no less than it, or else the last."""
    chosen = wires[-1]
    for number in reversed(range(len(wires) - 1)):
        chosen = terms.ite(terms.le(terms.var(name), terms.const(number)), wires[number], chosen)
    return chosen


class PredictorReplay:
    """The referee of a predictor. It holds an optimal circuit for each size so far, and reads one for the next."""

    def __init__(self, statement: Statement, ask_solver: AskSolver | None = None) -> None:
        self._statement = fields.table(statement, ["kind", "bits", "language", "size"], ["weights", "split"])
        self._ask_solver = ask_solver
        with at("bits"):
            bits = fields.whole(statement["bits"], 1, MAX_BITS)
        self._words: int = 2**bits
        with at("size"):
            self._size = fields.whole(statement["size"], 0, MAX_SIZE)
        with at("weights"):
            weights = _read_weights(statement.get("weights", [1] * self._words), self._words)
        with at("split"):
            self._split = _truth_table(statement.get("split", "x[0]"), bits)
        with at("language"):
            self._problem = Problem(_truth_table(statement["language"], bits), weights)
        self._circuits = list(best_circuits(self._problem, self._size))
        self._grades = ["kernel"] * len(self._circuits)

    @property
    def statement(self) -> Statement:
        return self._statement

    @property
    def words(self) -> int:
        """How many words there are."""
        return self._words

    @property
    def size(self) -> int:
        """The largest number of gates that the statement asks about."""
        return self._size

    @property
    def circuits(self) -> Sequence[Circuit]:
        """The optimal circuits of at most 0, 1, ... gates, as far as they are known."""
        return tuple(self._circuits)

    def error_of(self, circuit: Circuit) -> Rational:
        """The Brier error of any circuit."""
        return self._problem.error(circuit.values(self._words))

    def does_better(self, size: int, error: Rational) -> Term:
        """The condition that the variables describe a circuit of `size` gates with a lower error."""
        losses = []
        for word, (chi, weight) in enumerate(zip(self._problem.truth, self._problem.weights, strict=True)):
            wires = [terms.TRUE if wire >> word & 1 else terms.FALSE for wire in free_wires(self._words)]
            for gate in range(size):
                a, b = _picked(f"gate {gate} 0", wires), _picked(f"gate {gate} 1", wires)
                wires.append(terms.not_(terms.and_(a, b)))
            one, half, quarter = (_picked(f"output {i}", wires) for i in range(3))
            cost = [terms.const(weight * (mpq(quarters, 4) - chi) ** 2) for quarters in range(5)]
            below_one = terms.ite(half, terms.ite(quarter, cost[3], cost[2]), terms.ite(quarter, cost[1], cost[0]))
            losses.append(terms.ite(one, cost[4], below_one))
        return terms.lt(terms.add(*losses), terms.const(error))

    def read(self, record: Record) -> None:
        """The circuit for the next size. Unless its error is 0, a solver must confirm that none does better."""
        size = len(self._circuits)
        circuit = _read_circuit(record, len(free_wires(self._words)), size)
        if size > self._size:
            raise BadInput("the circuit is past the last size")
        error = self.error_of(circuit)
        if error:
            self._require_none_better(size, error)
        self._circuits.append(circuit)
        self._grades.append("smt" if error else "kernel")

    def close(self) -> Verdict:
        if len(self._circuits) <= self._size:
            raise BadInput(f"no optimal circuit of size {len(self._circuits)} was given")
        values = [circuit.values(self._words) for circuit in self._circuits]
        errors = list(map(self._problem.error, values))
        found = [
            *inequalities.telescoping(errors),
            *inequalities.of_one_predictor(self._problem, values[-1], values[0]),
            *inequalities.of_a_split(self._problem, values[-1], self._split, self._optimum),
            *inequalities.of_a_product(self._problem, values[-1]),
        ]
        for inequality in found:
            if inequality.left > inequality.right:
                raise FalseRecord(f"{inequality.name} fails on this instance")
        circuits = [
            {"gates": list(map(list, circuit.gates)), "outputs": list(circuit.outputs), "values": list(map(str, said))}
            for circuit, said in zip(self._circuits, values, strict=True)
        ]
        claims = {
            "verdict": "certified",
            "errors": list(map(str, errors)),
            "grades": list(self._grades),
            "circuits": circuits,
            "inequalities": [{key: str(value) for key, value in entry._asdict().items()} for entry in found],
        }
        return pronounce(self._statement, claims)

    def _require_none_better(self, size: int, error: Rational) -> None:
        question = smtlib([self.does_better(size, error)]).text
        answer = self._ask_solver(question) if self._ask_solver else "unknown"
        if answer == "sat":
            raise FalseRecord("the circuit is not optimal")
        if answer != "unsat":
            raise Undecided(f"z3 did not confirm in time that the circuit of size {size} is optimal")

    def _optimum(self, problem: Problem) -> list[Rational]:
        """The forecasts of an optimal small circuit for another problem on the same words."""
        *_, circuit = best_circuits(problem, min(self._size, _PART_SIZE))
        return circuit.values(self._words)

"""A Sceptic written as formulas, as terms. Playing and proving both start here."""

from verify.kernel import fields
from verify.kernel.errors import BadInput, at
from verify.kernel.exact.numbers import Rational
from verify.kernel.forecasting.linear_formulas import require_linear
from verify.kernel.forecasting.outcomes import Ends, M, Outcomes, Range, outcome_terms
from verify.kernel.formulas import sums, terms
from verify.kernel.formulas.compiler import leaves
from verify.kernel.formulas.declarations import Sizes, declared, open_sizes, size_choices, unknowns
from verify.kernel.formulas.parser import as_number, parse
from verify.kernel.formulas.terms import Term
from verify.kernel.rounds.program import N, Program, names_read, require_only

__all__ = ["CAPITAL", "N", "Strategy"]

CAPITAL = terms.var("capital")
_OPTIONAL_KEYS = (
    *("sizes", "inputs", "parameters", "state", "let", "update"),
    *("invariant", "guarantee", "nonnegative", "report"),
)


class Strategy:
    """The [sceptic] table of a spec. Formulas are unrolled per outcome, so only a range leaves `y` in the terms."""

    def __init__(self, table: object, outcomes: Outcomes | Ends, epsilon: Rational, sizes: Sizes | None = None) -> None:
        """Without `sizes`, the table must fix its own."""
        with at("sceptic"):
            self._table = fields.table(table, ["move"], _OPTIONAL_KEYS)
            sizes = _only_choice(self._table.get("sizes", {})) if sizes is None else sizes
            self.outcomes = spoken = outcome_terms(outcomes)
            scope = spoken.scope | {"n": N, "capital": CAPITAL, "epsilon": terms.const(epsilon)}
            scope |= {fields.new_identifier(name, scope): size for name, size in sizes.items()}
        self.p, self._must_be_linear = spoken.p, isinstance(outcomes, Ends)
        self._program = program = Program(self._table, "sceptic.", scope)
        self.parameters = self._read_ranges("parameters")  # only those given as ranges
        self.inputs = self._read_ranges("inputs")
        program.read_state(self.parameters)
        program.define("let", lambda _, text: program.formula(text))
        self.opening = program.opening
        with at("sceptic.move"):
            self.move = as_number(parse(self._table["move"], program.scope, analytic=True))
            self.gains: list[Term] = [gain for [gain] in self._per_outcome([self.move])]
        updates = program.read_updates()
        with at("sceptic.update"):
            self.updates: list[list[Term]] = self._per_outcome(updates)  # [outcome][state variable]
        known, rule = {*self.opening, *self.parameters, N, CAPITAL}, "it may read only state, parameters, n and capital"
        self.invariants = program.read_conditions("invariant", known, rule)
        self.guarantees = program.read_conditions("guarantee", known, rule)
        self.reports: dict[str, Term] = {}  # figures to claim at the end
        for name, text in program.entries("report"):
            with at(f"sceptic.report.{name}"):
                self.reports[name] = as_number(parse(text, program.scope, analytic=True))
                require_only(self.reports[name], {*self.opening, N}, "it may read only the state and n")
        with at("sceptic.nonnegative"):
            self.nonnegative = fields.flag(self._table.get("nonnegative", False))
        is_never_played = isinstance(outcomes, Range) or (M in sizes and M not in self._table.get("sizes", {}))
        self.cuts_capital = not is_never_played and CAPITAL.value in names_read(leaves([self.gains, self.updates]))

    def next_capital(self, gain: Term) -> Term:
        """A capital that bets read would grow in length each round, so it is cut; otherwise it is exact."""
        capital = terms.add(CAPITAL, gain)
        return terms.cut(capital) if self.cuts_capital else capital

    def _read_ranges(self, key: str) -> dict[Term, tuple[Rational, Rational]]:
        """The range of each variable. Every entry of a vector "x[N]" has the one range."""
        ranges, scope = dict[Term, tuple[Rational, Rational]](), self._program.scope
        for text, value in self._program.entries(key):
            with at(f"sceptic.{key}.{text}"):
                name, variable = declared(text, scope)
                if key == "parameters" and not isinstance(value, list):
                    scope[name] = _filled(variable, terms.const(fields.number(value)))
                else:
                    ranges |= dict.fromkeys(unknowns(variable), fields.interval(value))
                    scope[name] = variable
        return ranges

    def _per_outcome(self, formulas: list[Term]) -> list[list[Term]]:
        if self._must_be_linear:
            require_linear(formulas)
        return [sums.assigning(way).of_each(formulas) for way in self.outcomes.ways]


def _filled(variable: sums.Nested, number: Term) -> sums.Nested:
    return sums.each(variable, lambda _: number)


def _only_choice(stated: object) -> Sizes:
    choices = list(size_choices(stated))
    if len(choices) > 1 or open_sizes(choices[0]):
        raise BadInput("sizes: to play, give one number for each")
    return choices[0]

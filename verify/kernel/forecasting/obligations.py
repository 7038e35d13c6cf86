"""The obligations of a Sceptic, and of the referee that plays it. They cover one bet at a time."""

from verify.kernel import fields
from verify.kernel.betting.game import Game, read_game
from verify.kernel.errors import BadInput, at
from verify.kernel.families.portfolio import Portfolio
from verify.kernel.forecasting import rules
from verify.kernel.forecasting.outcomes import AnyOutcomes, M, Outcomes, Range, outcome_terms, unnamed_outcomes
from verify.kernel.forecasting.plays import Dynamics
from verify.kernel.forecasting.rule_lemmas import referee_obligations
from verify.kernel.forecasting.semicontinuity import drops, may_jump
from verify.kernel.forecasting.strategy import CAPITAL, Strategy
from verify.kernel.formulas import sums, terms
from verify.kernel.formulas.compiler import leaves
from verify.kernel.formulas.conditions import on_simplex
from verify.kernel.formulas.declarations import Sizes, label, open_sizes, size_choices
from verify.kernel.formulas.parser import parse
from verify.kernel.formulas.terms import FALSE, ONE, TRUE, ZERO, Term, and_, not_, vector
from verify.kernel.proof.obligations import Obligation, holds
from verify.kernel.referee import Statement
from verify.kernel.rounds.induction import Induction, defined_throughout, numbering
from verify.kernel.rounds.program import name_of

SEMICONTINUOUS = "lower semicontinuous"


def sceptic_obligations(statement: Statement) -> list[Obligation]:
    game, outcomes = _game_and_outcomes(statement)
    if game.is_advised:
        raise BadInput("the advised Sceptic has no obligations; its bounds are tested on each play")
    if "accounts" in game.sceptic:
        own = _of_accounts(game, outcomes)
    else:
        own = [obligation for sceptic in sceptics(statement) for obligation in sceptic.obligations]
    return own if isinstance(outcomes, Range) else own + referee_obligations(game, _count(outcomes))


def sceptics(statement: Statement) -> list["FormulaObligations"]:
    """The Sceptic of formulas at each choice of its listed sizes."""
    with at("sceptic"):
        choices = list(size_choices(fields.mapping(statement.get("sceptic")).get("sizes", {})))
    return [FormulaObligations(statement, sizes, label(sizes)) for sizes in choices]


def _game_and_outcomes(statement: Statement) -> tuple[Game, Outcomes]:
    """Where the outcomes have no names, the game's other terms are read as if there were two."""
    unnamed = unnamed_outcomes(statement.get("outcomes"))
    game = read_game({**statement, "outcomes": ["0", "1"]} if unnamed else statement)
    return game, unnamed or game.outcomes


def _count(outcomes: Outcomes) -> int | Term:
    return sums.size(M) if isinstance(outcomes, AnyOutcomes) else len(outcomes)


def _of_accounts(game: Game, outcomes: Outcomes) -> list[Obligation]:
    """Whatever a portfolio stakes on the outcomes, it pays the forecast's price for it."""
    if isinstance(outcomes, Range):
        raise BadInput("outcomes: a range needs a Sceptic of formulas")
    Portfolio(game)
    count = _count(outcomes)
    scope = {"p": rules.variables("p", count), "stake": rules.variables("stake", count), "w": rules.positions(count)}
    gains = parse("[won - sum(stake[v] * p[v] for v in w) for won in stake]", scope)
    mean_gain = rules.read_rules({"mean_gain": rules.CONTINUOUS["mean_gain"]}, count, {"gain": gains})["mean_gain"]
    return [Obligation("legal for any stakes", and_(outcome_terms(outcomes).allowed, terms.lt(ZERO, mean_gain)))]


class FormulaObligations(Induction):
    """What must be proved of a Sceptic of formulas: that it is defined and legal, and keeps each of its promises."""

    def __init__(self, statement: Statement, sizes: Sizes | None = None, prefix: str = "") -> None:
        """Without `sizes`, the Sceptic must fix its own."""
        self.statement = statement
        self.game, outcomes = _game_and_outcomes(statement)
        if isinstance(outcomes, AnyOutcomes):
            if M in self.game.sceptic.get("sizes", {}):
                raise BadInput(f"sceptic.sizes: {M} is the number of outcomes")
            sizes = {M: sums.size(M), **(sizes or {})}
            outcomes = outcomes if sizes[M].op == "size" else [str(w) for w in range(int(sizes[M].value))]
        self.outcomes, self.sizes = outcomes, sizes or {}
        least = dict.fromkeys(open_sizes(self.sizes), 1)
        super().__init__(prefix, least | {M: 2} if isinstance(outcomes, AnyOutcomes) else least)
        self.strategy = strategy = Strategy(self.game.sceptic, outcomes, self.game.epsilon, sizes)
        self.machine = self.dynamics = Dynamics(strategy, outcomes, self.game.epsilon)
        self.allowed = self.dynamics.allowed
        self.invariants = {f"{prefix}invariant: {text}": holds(x) for text, x in strategy.invariants.items()}
        if strategy.nonnegative:
            self.invariants[f"{prefix}nonnegative"] = terms.le(ZERO, CAPITAL)
        self.guarantees = {f"{prefix}guarantee: {text}": holds(x) for text, x in strategy.guarantees.items()}
        formulas = [*leaves([strategy.gains, strategy.updates]), *self.invariants.values(), *self.guarantees.values()]
        self.any_round = and_(self.machine.admissible, numbering(formulas), self.allowed)
        self.is_kept = self._is_bounded(CAPITAL)
        self.obligations = list(map(self.for_any_size, self._all()))

    def at(self, sizes: Sizes) -> "FormulaObligations":
        return FormulaObligations(self.statement, {**self.sizes, **sizes}, self.prefix)

    def _all(self) -> list[Obligation]:
        strategy = self.strategy
        undefined = not_(defined_throughout(leaves([strategy.gains, strategy.updates])))
        found = [
            self.in_every_round("defined", undefined, not_(defined_throughout(strategy.opening.values()))),
            self.in_every_round("legal", self.dynamics.is_illegal),
        ]
        if self.game.kind == "continuous" and not isinstance(self.outcomes, Range):
            failure, replay = self._drops(), self.dynamics.replay_drop
            found.append(Obligation(self.prefix + SEMICONTINUOUS, failure, self.invariants, replay=replay))
        return found + self.promises()

    def _drops(self) -> Term:
        gains, p = self.strategy.gains, self.strategy.p
        if self.least_sizes:
            return self.any_round if may_jump(gains, list(map(name_of, p))) else FALSE
        q = vector("q#", len(p))
        return and_(self.any_round, on_simplex(q), self.dynamics.move_defined, drops(gains, p, q))

    def is_defined(self, way: int) -> Term:
        if isinstance(self.outcomes, AnyOutcomes):
            return and_(self.dynamics.move_defined, defined_throughout(self.strategy.updates[way]))
        return defined_throughout([*self.strategy.gains, *self.strategy.updates[way]])

    def defence(self, way: int) -> Term:
        """What the referee's obligation shows of each round it accepts. A draw promises only the capital's bound."""
        slack, gains = terms.const(self.game.epsilon), self.strategy.gains
        is_pure = self.game.kind == "continuous" and not isinstance(self.outcomes, Range)
        capitals = [CAPITAL, *(terms.add(CAPITAL, gain) for gain in (gains if is_pure else [gains[way]]))]
        return and_(*(terms.le(gain, slack) if is_pure else TRUE for gain in gains), *map(self._is_bounded, capitals))

    def _is_bounded(self, capital: Term) -> Term:
        return terms.le(capital, terms.add(ONE, terms.const(self.game.epsilon)))

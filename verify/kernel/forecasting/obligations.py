"""The obligations of a Sceptic, and of the referee that plays it. They cover one bet at a time."""

from collections.abc import Mapping

from verify.kernel.betting.game import Game, read_game
from verify.kernel.errors import BadInput
from verify.kernel.families.portfolio import Portfolio
from verify.kernel.forecasting import rules
from verify.kernel.forecasting.plays import Dynamics
from verify.kernel.forecasting.rule_lemmas import referee_obligations
from verify.kernel.forecasting.semicontinuity import drops
from verify.kernel.forecasting.strategy import CAPITAL, N, Strategy
from verify.kernel.formulas import terms
from verify.kernel.formulas.compiler import leaves
from verify.kernel.formulas.terms import ONE, ZERO, Term, and_, not_, or_, vector
from verify.kernel.proof.obligations import Obligation, holds, on_simplex, within
from verify.kernel.referee import Statement

SEMICONTINUOUS = "lower semicontinuous"


def sceptic_obligations(statement: Statement) -> list[Obligation]:
    game = read_game(statement)
    if game.is_advised:
        raise BadInput("the advised Sceptic has no obligations; its bounds are tested on each play")
    own = _of_accounts(game) if "accounts" in game.sceptic else FormulaObligations(statement).obligations
    return own + referee_obligations(game)


def _of_accounts(game: Game) -> list[Obligation]:
    """Whatever a portfolio stakes on the outcomes, it pays the forecast's price for it."""
    Portfolio(game)
    p, stake = vector("p", len(game.outcomes)), vector("stake", len(game.outcomes))
    gains = [terms.sub(won, terms.add(*map(terms.mul, stake, p))) for won in stake]
    is_legal = rules.read_rules({"mean_gain": rules.CONTINUOUS["mean_gain"]}, len(p), {"gain": [*gains]})
    return [Obligation("legal for any stakes", and_(on_simplex(p), terms.lt(ZERO, is_legal["mean_gain"])))]


class FormulaObligations:
    """What must be proved of a Sceptic of formulas: that it is defined and legal, and keeps each of its promises."""

    def __init__(self, statement: Statement) -> None:
        self.statement = statement
        self.game = game = read_game(statement)
        self.strategy = strategy = Strategy(game.sceptic, game.outcomes, game.epsilon)
        self.dynamics = Dynamics(strategy, game.epsilon)
        self.invariants = {f"invariant: {text}": holds(x) for text, x in strategy.invariants.items()}
        if strategy.nonnegative:
            self.invariants["nonnegative"] = terms.le(ZERO, CAPITAL)
        self.guarantees = {f"guarantee: {text}": holds(x) for text, x in strategy.guarantees.items()}
        self.parameters = within(strategy.parameters)
        self.any_round = and_(self.parameters, self._numbering(), self.dynamics.allowed)
        self.violations: dict[str, Term] = {}  # what goes wrong at the end of a witness's play
        self.obligations = self._all()

    def _numbering(self) -> Term:
        """That n is whole is said only where it can matter, since it makes the arithmetic harder."""
        formulas = [*leaves([self.strategy.gains, self.strategy.updates]), *self.invariants.values()]
        formulas += self.guarantees.values()
        matters = any(term.op in ("floor", "eq", "ite") for term in terms.dependents(formulas, [N]))
        return and_(terms.le(ONE, N), terms.eq(terms.floor(N), N) if matters else terms.TRUE)

    def _all(self) -> list[Obligation]:
        dynamics, strategy = self.dynamics, self.strategy
        undefined = not_(terms.defined(*leaves([strategy.gains, strategy.updates])))
        found = [
            self._in_every_round("defined", undefined, not_(terms.defined(*strategy.opening.values()))),
            self._in_every_round("legal", and_(dynamics.move_defined, not_(dynamics.rule["is_legal"]))),
        ]
        if self.game.kind == "continuous":
            q = vector("q#", len(strategy.p))
            failure = and_(self.any_round, on_simplex(q), dynamics.move_defined, drops(strategy.gains, strategy.p, q))
            found.append(Obligation(SEMICONTINUOUS, failure, self.invariants, replay=dynamics.replay_drop))
        found += [self._by_induction(name, condition, False) for name, condition in self.invariants.items()]
        return found + [self._by_induction(name, condition, True) for name, condition in self.guarantees.items()]

    def _in_every_round(self, name: str, violation: Term, at_opening: Term = terms.FALSE) -> Obligation:
        self.violations[name] = or_(at_opening, and_(self.dynamics.allowed, violation))
        replay = self.dynamics.replayer(self.violations[name])
        return Obligation(
            name, and_(self.any_round, violation), self.invariants, and_(self.parameters, at_opening), replay
        )

    def _by_induction(self, name: str, condition: Term, is_defended: bool) -> Obligation:
        dynamics = self.dynamics
        self.violations[name] = not_(condition)
        base = and_(self.parameters, not_(_at(condition, dynamics.opening)))
        steps = [
            and_(
                dynamics.can_play(w, False),
                self._defence(w) if is_defended else terms.TRUE,
                not_(_at(condition, successor)),
            )
            for w, successor in enumerate(dynamics.successors)
        ]
        failure = and_(self.any_round, condition, or_(*steps))
        premises = {other: x for other, x in self.invariants.items() if other != name}
        if is_defended:  # an invariant holds after the round too, whatever the outcome
            for other, x in self.invariants.items():
                after = [or_(not_(self._is_defined(w)), _at(x, s)) for w, s in enumerate(dynamics.successors)]
                premises[other] = and_(x, *after)
            premises |= {other: x for other, x in self.guarantees.items() if other != name}
        return Obligation(name, failure, premises, base, dynamics.replayer(not_(condition), is_defended))

    def _is_defined(self, outcome: int) -> Term:
        return terms.defined(*self.strategy.gains, *self.strategy.updates[outcome])

    def _defence(self, outcome: int) -> Term:
        """What the referee's obligation shows of each round it accepts. A draw promises only the capital's bound."""
        slack, gains = terms.const(self.game.epsilon), self.strategy.gains
        is_pure = self.game.kind == "continuous"
        capitals = [CAPITAL, *(terms.add(CAPITAL, gain) for gain in (gains if is_pure else [gains[outcome]]))]
        return and_(
            *(terms.le(gain, slack) for gain in gains if is_pure),
            *(terms.le(capital, terms.add(ONE, slack)) for capital in capitals),
        )


def _at(condition: Term, state: Mapping[Term, Term]) -> Term:
    return terms.substitute([condition], state)[0]

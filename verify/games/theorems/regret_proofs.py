"""The proof that no regret can be approached: against any mixed action, a best reply regrets nothing.

A map from the opponent's actions to replies must follow the regions in which each action is best, and those have
exponentially many corners. This proof names the least loss, and has one case for each action that may attain it.
"""

from functools import partial
from itertools import accumulate
from operator import sub

from verify.games.theorems.combinations import Product, combination
from verify.kernel.approach.games import Matrix, VectorGame
from verify.kernel.formulas import terms
from verify.kernel.formulas.terms import ZERO, Term, vector
from verify.kernel.proof.goals import Goal, is_closed
from verify.search.provers.effort import Step
from verify.search.provers.tactics import axiom, branch, cases, excluding, with_axioms, with_lemmas


def by_a_best_reply(game: VectorGame, loss: Matrix, goal: Goal) -> list[Step]:
    """The goal says that, against q, every action has a positive mean regret by the multipliers."""
    return [] if is_closed(goal) else _BestReply(game, loss, goal).steps()


def _smaller(a: Term, b: Term) -> Term:
    return terms.ite(terms.le(a, b), a, b)


class _BestReply:
    """Actions with the same row of losses count as one."""

    def __init__(self, game: VectorGame, loss: Matrix, goal: Goal) -> None:
        self.goal, self.loss = goal, loss
        q, self.multipliers = vector("q", len(loss[0])), vector("multiplier", len(game.bounds))
        shift = 1 - min(map(min, loss))  # it changes no regret, and keeps a row of zeros from folding to a constant
        self.mean_losses = [terms.add(*map(terms.mul, (terms.const(x + shift) for x in row), q)) for row in loss]
        self.distinct = list(dict.fromkeys(self.mean_losses))
        self.running_least = list(accumulate(self.distinct, _smaller))
        self.least = self.running_least[-1]
        self.regrets = [tuple(map(tuple, rows)) for rows in zip(*game.excess(), strict=True)]  # [action][row][reply]
        positive = [fact for fact in goal if fact.op == "lt"]
        self.is_regretted = dict(zip(dict.fromkeys(self.regrets), positive, strict=True))

    def steps(self) -> list[Step]:
        minima = [axiom("min", *pair) for pair in zip(self.running_least, self.distinct[1:], strict=False)]
        below_each = [terms.le(self.least, mean_loss) for mean_loss in self.distinct]
        attained = [terms.le(mean_loss, self.least) for mean_loss in self.distinct]
        none_attains = partial(self._none_attains, len(self.distinct) - 1)
        by_best_action = partial(excluding, attained, self._best_regrets_nothing, none_attains)
        return with_axioms(self.goal, minima, lambda goal: with_lemmas(goal, below_each, self._chain, by_best_action))

    def _chain(self, goal: Goal) -> Step:
        """The last fact denies that the least is below some loss. The running least falls from there on."""
        place = self.distinct.index(goal[-1].args[0].args[1])
        falling = [self.distinct[place], *self.running_least[max(place, 1) :]]
        links = map(terms.le, falling[1:], falling)
        return combination(goal, [Product(1, [fact]) for fact in (goal[-1], *links)])

    def _best_regrets_nothing(self, goal: Goal) -> list[Step]:
        """The last fact says that an action attains the least. Each regret is its loss less another's."""
        action = self.mean_losses.index(goal[-1].args[0])
        ours, regrets = self.loss[action], self.regrets[action]
        rival = {tuple(map(sub, ours, row)): x for row, x in zip(self.loss, self.mean_losses, strict=True)}
        products = [Product(1, [self.is_regretted[regrets]])]
        for multiplier, regret in zip(self.multipliers, regrets, strict=True):
            if any(regret):
                gaps = goal[-1], terms.le(self.least, rival[regret])
                products += [Product(1, [terms.le(ZERO, multiplier), gap]) for gap in gaps]
        return [combination(goal, products)]

    def _none_attains(self, last: int, goal: Goal) -> list[Step]:
        """The least of the losses up to the last is said to be below each. But it is the last, or an earlier one."""
        below_itself = Product(1, [terms.not_(terms.le(self.distinct[last], self.distinct[last]))])
        if not last:
            return [combination(goal, [below_itself])]
        sides = partial(self._none_attains, last - 1), lambda side: [combination(side, [below_itself])]
        return branch(goal, cases(terms.le(self.running_least[last - 1], self.distinct[last])), sides.__getitem__)

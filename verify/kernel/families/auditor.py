"""The auditing Sceptic: it stakes the mean of its bettors' proposals, each weighted by what it would have won.

With a `max_stake` it never risks debt: no weight can turn negative, and no proposal risks the whole capital, so
neither does their mean. docs/certificate.md has the argument.
"""

from dataclasses import dataclass
from operator import mul
from typing import Any, TypeAlias

from verify.kernel import fields
from verify.kernel.betting.game import Game
from verify.kernel.betting.protocol import MAX_GROUPS, Facts, Forecast, Gains, Outcome, Sceptic
from verify.kernel.betting.snapshots import in_snapshots
from verify.kernel.errors import BadInput, at, quoted
from verify.kernel.exact.numbers import GRID, Rational, Scaled
from verify.kernel.families.bettors import BITS, ONE, Bettor, Logistic, Risk, Wave, Workings
from verify.kernel.families.recalibration import logit

_WEIGHT = 2**90  # of all bettors together, at the start
_MAX_WEIGHT = 2**150
_SHED_BITS = 60
_MAX_RISK = 1023 * ONE // 1024  # no proposal may lose everything
_ERROR_UNIT, _CHANGE_BITS = 2**56, BITS + 56
MAX_STAKE = 2**40  # times the rounding of an error, this is less than what _MAX_RISK leaves
_FUNDING_PERIOD = 32
_MAX_FAMILIES = 2_000


@in_snapshots
@dataclass(slots=True, eq=False)
class _Wealth:
    """What a bettor would have by now, which is the weight of its proposals. Several bettors may share one."""

    weight: int


_Proposal: TypeAlias = tuple[_Wealth, int]  # a stake, after the wealth that backs it


@in_snapshots
class _Family:
    """One bettor; one for each value of a group column; or, if `is_pooled`, those on one shared wealth."""

    def __init__(self, weight: int, model: Bettor, group: int | None, is_pooled: bool) -> None:
        self.model, self.group, self.is_pooled = model, group, is_pooled
        self.common = _Wealth(weight)  # what has not gone to a member of its own
        self.members: dict[str, tuple[_Wealth, Bettor]] = {}

    def add_member(self, value: str) -> tuple[_Wealth, Bettor]:
        if len(self.members) >= MAX_GROUPS:
            raise BadInput(f"a group column is past the limit of {MAX_GROUPS:,} values")
        wealth = self.common
        if self.group is not None and not self.is_pooled:  # the j-th value gets 1/(j·(j + 1))
            wealth = _Wealth(self.common.weight // (len(self.members) + 2))
            self.common.weight -= wealth.weight
        return self.members.setdefault(value, (wealth, self.model.untrained()))


@in_snapshots
@dataclass(slots=True)
class _Proposals:
    """What the bettors propose to stake on one outcome."""

    outcome: int
    probability: Scaled
    stakes: list[_Proposal]
    learners: list[tuple[Bettor, Workings]]


@dataclass(slots=True)
class _Move:
    """The facts of a row; and the proposals at the forecast last asked about, so that they are worked out once."""

    facts: Facts
    forecast: Forecast | None
    proposals: list[_Proposals]


class Auditor(Sceptic[_Move, list[_Proposals]]):
    """The standard Sceptic of audits: a weighted mean of bettors."""

    scale = ONE * GRID
    stakes_shares = True

    def __init__(self, game: Game) -> None:
        self._size, self._groups = len(game.outcomes), len(game.groups)
        self._has_range = game.range is not None
        self._families: list[list[_Family]] = [[] for _ in game.outcomes]
        self._late: list[list[_Proposal]] = [[] for _ in game.outcomes]  # each with its constant stake
        self._reserve, self._total, self._rows = _Wealth(0), 0, 0
        self._max_stake: int | None = None
        if "max_stake" in game.sceptic:
            with at("sceptic.max_stake"):
                self._max_stake = fields.whole(game.sceptic["max_stake"], 1, MAX_STAKE) * ONE
        with at("sceptic.bettors"):
            stated = fields.table(game.sceptic, ["bettors"], ["max_stake"])
            for entry in fields.sequence(stated["bettors"], 1, _MAX_FAMILIES):
                self._add(fields.mapping(entry))
        self._outcomes = [w for w in range(self._size) if self._families[w] or self._late[w]]

    def _add(self, entry: dict[str, Any]) -> None:
        outcome, share = fields.whole(entry.get("outcome"), 0, self._size - 1), fields.number(entry.get("share"))
        if not 1 <= share * 2**40 <= 2**40:
            raise BadInput("a share must be from 2**-40 to 1")
        weight, common = int(share * _WEIGHT), ["family", "outcome", "share"]
        self._total += weight
        match entry.get("family"):
            case "logistic":
                fields.table(entry, [*common, "priors", "group", "pooled"])
                priors = [fields.whole(prior, 1, 10**6) for prior in fields.sequence(entry["priors"], 2, 2)]
                group = None if entry["group"] is None else fields.whole(entry["group"], 0, self._groups - 1)
                family = _Family(weight, Logistic(priors), group, fields.flag(entry["pooled"]))
                self._families[outcome].append(family)
            case "wave":
                fields.table(entry, [*common, "cells", "prior"])
                cells, prior = fields.whole(entry["cells"], 1, 256), fields.whole(entry["prior"], 1, 10**6)
                self._families[outcome].append(_Family(weight, Wave(cells, prior), None, False))
            case "risk" if self._has_range:
                fields.table(entry, [*common, "risk", "contrast", "group"])
                group = None if entry["group"] is None else fields.whole(entry["group"], 0, self._groups - 1)
                bettor = Risk(fields.whole(entry["risk"], -1023, 1023), fields.flag(entry["contrast"]))
                self._families[outcome].append(_Family(weight, bettor, group, False))
            case "late":
                self._reserve.weight += weight
                for stake in fields.sequence(fields.table(entry, [*common, "stakes"])["stakes"], 1, 16):
                    self._late[outcome].append((_Wealth(0), fields.whole(stake, -1023, 1023) * ONE // 1024))
            case unknown:
                raise BadInput(f"unknown family {quoted(unknown)}")

    def move(self, facts: Facts, n: int, capital: Rational | None = None) -> _Move:
        return _Move(facts, None, [])

    def gains(self, move: _Move, p: Forecast) -> Gains:
        groups, stakes, proposals = move.facts.groups, [0] * self._size, []
        for outcome in self._outcomes:
            probability = p[outcome]
            if not 0 < probability < GRID:  # a certain forecast is refuted outright, or not at all
                continue
            z, proposed, learners = logit(probability), list(self._late[outcome]), []
            short = int(probability * ONE // GRID)
            for family in self._families[outcome]:
                value = "" if family.group is None else groups[family.group]
                if value is not None:
                    wealth, bettor = family.members.get(value) or family.add_member(value)
                    stake, workings = bettor.stake(probability, z, short)
                    if not -_MAX_RISK < stake < _MAX_RISK:
                        stake = self._clipped(stake, probability)
                    proposed.append((wealth, stake))
                    learners.append((bettor, workings))
            stakes[outcome] = sum([wealth.weight * stake for wealth, stake in proposed]) // self._total
            proposals.append(_Proposals(outcome, probability, proposed, learners))
        move.forecast, move.proposals = p, proposals
        price = sum(map(mul, stakes, p))
        return tuple([stake * GRID - price for stake in stakes])

    def place(self, move: _Move, p: Forecast) -> list[_Proposals]:
        if move.forecast is not p:
            self.gains(move, p)
        return move.proposals

    def could_overdraw(self, facts: Facts, p: Forecast) -> bool:
        """Whether a weight that would bet on this row is negative, or could turn so. Nothing is played."""
        if self._max_stake:
            return False
        for outcome in self._outcomes:
            if not 0 < (probability := p[outcome]) < GRID:
                continue
            rounded_loss = -(-probability * _ERROR_UNIT // GRID)
            for family in self._families[outcome]:
                value = "" if family.group is None else facts.groups[family.group]
                if value is None:
                    continue
                wealth, bettor = family.members.get(value) or (family.common, family.model)
                if wealth.weight < 0:
                    return True
                if probability * MAX_STAKE < GRID:  # at any larger one, the stake is clipped to less than MAX_STAKE
                    stake, _ = bettor.stake(probability, logit(probability), 0)
                    if self._clipped(stake, probability) * rounded_loss > 1 << _CHANGE_BITS:
                        return True
        return False

    def _clipped(self, stake: int, probability: Scaled) -> int:
        most, least = _MAX_RISK * GRID // probability, _MAX_RISK * GRID // (GRID - probability)
        if self._max_stake:
            most, least = min(most, self._max_stake), min(least, self._max_stake)
        return int(max(min(stake, most), -least))

    def settle(self, placed: list[_Proposals], p: Forecast, gains: Gains, y: Outcome | None, batch: int = 1) -> None:
        if y is None:
            return
        total = self._total
        for proposals in placed:
            outcome, probability = proposals.outcome, proposals.probability
            happened: Scaled = GRID * (y == outcome) if type(y) is int else (y if outcome else 1 - y) * GRID
            error = int((happened - probability) * _ERROR_UNIT // (GRID * batch))
            for wealth, stake in proposals.stakes:
                change = stake * error * wealth.weight >> _CHANGE_BITS
                wealth.weight += change
                total += change
            for bettor, workings in proposals.learners:
                bettor.learn(workings, happened)
        self._total = max(total, 1)
        if not self._rows % _FUNDING_PERIOD:
            self._fund_late_bettors()
        self._rows += 1
        if total > _MAX_WEIGHT:
            self._shed_bits()

    def _fund_late_bettors(self) -> None:
        """A trickle that never runs dry, so that drift is caught after however long a good run."""
        wealths = [wealth for listed in self._late for wealth, _ in listed]
        for wealth in wealths:
            grant = self._reserve.weight // (len(wealths) * (6 * self._rows // _FUNDING_PERIOD + 12))
            wealth.weight += grant
            self._reserve.weight -= grant

    def _shed_bits(self) -> None:
        families = [family for listed in self._families for family in listed]
        wealths = {self._reserve, *(wealth for listed in self._late for wealth, _ in listed)}
        wealths.update(family.common for family in families)
        wealths.update(wealth for family in families for wealth, _ in family.members.values())
        for wealth in wealths:
            wealth.weight = (wealth.weight >> _SHED_BITS) + 1
        self._total = sum(wealth.weight for wealth in wealths)

    def learned(self) -> tuple[Any, ...]:
        return self._families, self._late, self._reserve, self._total, self._rows

    def resume(self, learned: tuple[Any, ...]) -> None:
        self._families, self._late, self._reserve, self._total, self._rows = learned

"""The auditing Sceptic: it stakes the mean of its bettors' proposals, each weighted by what it would have won.

With a `max_stake` it never risks debt: no weight can turn negative, and no proposal risks the whole capital, so
neither does their mean. docs/certificate.md has the argument.
"""

from operator import mul
from typing import Any

from verify.kernel import fields
from verify.kernel.betting.game import Game
from verify.kernel.betting.protocol import MAX_GROUPS, Facts, Forecast, Gains, Outcome
from verify.kernel.errors import BadInput, at, quoted
from verify.kernel.exact.numbers import GRID, Scaled
from verify.kernel.families.bettors import BITS, ONE, Bettor, Logistic, Wave
from verify.kernel.families.recalibration import logit

_WEIGHT = 2**90  # of all bettors together, at the start
_MAX_WEIGHT = 2**150
_SHED_BITS = 60
_MAX_RISK = 1023 * ONE // 1024  # no proposal may lose everything
_ERROR_UNIT, _CHANGE_BITS = 2**56, BITS + 56
MAX_STAKE = 2**40  # times the rounding of an error, this is less than what _MAX_RISK leaves
_FUNDING_PERIOD = 32
_MAX_FAMILIES = 2_000


class _Seat:
    """A bettor's weight."""

    __slots__ = ("weight",)

    def __init__(self, weight: int) -> None:
        self.weight = weight


class _Family:
    """One bettor; one for each value of a group column; or, if `is_pooled`, those on one shared weight."""

    def __init__(self, weight: int, make_up: tuple[Any, ...], group: int | None, is_pooled: bool) -> None:
        """`make_up` is the bettors' class and its arguments."""
        self.unseated, self.make_up, self.group, self.is_pooled = _Seat(weight), make_up, group, is_pooled
        self.seats: dict[str, tuple[_Seat, Bettor]] = {}

    def seat(self, value: str) -> tuple[_Seat, Bettor]:
        if len(self.seats) >= MAX_GROUPS:
            raise BadInput(f"a group column is past the limit of {MAX_GROUPS:,} values")
        seat = self.unseated
        if self.group is not None and not self.is_pooled:  # the j-th value gets 1/(j·(j + 1))
            seat = _Seat(self.unseated.weight // (len(self.seats) + 2))
            self.unseated.weight -= seat.weight
        return self.seats.setdefault(value, (seat, self.new_bettor()))

    def new_bettor(self) -> Bettor:
        kind, *arguments = self.make_up
        bettor: Bettor = kind(*arguments)
        return bettor


class Auditor:
    scale = ONE * GRID  # of gains, which are per unit of capital

    def __init__(self, game: Game) -> None:
        self.size, self.groups = len(game.outcomes), len(game.groups)
        self.families: list[list[_Family]] = [[] for _ in game.outcomes]
        self.late: list[list[tuple[_Seat, int]]] = [[] for _ in game.outcomes]  # each with its constant stake
        self.reserve, self.total, self.rows = _Seat(0), 0, 0
        self.max_stake: int | None = None
        if "max_stake" in game.sceptic:
            with at("sceptic.max_stake"):
                self.max_stake = fields.whole(game.sceptic["max_stake"], 1, MAX_STAKE) * ONE
        with at("sceptic.bettors"):
            stated = fields.table(game.sceptic, ["bettors"], ["max_stake"])
            for entry in fields.sequence(stated["bettors"], 1, _MAX_FAMILIES):
                self._add(fields.mapping(entry))
        self.outcomes = [w for w in range(self.size) if self.families[w] or self.late[w]]

    def _add(self, entry: dict[str, Any]) -> None:
        outcome, share = fields.whole(entry.get("outcome"), 0, self.size - 1), fields.number(entry.get("share"))
        if not 1 <= share * 2**40 <= 2**40:
            raise BadInput("a share must be from 2**-40 to 1")
        weight, common = int(share * _WEIGHT), ["family", "outcome", "share"]
        self.total += weight
        match entry.get("family"):
            case "logistic":
                fields.table(entry, [*common, "priors", "group", "pooled"])
                priors = [fields.whole(prior, 1, 10**6) for prior in fields.sequence(entry["priors"], 2, 2)]
                group = None if entry["group"] is None else fields.whole(entry["group"], 0, self.groups - 1)
                family = _Family(weight, (Logistic, priors), group, fields.flag(entry["pooled"]))
                self.families[outcome].append(family)
            case "wave":
                fields.table(entry, [*common, "cells", "prior"])
                cells, prior = fields.whole(entry["cells"], 1, 256), fields.whole(entry["prior"], 1, 10**6)
                self.families[outcome].append(_Family(weight, (Wave, cells, prior), None, False))
            case "late":
                self.reserve.weight += weight
                for stake in fields.sequence(fields.table(entry, [*common, "stakes"])["stakes"], 1, 16):
                    self.late[outcome].append((_Seat(0), fields.whole(stake, -1023, 1023) * ONE // 1024))
            case unknown:
                raise BadInput(f"unknown family {quoted(unknown)}")

    def bet(self, facts: Facts, p: Forecast, _capital: object) -> tuple[Gains, Any]:
        stakes, tickets = [0] * self.size, []
        for outcome in self.outcomes:
            probability = p[outcome]
            if not 0 < probability < GRID:  # a certain forecast is refuted outright, or not at all
                continue
            z, proposals, notes = logit(probability), list(self.late[outcome]), []
            short = int(probability * ONE // GRID)
            for family in self.families[outcome]:
                value = "" if family.group is None else facts.groups[family.group]
                if value is not None:
                    seat, bettor = family.seats.get(value) or family.seat(value)
                    stake, note = bettor.stake(probability, z, short)
                    if not -_MAX_RISK < stake < _MAX_RISK:
                        stake = self._clipped(stake, probability)
                    proposals.append((seat, stake))
                    notes.append((bettor, note))
            stakes[outcome] = sum([seat.weight * stake for seat, stake in proposals]) // self.total
            tickets.append((outcome, probability, proposals, notes))
        price = sum(map(mul, stakes, p))
        return tuple([stake * GRID - price for stake in stakes]), tickets

    def could_overdraw(self, facts: Facts, p: Forecast) -> bool:
        """Whether a weight that would bet on this row is negative, or could turn so. Nothing is played."""
        if self.max_stake:
            return False
        for outcome in self.outcomes:
            if not 0 < (probability := p[outcome]) < GRID:
                continue
            rounded_loss = -(-probability * _ERROR_UNIT // GRID)
            for family in self.families[outcome]:
                value = "" if family.group is None else facts.groups[family.group]
                if value is None:
                    continue
                seat, bettor = family.seats.get(value) or (family.unseated, family.new_bettor())
                if seat.weight < 0:
                    return True
                if probability * MAX_STAKE < GRID:  # at any larger one, the stake is clipped to less than MAX_STAKE
                    stake, _ = bettor.stake(probability, logit(probability), 0)
                    if self._clipped(stake, probability) * rounded_loss > 1 << _CHANGE_BITS:
                        return True
        return False

    def _clipped(self, stake: int, probability: Scaled) -> int:
        most, least = _MAX_RISK * GRID // probability, _MAX_RISK * GRID // (GRID - probability)
        if self.max_stake:
            most, least = min(most, self.max_stake), min(least, self.max_stake)
        return int(max(min(stake, most), -least))

    def settle(self, tickets: Any, p: Forecast, gains: Gains, y: Outcome, batch: int) -> None:
        total = self.total
        for outcome, probability, proposals, notes in tickets:
            happened: Scaled = GRID * (y == outcome) if type(y) is int else (y if outcome else 1 - y) * GRID
            error = int((happened - probability) * _ERROR_UNIT // (GRID * batch))
            for seat, stake in proposals:
                change = stake * error * seat.weight >> _CHANGE_BITS
                seat.weight += change
                total += change
            for bettor, note in notes:
                bettor.learn(note, happened)
        self.total = max(total, 1)
        if not self.rows % _FUNDING_PERIOD:
            self._fund_late_bettors()
        self.rows += 1
        if total > _MAX_WEIGHT:
            self._shed_bits()

    def _fund_late_bettors(self) -> None:
        """A trickle that never runs dry, so that drift is caught after however long a good run."""
        seats = [seat for listed in self.late for seat, _ in listed]
        for seat in seats:
            grant = self.reserve.weight // (len(seats) * (6 * self.rows // _FUNDING_PERIOD + 12))
            seat.weight += grant
            self.reserve.weight -= grant

    def _shed_bits(self) -> None:
        families = [family for listed in self.families for family in listed]
        seats = {self.reserve, *(seat for listed in self.late for seat, _ in listed)}
        seats.update(seat for family in families for seat, _ in [(family.unseated, None), *family.seats.values()])
        for seat in seats:
            seat.weight = (seat.weight >> _SHED_BITS) + 1
        self.total = sum(seat.weight for seat in seats)

"""One forecaster's part of the kind `audit`, from docs/certificate.md."""

from fractions import Fraction
from types import SimpleNamespace

from second_checker.naive_claims import NearCapital
from second_checker.naive_enclosures import lower, upper
from second_checker.naive_families import Accounts, Bettors
from second_checker.naive_forecasts import LOSS_UNIT, Foul, Game, mean
from second_checker.naive_numbers import (
    Invalid,
    dot,
    down_bits,
    keys,
    listed,
    loss,
    need,
    outcome,
    setting,
    up,
    whole,
)


def plus(a, b):
    return down_bits(a + down_bits(b, 128), 128)


def binary(x):
    if not x:
        return ["0", "0"]
    place = Fraction(x.numerator & -x.numerator, x.denominator)
    return [str(x / place), str(place.numerator.bit_length() - place.denominator.bit_length())]


class OneAudit(Game):
    keeps_the_outcome_of_a_foul = True

    def __init__(self, game, lag, threshold):
        self.max_risk = None
        if "max_risk" in game["sceptic"] and "bettors" not in game["sceptic"]:
            game = game | {"sceptic": dict(game["sceptic"])}
            self.max_risk = setting(game["sceptic"].pop("max_risk"))
            need(0 < self.max_risk <= Fraction(1023, 1024), "max_risk")
        super().__init__(game)
        need(not self.is_advised, "an audit has no advice")
        self.slots = 1
        self.shares = "bettors" in game["sceptic"]
        if "accounts" in game["sceptic"]:
            self.sceptic = Accounts(game["sceptic"], game | {"given": [], "max_open": 1})
        else:
            self.sceptic = Bettors(game["sceptic"], game) if self.shares else self.formulas()
        self.lag, self.threshold, self.capital, self.peak = lag, threshold, Fraction(1), Fraction(1)
        self.batches, self.times, self.impossible, self.crossing = [], 0, [], None
        self.opened, self.shown = 0, set()

    def rows_that_count(self, size):
        return size

    def priced(self, bet, batch):
        return bet.gains

    def is_refuted_by(self, bet):
        return True

    def money(self, batch, gain):
        if not self.shares:
            return gain / (batch.counted * self.lag)
        units = 2**32 * 10**18
        whole_units = gain * units if (gain * units).denominator == 1 else down_bits(gain * units, 128)
        return down_bits(down_bits(batch.free * whole_units, 128) / (batch.counted * self.lag * units), 128)

    def claimed(self, capital):
        return NearCapital(capital) if self.sceptic.is_enclosed else binary(capital)

    def assured(self):
        total = self.capital
        for batch in self.batches:
            total = plus(total, self.money(batch, batch.risk))
        return total

    def waiting(self):
        return self.batches and self.batches[-1].opened < self.batches[-1].size

    def begin(self, size):
        need(self.foul is None and not self.waiting() and len(self.batches) < self.lag, "no room for a batch")
        zero = Fraction(0)
        self.batches.append(SimpleNamespace(size=size, free=self.assured(), opened=0, settled=0, risk=zero, won=zero))
        batch = self.batches[-1]
        batch.number, batch.counted = self.times + len(self.batches), self.rows_that_count(size)
        batch.least_gains, batch.gains = [], []

    def record(self, record):
        if "batch" in record:
            keys(record, "batch")
            self.begin(whole(record["batch"], 1))
        else:
            self.read(record, [])

    def open(self, bet, record):
        if not self.waiting():
            self.begin(1)
        need(not (self.bets and isinstance(self.sceptic, Accounts)), "accounts have one bet open at most")
        bet.batch = batch = self.batches[-1]
        need(all(shown <= batch.number - self.lag for shown in self.shown), "the lag hides an outcome that was shown")
        self.test_invariants(bet)
        kept_capital = self.sceptic.show_capital(batch.free)
        bet.n = self.opened = self.opened + 1
        enclosed = self.legal_gains(bet, bet.p)
        bet.gains = [lower(gain) for gain in enclosed]
        if min(bet.gains) < -batch.free <= min(map(upper, enclosed)):
            bet.gains = [gain * batch.free / -min(bet.gains) for gain in bet.gains]
        unpriced, bet.gains = bet.gains, self.priced(bet, batch)
        if self.max_risk and -min(bet.gains) > self.max_risk * batch.free:
            bet.gains = [gain * self.max_risk * batch.free / -min(bet.gains) for gain in bet.gains]
        bet.true_gains = bet.gains
        if kept_capital is not None:
            self.sceptic.capital = kept_capital
            bet.true_gains = self.sceptic.gains(bet, bet.p) if bet.gains == unpriced else bet.gains
        batch.least_gains.append(min(0, *bet.gains))
        risk = sum(sorted(batch.least_gains)[: batch.counted], Fraction(0))
        if risk < 0 and -self.money(batch, risk) > batch.free:
            raise Foul("debt", bet)
        batch.risk = risk
        batch.opened += 1
        self.sceptic.open(bet)

    def settle(self, bet, y):
        batch = bet.batch
        need(batch.opened == batch.size, "a row settles before its batch is open")
        before = sum(sorted(batch.gains)[: batch.counted])
        batch.gains.append(dot(bet.gains, y) if y else min(0, *bet.gains))
        batch.won += sum(sorted(batch.gains)[: batch.counted]) - before
        batch.settled += 1
        self.shown.add(batch.number)
        if y:
            self.losses.append(up(loss(bet.p, y), LOSS_UNIT))
            if any(happened and not p for happened, p in zip(y, bet.p, strict=True)):
                self.impossible.append(bet.id)
                if self.crossing is None and self.is_refuted_by(bet):
                    self.crossing = bet.id
        if batch.settled == batch.size:
            self.batches = [other for other in self.batches if other is not batch]
            need(not self.waiting(), "a batch ends while another is half open")
            self.capital, self.times = plus(self.capital, self.money(batch, batch.won)), self.times + 1
            self.peak = max(self.peak, self.assured())
            if self.crossing is None and self.assured() >= self.threshold:
                self.crossing = bet.id
        bet.true_gains = [gain / batch.size for gain in bet.true_gains]
        self.update(bet, y)

    def claims(self):
        for y in self.unread:
            try:
                outcome(y, self.size)
            except Invalid:
                raise Invalid("the row that fouled has an outcome that is none") from None
        return {
            "rows": len(self.losses),
            "brier": mean(self.losses),
            "times": self.times,
            "foul": self.foul and {key: self.foul[key] for key in self.foul if key not in ("p", "mean_gain")},
            "first_crossing": self.crossing,
            "impossible": self.impossible,
            "capital": self.claimed(self.assured()),
            "max_capital": self.claimed(self.peak),
        }


class TableAudit(OneAudit):
    """An audit whose statement has a layout."""

    def __init__(self, game, lag, threshold, margins):
        super().__init__(game, lag, threshold)
        self.everywhere, self.at_zero = (setting(x) for x in listed(margins, 2))
        need(0 <= self.everywhere <= self.at_zero <= 1, "margins")
        self.ended, self.undecided = [1], None

    def rows_that_count(self, size):
        return max(self.ended)

    def priced(self, bet, batch):
        margins = [self.everywhere if p else self.at_zero for p in bet.p]
        price = dot(margins, [gain - min(0, *bet.gains) for gain in bet.gains])
        means = 1 if self.shares else batch.free
        return [(gain - price) * means / (means + price) for gain in bet.gains] if price else bet.gains

    def is_refuted_by(self, bet):
        return not self.at_zero

    def record(self, record):
        if "undecided" in record:
            keys(record, "undecided")
            need(isinstance(record["undecided"], str), "undecided")
            self.undecided = record["undecided"]
        else:
            super().record(record)

    def settle(self, bet, y):
        if bet.batch.settled + 1 == bet.batch.size:
            self.ended.append(bet.batch.size)
        super().settle(bet, y)

    def claims(self):
        claims = super().claims() | {"undecided": self.undecided}
        if self.undecided is None:
            return claims | {"is_refuted": bool(self.impossible) and not self.at_zero}
        capitals = {"capital": self.claimed(min(self.assured(), Fraction(1))), "max_capital": binary(Fraction(1))}
        return claims | capitals | {"is_refuted": False, "first_crossing": None}

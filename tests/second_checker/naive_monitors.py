"""An audit with no lag, from docs/certificate.md and docs/monitor-format.md."""

from fractions import Fraction

from second_checker.naive_audits import OneAudit, plus
from second_checker.naive_numbers import down, keys, need, outcome, whole

GAIN_UNIT = Fraction(1, 2**32 * 10**18)


class Run(OneAudit):
    """The records from one restart to the next. A row's risk is paid as it opens."""

    def __init__(self, game, threshold, rounded_to):
        super().__init__(game, 1, threshold)
        need("accounts" not in game["sceptic"], "accounts cannot wait")
        self.step = rounded_to / (self.range[1] - self.range[0]) if self.range else rounded_to
        need(0 <= self.step < 1 and (self.shares or not self.step), "rounded_to")
        self.pending = self.last = self.rows_with_a_zero = self.zeros_that_happened = 0

    def record(self, record):
        self.read(record, [])

    def is_refuted_by(self, bet):
        return not self.step

    def priced(self, bet, batch):
        if self.step and 0 in bet.p:
            m = bet.p.count(0) * self.step / 2
            r = Fraction(self.zeros_that_happened) / (self.rows_with_a_zero + 2)
            stake = (r - m) / (1 - m) if r > m else 0
            pairs = zip(bet.p, bet.gains, strict=True)
            return [down((1 - stake) * g - stake if p else stake * (1 / m - 1), GAIN_UNIT) for p, g in pairs]
        if self.step and self.range:
            price = abs(bet.gains[1] - bet.gains[0]) * self.step / 2
            return [down((g - price) / (1 + price), GAIN_UNIT) for g in bet.gains]
        return bet.gains

    def open(self, bet, record):
        self.lag, self.batches, self.shown = min(self.pending + 1, self.opened + 1 - self.last), [], set()
        try:
            super().open(bet, record)
        finally:
            self.batches = []
        bet.lag, self.pending = self.lag, self.pending + 1
        self.capital = plus(self.capital, self.money(bet.batch, bet.batch.risk))
        bet.batch.won = -bet.batch.risk

    def settle(self, bet, y):
        self.lag, self.pending, self.last = bet.lag, self.pending - 1, bet.n
        if y and 0 in bet.p:
            self.rows_with_a_zero += 1
            self.zeros_that_happened += sum(part for part, p in zip(y, bet.p, strict=True) if not p)
        super().settle(bet, y)

    def claims(self):
        counts = {"times": len(self.losses), "open": self.pending, "cancelled": self.times - len(self.losses)}
        return super().claims() | counts | {"impossible": self.impossible[:1000]}


class IndependentRun(Run):
    """The Sceptic sees a forecast only when its outcome comes."""

    unseen = 0

    def open(self, bet, record):
        self.unseen += 1

    def settle(self, bet, y):
        self.unseen -= 1
        if y is None:
            self.times += 1
        else:
            super().open(bet, None)
            super().settle(bet, y)

    def claims(self):
        return super().claims() | {"open": self.unseen}


class Monitor:
    def __init__(self, game, threshold, is_independent, rounded_to):
        self.new_run = lambda: (IndependentRun if is_independent else Run)(game, threshold, rounded_to)
        self.run, self.max_open = self.new_run(), whole(game["max_open"], 1)
        self.earlier_runs, self.left_open, self.has_forecast = [], set(), False

    def record(self, record):
        need(self.run.foul is None, "a record after a foul")
        if "restart" in record:
            keys(record, "restart")
            need(whole(record["restart"]) == len(self.earlier_runs) + 2 and self.has_forecast, "a restart")
            self.earlier_runs.append({key: self.run.claims()[key] for key in ("rows", "first_crossing")})
            self.left_open |= set(self.run.bets)
            self.run, self.has_forecast = self.new_run(), False
        elif type(record.get("id")) in (int, str) and record["id"] in self.left_open:
            keys(record, "id y")
            outcome(record["y"], self.run.size)
            self.left_open.remove(record["id"])
        else:
            need("p" not in record or len(self.left_open) + len(self.run.bets) < self.max_open, "too many are open")
            self.run.record(record)
            self.has_forecast = True

    def claims(self):
        return self.run.claims() | ({"earlier_runs": self.earlier_runs} if self.earlier_runs else {})

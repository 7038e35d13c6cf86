"""A second checker of `continuous`, `randomized`, `audit` and `comparison`, which shares no code with the kernel.

It was written from docs/certificate.md and docs/specs.md. It leaves out algebraic forecasts and the limits on size.
A comment that begins "From the kernel" marks a rule that was taken from it, and so is not checked independently.
"""

import json
from fractions import Fraction
from math import ceil, floor, isfinite
from types import SimpleNamespace

import gmpy2
from second_checker.naive_advised import Advised, log_claims
from second_checker.naive_comparison import Comparison
from second_checker.naive_families import Accounts, Bettors
from second_checker.naive_formulas import Formulas, Undefined, evaluate, parse, scalar
from second_checker.naive_numbers import (
    Invalid,
    cut,
    dot,
    down,
    down_bits,
    forecast,
    keys,
    listed,
    loss,
    names,
    need,
    number,
    outcome,
    rounded,
    setting,
    up,
    whole,
)

GAME_KEYS = "kind outcomes epsilon max_open given groups as_given sceptic"
LOSS_UNIT = Fraction(1, 10**36)


class Foul(Exception):
    def __init__(self, kind, bet=None, p=None, **details):
        self.claim = {"kind": kind, **details}
        if bet:
            self.claim |= {"id": bet.id, "p": [str(x) for x in p or bet.p]}


def mean(losses):
    return str(sum(losses) / len(losses)) if losses else None


class Game:
    """What the three kinds share: the statement, and how records open and settle bets."""

    def __init__(self, game):
        self.game, self.size = game, len(names(game["outcomes"]))
        self.is_advised, self.grows = "advised" in game["sceptic"], game["max_open"] is None
        need(not self.grows or (self.is_advised and game["kind"] == "continuous"), "max_open")
        self.epsilon, self.slots = setting(game["epsilon"]), 1 if self.grows else whole(game["max_open"], 1)
        self.features = names(game.get("features", []))
        need(not game["as_given"] if self.is_advised else not self.features, "advice")
        need(
            2 <= self.size <= (100 if self.is_advised else 12) and self.epsilon >= 0 and type(game["as_given"]) is bool,
            "statement",
        )
        need(len(names(game["given"])) == 1 or not game["as_given"], "as_given")
        names(game["groups"])
        need(isinstance(game["sceptic"], dict), "sceptic")
        self.bets, self.losses, self.unread, self.foul = {}, [], [], None

    def formulas(self):
        return Formulas(self.game["sceptic"], self.game["outcomes"], self.epsilon, self.slots)

    def start(self):
        try:
            self.test_invariants(None)
        except Foul as foul:
            self.foul = foul.claim

    def test_invariants(self, bet):
        if (text := self.sceptic.broken_invariant(1 + len(self.losses))) is not None:
            raise Foul("invariant", bet, formula=text)

    def read(self, record, given, optional=""):
        need(self.foul is None, "a record after a foul")
        columns = {"inputs": self.sceptic.ranges, "given": given, "groups": self.game["groups"]}
        if "p" in record:
            more = ["advice"] * self.is_advised + ["features"] * bool(self.features)
            keys(record, " ".join(["id", "p", *more, *(key for key in columns if columns[key])]), "y " + optional)
            for x in listed(record.get("features", []), len(self.features)):
                need(x is None or type(x) is str or (type(x) is float and isfinite(x)), "features")
        else:
            keys(record, "id y")
        need(type(record["id"]) in (int, str) and (record["id"] in self.bets) != ("p" in record), "id")
        try:
            if "p" in record:
                inputs, givens, groups = (listed(record.get(key, []), len(columns[key])) for key in columns)
                bet = SimpleNamespace(id=record["id"], n=1 + len(self.losses) + len(self.bets), groups=groups)
                bet.p, bet.inputs = forecast(record["p"], self.size), [number(x) for x in inputs]
                bet.given = [None if x is None else forecast(x, self.size) for x in givens]
                need(all(x is None or isinstance(x, str) for x in groups), "groups")
                if self.is_advised:
                    bet.advice = forecast(record["advice"], self.size)
                    need(all(x > 0 and (x * 10**18).denominator == 1 for x in bet.advice), "advice")
                ranges = zip(bet.inputs, self.sceptic.ranges.values(), strict=True)
                need(all(low <= x <= high for x, (low, high) in ranges), "an input is out of range")
                try:
                    self.open(bet, record)
                except Foul:
                    # From the kernel: an audit keeps the outcome of the row that fouled.
                    need("y" not in record or isinstance(self, OneAudit), "an outcome after a foul")
                    self.unread.append(record.get("y"))
                    raise
                self.bets[bet.id] = bet
            if "y" in record:
                self.settle(self.bets.pop(record["id"]), outcome(record["y"], self.size))
        except Foul as foul:
            self.foul = foul.claim

    def legal_gains(self, bet, p):
        try:
            gains = self.sceptic.gains(bet, p)
        except Undefined:
            raise Foul("undefined", bet, p, formula="move") from None
        if dot(p, gains) > 0:
            raise Foul("illegal", bet, p, mean_gain=str(dot(p, gains)))
        return gains

    def update(self, bet, y):
        try:
            self.sceptic.settle(bet, y)
        except Undefined:
            raise Foul("undefined", bet, formula="update") from None
        if y:
            self.test_invariants(bet)


class Continuous(Game):
    def __init__(self, game, more=""):
        keys(game, f"{GAME_KEYS} {more}", "features log_loss")
        super().__init__(game)
        self.has_log_loss = game.get("log_loss", False)
        need(self.has_log_loss is False or (self.has_log_loss is True and "accounts" in game["sceptic"]), "log_loss")
        if self.is_advised:
            self.sceptic = Advised(game["sceptic"], game)
        else:
            self.sceptic = Accounts(game["sceptic"], game) if "accounts" in game["sceptic"] else self.formulas()
        self.scored, self.most_open = [], 1
        self.unit = Fraction(1, 10**30 * self.epsilon.denominator)
        self.capitals, self.spent, self.withdrawn = [Fraction(1)], Fraction(0), 0
        self.pairs = [[] for _ in game["given"]]
        self.start()

    def record(self, record):
        self.read(record, self.game["given"])

    def open(self, bet, record):
        need(self.grows or len(self.bets) < self.slots, "too many open bets")
        need(not self.game["as_given"] or bet.given == [bet.p], "not as given")
        if not self.defensive(bet, record):
            need(self.game["as_given"], "not defensive")
            raise Foul("gain", bet, outcome=bet.gains.index(max(bet.gains)), gain=str(max(bet.gains)))
        self.spent += bet.charge
        self.most_open = max(self.most_open, len(self.bets) + 1)
        self.sceptic.open(bet)

    def defensive(self, bet, record):
        bet.gains = self.legal_gains(bet, bet.p)
        bet.charge = up(max(0, *bet.gains) / Fraction(self.slots), self.unit)
        return bet.charge == 0 or self.spent + bet.charge <= self.epsilon * bet.n / (bet.n + 1)

    def pay(self, bet, y):
        self.capitals.append(self.capitals[-1] + up(dot(bet.gains, y) / self.slots, self.unit))

    def settle(self, bet, y):
        if y is None:
            self.spent -= bet.charge
            self.withdrawn += 1
        else:
            self.pay(bet, y)
            self.scored.append((bet, y))
            self.losses.append(up(loss(bet.p, y), LOSS_UNIT))
            for pairs, given in zip(self.pairs, bet.given, strict=True):
                if given:
                    pairs.append((self.losses[-1], down(loss(given, y), LOSS_UNIT)))
        self.update(bet, y)

    def comparison(self, forecaster):
        ours, theirs = ([pair[side] for pair in self.pairs[forecaster]] for side in (0, 1))
        slots, bits = self.most_open if self.grows else self.slots, 192 if self.is_advised else 64
        bounds = [
            c * slots * Fraction(floor(10**8 * rounded("log", (1 + self.epsilon) / share, bits, gmpy2.RoundUp)) + 2)
            for c, share in self.sceptic.regret_terms(forecaster)
        ]
        need(not bounds or sum(ours) - sum(theirs) <= min(bounds) / 10**8, "regret")
        bound = str(min(bounds) / 10**8) if bounds else None
        return {"rows": len(ours), "brier": mean(ours), "brier_given": mean(theirs), "regret_bound": bound}

    def claims(self):
        more, capitals = {}, self.capitals
        if self.is_advised or self.has_log_loss:
            given = range(len(self.pairs))
            bounds = [self.sceptic.log_regret_bound(i, self.epsilon) if self.is_advised else None for i in given]
            more = log_claims(self.scored, bounds)
        if self.grows:
            more["most_open"], capitals = self.most_open, [1 + (x - 1) / self.most_open for x in capitals]
        return more | {
            "verdict": "refuted" if self.foul else "certified",
            "foul": self.foul,
            "open": len(self.bets),
            "withdrawn": self.withdrawn,
            "capital": str(capitals[-1]),
            "max_capital": str(max(capitals)),
            "slack_used": str(self.spent),
            "rows": len(self.losses),
            "brier": mean(self.losses),
            "given": [self.comparison(i) for i in range(len(self.pairs))],
        }


class Randomized(Continuous):
    def __init__(self, game):
        super().__init__(game, "diameter schedule")
        need(self.epsilon > 0 and game["schedule"] in ("harmonic", "halving"), "statement")
        self.diameter = None if game["diameter"] is None else parse(game["diameter"])
        self.side, self.scale, self.reserve, self.solvent = [Fraction(1)], Fraction(1), 0, True

    def record(self, record):
        self.read(record, self.game["given"], "mixture")

    def defensive(self, bet, record):
        mixture = [listed(entry, 2) for entry in listed(record.get("mixture", [["1", record["p"]]]))]
        weights, points = [number(x) for x, _ in mixture], [forecast(p, self.size) for _, p in mixture]
        need(sum(weights) == 1 and min(weights) >= 0 and len(weights) <= self.size, "weights")
        need(any(weight > 0 and p == bet.p for weight, p in zip(weights, points, strict=True)), "not drawn")
        if self.diameter and len(points) > 1:
            widest = scalar(evaluate(self.diameter, {"n": bet.n}))
            squares = [sum((a - b) ** 2 for a, b in zip(p, q, strict=True)) for p in points for q in points]
            need(widest >= 0 and max(squares) <= widest**2, "too wide")
        halving = self.game["schedule"] == "halving"
        unit = self.unit / 2**bet.n if halving else self.unit
        gains = [self.legal_gains(bet, p) for p in points]
        pays = [[up(gain / self.slots, unit) for gain in row] for row in gains]
        bet.gains, bet.pays = gains[points.index(bet.p)], pays[points.index(bet.p)]
        bet.charge = up(max(0, *(dot(weights, column) for column in zip(*pays, strict=True))), unit)
        bet.worst = min(0, *map(min, pays))
        limit = self.epsilon * bet.n / (bet.n + 1)
        if halving:
            limit = min(self.epsilon, self.spent + self.epsilon / 2**bet.n)
        if bet.charge and self.spent + bet.charge > limit:
            return False
        self.solvent &= self.capitals[-1] + bet.worst + sum(other.worst for other in self.bets.values()) >= 0
        return True

    def pay(self, bet, y):
        self.capitals.append(self.capitals[-1] + dot(bet.pays, y))
        self.side.append(self.side[-1] + (dot(bet.pays, y) - bet.charge) / (1 + self.epsilon))
        if (working := self.scale * self.side[-1]) > 2:
            saved = ceil(working) - 2
            self.reserve += saved
            self.scale = cut(self.scale * (working - saved) / working)

    def claims(self):
        return super().claims() | {
            "side_capital": str(self.side[-1]),
            "max_side_capital": str(max(self.side)),
            "side_capital_nonnegative": self.solvent,
            "reserve": self.reserve,
            "working_capital": str(self.scale * self.side[-1]),
        }


def plus(a, b):
    return down_bits(a + down_bits(b, 128), 128)  # From the kernel: the gain is rounded before it is added.


def binary(x):
    if not x:
        return ["0", "0"]
    place = Fraction(x.numerator & -x.numerator, x.denominator)
    return [str(x / place), str(place.numerator.bit_length() - place.denominator.bit_length())]


class OneAudit(Game):
    def __init__(self, game, lag, threshold):
        keys(game, GAME_KEYS)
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
        units = 2**32 * 10**18  # From the kernel: the product is rounded in these units, and then the quotient.
        whole_units = gain * units if (gain * units).denominator == 1 else down_bits(gain * units, 128)
        return down_bits(down_bits(batch.free * whole_units, 128) / (batch.counted * self.lag * units), 128)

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
        self.test_invariants(bet)  # From the kernel: they are tested as each row opens, and not at the start.
        if getattr(self.sceptic, "cuts", False):  # From the kernel: only then, and until the next update changes it.
            self.sceptic.capital = batch.free
        bet.n = self.opened = self.opened + 1  # From the kernel: withdrawn rows count.
        bet.gains = self.legal_gains(bet, bet.p)
        bet.gains = self.priced(bet, batch)
        if self.max_risk and -min(bet.gains) > self.max_risk * batch.free:
            bet.gains = [gain * self.max_risk * batch.free / -min(bet.gains) for gain in bet.gains]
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
            self.capital, self.times = plus(self.capital, self.money(batch, batch.won)), self.times + 1
            self.peak = max(self.peak, self.assured())
            if self.crossing is None and self.assured() >= self.threshold:
                self.crossing = bet.id
        bet.gains = [gain / batch.size for gain in bet.gains]
        self.update(bet, y)

    def claims(self):
        for y in self.unread:
            try:
                outcome(y, self.size)
            except Invalid:
                raise Invalid("the row that fouled has an outcome that is none") from None
        # From the kernel: the fouls `undefined` and `invariant`, which also name their `formula`.
        return {
            "rows": len(self.losses),
            "brier": mean(self.losses),
            "times": self.times,
            "foul": self.foul and {key: self.foul[key] for key in self.foul if key not in ("p", "mean_gain")},
            "first_crossing": self.crossing,
            "impossible": self.impossible,
            "capital": binary(self.assured()),
            "max_capital": binary(self.peak),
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
        capitals = {"capital": binary(min(self.assured(), Fraction(1))), "max_capital": binary(Fraction(1))}
        return claims | capitals | {"is_refuted": False, "first_crossing": None}


class Monitor(OneAudit):
    """An audit with no lag. A row's risk is paid as it opens."""

    def __init__(self, game, threshold):
        super().__init__(game, 1, threshold)
        need("accounts" not in game["sceptic"], "accounts cannot wait")
        self.most, self.pending = whole(game["max_open"], 1), 0
        self.last = 0

    def record(self, record):
        self.read(record, [])

    def open(self, bet, record):
        need(self.pending < self.most, "too many are open")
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
        super().settle(bet, y)

    def claims(self):
        counts = {"times": len(self.losses), "open": self.pending, "cancelled": self.times - len(self.losses)}
        return super().claims() | counts | {"impossible": self.impossible[:1000]}


class Audit:
    def __init__(self, statement):
        keys(statement, "kind alpha lag game", "layout")
        self.alpha, game = setting(statement["alpha"]), statement["game"]
        keys(game, GAME_KEYS)
        count = len(names(game["given"]))
        need(0 < self.alpha < 1 and count > 0, "statement")
        need(game["kind"] == "continuous", "the audited game is not continuous")
        lag, threshold = statement["lag"], count / self.alpha
        self.audits = [
            Monitor(game, threshold) if lag is None else OneAudit(game, whole(lag, 1), threshold) for _ in range(count)
        ]
        if "layout" in statement:
            keys(layout := statement["layout"], "margins shuffled by_event blank_outcomes")
            need(type(layout["shuffled"]) is type(layout["by_event"]) is bool, "layout")
            need(layout["blank_outcomes"] in ("worst", "ignore"), "layout")
            self.audits = [TableAudit(game, whole(lag, 1), threshold, x) for x in listed(layout["margins"], count)]
        self.current = self.audits[0]

    def record(self, record):
        if "forecaster" in record:
            keys(record, "forecaster")
            self.current = self.audits[whole(record["forecaster"], 0, len(self.audits) - 1)]
        else:
            self.current.record(record)

    def claims(self):
        verdict, is_undecided = "no-evidence", any(x.claims().get("undecided") is not None for x in self.audits)
        if any(audit.foul for audit in self.audits):
            verdict = "refuted"
        elif any(audit.claims()["first_crossing"] is not None for audit in self.audits):
            verdict = "evidence"
        elif is_undecided or all(2 ** audit.claims()["times"] < 1 / self.alpha for audit in self.audits):
            verdict = "unknown"
        return {"verdict": verdict, "forecasters": [audit.claims() for audit in self.audits]}


KINDS = {"continuous": Continuous, "randomized": Randomized, "audit": Audit, "comparison": Comparison}


def true_claims(header, records):
    """The claims that should close these records. Raises Invalid if none could."""
    keys(header, "format version statement", "table categories")
    need(header["format"] == "verify-certificate" and whole(header["version"]) in (1, 2), "format")
    statement = header["statement"]
    need(isinstance(statement, dict) and statement.get("kind") in list(KINDS), "kind")
    try:
        game = KINDS[statement["kind"]](statement)
        if header["version"] == 1 and "sceptic" in statement:
            need(not {"advised", "features", "log_loss"} & {*statement, *statement["sceptic"]}, "a key of format 2")
        if header["version"] == 1 and statement["kind"] == "audit":
            need(not {"max_stake", "max_risk"} & set(statement["game"]["sceptic"]), "a key of format 2")
        need(header["version"] > 1 or not (statement["kind"] == "comparison" or "layout" in statement), "format 2")
        for record in records:
            need(isinstance(record, dict), "a record is an object")
            game.record(record)
        return game.claims()
    except (Undefined, ArithmeticError, ValueError, TypeError, RecursionError, MemoryError) as error:
        raise Invalid(f"no value: {error!r}") from error


def comparable(claims):
    return json.dumps(claims, sort_keys=True)


def once_each(pairs):
    need(len(dict(pairs)) == len(pairs), "a key twice")
    return dict(pairs)


def objection(data):
    """Why these bytes are not a valid certificate, or None if they are one."""
    try:
        text = data.decode().rstrip(" \t\r\n")
        header, *records, closing = (json.loads(line, object_pairs_hook=once_each) for line in text.split("\n"))
        keys(closing, "claims")
        claimed, true = comparable(closing["claims"]), comparable(true_claims(header, records))
        need(claimed == true, f"the claims should be {true}")
    except (Invalid, ValueError, RecursionError) as error:
        return str(error)
    return None

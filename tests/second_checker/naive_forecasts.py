"""The kinds `continuous` and `randomized`, from docs/certificate.md."""

from fractions import Fraction
from math import ceil, floor, isfinite
from types import SimpleNamespace

import gmpy2
from second_checker.naive_advised import Advised, log_claims
from second_checker.naive_claims import Near, Roughly
from second_checker.naive_enclosures import enclosed, lower, upper
from second_checker.naive_families import Accounts
from second_checker.naive_formula_sceptic import Formulas
from second_checker.naive_formulas import Undefined, evaluate, parse, scalar
from second_checker.naive_numbers import (
    cut,
    dot,
    down,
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
from second_checker.naive_roots import NEGLIGIBLE, approximated, read_root

GAME_KEYS = "kind outcomes epsilon max_open given groups as_given sceptic"
RANGE_KEYS = "range bets_on_shares"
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

    keeps_the_outcome_of_a_foul = False

    def __init__(self, game):
        self.game, self.size = game, len(names(game["outcomes"]))
        self.is_advised, self.grows = "advised" in game["sceptic"], game["max_open"] is None
        need(not self.grows or (self.is_advised and game["kind"] == "continuous"), "max_open")
        self.epsilon, self.slots = setting(game["epsilon"]), 1 if self.grows else whole(game["max_open"], 1, 10**7)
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
        self.root = None
        self.range = [setting(x) for x in listed(game["range"], 2)] if "range" in game else None
        need(not self.range or (self.size == 2 and self.range[0] < self.range[1]), "range")
        need(type(game.get("bets_on_shares", False)) is bool, "bets_on_shares")

    def formulas(self):
        ends = None if self.game.get("bets_on_shares") else self.range
        return Formulas(self.game["sceptic"], self.game["outcomes"], self.epsilon, self.slots, ends)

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
                bet.p, bet.inputs = forecast(self.rational(record), self.size), [number(x) for x in inputs]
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
                    need("y" not in record or self.keeps_the_outcome_of_a_foul, "an outcome after a foul")
                    self.unread.append(record.get("y"))
                    raise
                self.bets[bet.id] = bet
            if "y" in record:
                self.settle(self.bets.pop(record["id"]), outcome(record["y"], self.size))
        except Foul as foul:
            self.foul = (
                foul.claim if self.root is None else dict.fromkeys(foul.claim, Roughly()) | {"kind": foul.claim["kind"]}
            )

    def rational(self, record):
        """The record's forecast, with a fraction for each algebraic number."""
        if "root" in record:
            need(isinstance(self.sceptic, Formulas) and not self.sceptic.is_enclosed, "no forecast may be algebraic")
            self.root = read_root(record["root"])
        if self.size == 2:
            return approximated(record["p"], self.root)
        return [approximated(x, self.root) for x in listed(record["p"])]

    def legal_gains(self, bet, p):
        try:
            if self.root is not None:  # this has no opinion where an exact tie would decide a condition
                self.sceptic.gains(bet, [enclosed(x) for x in p])
            gains = self.sceptic.gains(bet, p)
        except Undefined:
            raise Foul("undefined", bet, p, formula="move") from None
        if self.root is not None:
            gains = [gain * (abs(gain) > NEGLIGIBLE) for gain in gains]
        if (mean_gain := dot(p, map(lower, gains))) > (0 if self.root is None else NEGLIGIBLE):
            raise Foul("illegal", bet, p, mean_gain=self.figure(mean_gain))
        return gains

    def figure(self, x):
        """A claim that depends on the gains."""
        return Near(x) if self.sceptic.is_enclosed or self.root is not None else str(x)

    def update(self, bet, y):
        try:
            self.sceptic.settle(bet, y)
        except Undefined:
            raise Foul("undefined", bet, formula="update") from None
        if y:
            self.test_invariants(bet)


class Continuous(Game):
    def __init__(self, game, more=""):
        keys(game, f"{GAME_KEYS} {more}", f"features log_loss {RANGE_KEYS}")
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
        self.read(record, self.game["given"], "root previous")

    def open(self, bet, record):
        need(self.grows or len(self.bets) < self.slots, "too many open bets")
        is_defensive = self.defensive(bet, record)
        need(not self.game["as_given"] or bet.given == [bet.p], "not as given")
        if not is_defensive:
            need(self.game["as_given"], "not defensive")
            least = [lower(gain) for gain in bet.true_gains]
            need(not self.can_afford(bet, up(max(0, *least) / Fraction(self.slots), self.unit)), "neither way")
            raise Foul("gain", bet, outcome=least.index(max(least)), gain=self.figure(max(least)))
        self.spent += bet.charge
        self.most_open = max(self.most_open, len(self.bets) + 1)
        self.sceptic.open(bet)

    def defensive(self, bet, record):
        bet.true_gains = self.legal_gains(bet, bet.p)
        bet.gains = [upper(gain) for gain in bet.true_gains]
        bet.charge = up(max(0, *bet.gains) / Fraction(self.slots), self.unit)
        return self.can_afford(bet, bet.charge)

    def can_afford(self, bet, charge):
        return charge == 0 or self.spent + charge <= self.epsilon * bet.n / (bet.n + 1)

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
        if (self.is_advised or self.has_log_loss) and not self.range:
            given = range(len(self.pairs))
            bounds = [self.sceptic.log_regret_bound(i, self.epsilon) if self.is_advised else None for i in given]
            more = log_claims(self.scored, bounds)
        if "report" in self.game["sceptic"]:
            is_last_update_undefined = (self.foul or {}).get("formula") == "update"
            more["reported"] = self.sceptic.reported(1 + len(self.losses) - is_last_update_undefined)
        if self.grows:
            more["most_open"], capitals = self.most_open, [1 + (x - 1) / self.most_open for x in capitals]
        return more | {
            "verdict": "refuted" if self.foul else "certified",
            "foul": self.foul,
            "open": len(self.bets),
            "withdrawn": self.withdrawn,
            "capital": self.figure(capitals[-1]),
            "max_capital": self.figure(max(capitals)),
            "slack_used": self.figure(self.spent),
            "rows": len(self.losses),
            "brier": self.figure(sum(self.losses) / len(self.losses)) if self.losses else None,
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
        pays = [[up(upper(gain) / self.slots, unit) for gain in row] for row in gains]
        bet.true_gains, bet.pays = gains[points.index(bet.p)], pays[points.index(bet.p)]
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
            "side_capital": self.figure(self.side[-1]),
            "max_side_capital": self.figure(max(self.side)),
            "side_capital_nonnegative": self.solvent,
            "reserve": self.reserve,
            "working_capital": self.figure(self.scale * self.side[-1]),
        }

"""The kinds `comparison` and `compare`, from docs/certificate.md."""

from fractions import Fraction
from itertools import combinations

import gmpy2
from second_checker import naive_enclosures as reals
from second_checker.naive_claims import Near
from second_checker.naive_forecasts import LOSS_UNIT
from second_checker.naive_numbers import (
    down,
    forecast,
    indicator,
    keys,
    listed,
    loss,
    names,
    need,
    outcome,
    setting,
    up,
    whole,
)

EPSILON = Fraction(1, 2**26)
STEPS = {"brier": (-3, 2), "log": (-6, -1), "squared": (-2, 11), "wis": (-28, 8)}


def size(k):
    whole(k, -400, 400)
    return 3 * Fraction(2) ** ((k - 3) // 2) if k % 2 else Fraction(2) ** (k // 2)


def d(i):
    return Fraction(4, (i + 4) * (i + 5))


def at_least_0(value):
    need(setting(value) >= 0, "below 0")
    return setting(value)


def cost(rate, k, gains, losses, ranges):
    x = rate * size(k)
    if x > Fraction(3, 4):
        return rate**2 * ranges / 8
    return rate**2 * (gains / 2 + losses * (Fraction(1, 2) + x / 3 + x**2 / (4 * (1 - x))))


def favoured(low, high, a, b):
    return a if high < 0 else b if low > 0 else None


class Comparison:
    def __init__(self, statement):
        keys(statement, "kind alpha score outcomes range given groups ways lag blank_outcomes")
        self.statement, self.alpha, self.lag = statement, setting(statement["alpha"]), whole(statement["lag"], 1, 1000)
        self.names, self.score, self.groups = names(statement["given"]), statement["score"], statement["groups"]
        need(0 < self.alpha < 1 and 2 <= len(self.names) <= 100 and self.score in list(STEPS), "statement")
        need(statement["blank_outcomes"] in ("worst", "ignore"), "statement")
        self.pairs = list(combinations(range(len(self.names)), 2))
        need(len(self.pairs) * (1 + whole(self.groups, 0)) <= 50_000, "too many intervals")
        self.largest, self.unit = None, 1
        if self.score in ("brier", "log"):
            need(2 <= len(names(statement["outcomes"])) <= 12, "outcomes")
            self.largest = None if self.score == "log" else 1 if len(statement["outcomes"]) == 2 else 2
        else:
            need(statement["outcomes"] is None, "outcomes")
        if self.score == "squared":
            low, high = map(setting, listed(statement["range"], 2))
            need(low < high, "range")
            self.largest, self.unit = 1, (high - low) ** 2
        else:
            need(statement["range"] is None, "range")
        for way in listed(statement["ways"]):
            keys(way, "clusters description guessed")
            need(list(map(type, (way["clusters"], way["description"], way["guessed"]))) == [dict, str, bool], "a way")
        self.ways = [{"clusters": None, "guessed": False}, *statement["ways"]]
        has_times = any(way["clusters"] == {"by": "time"} and not way["guessed"] for way in self.ways)
        need(len(self.ways) <= 101 and (self.lag == 1 or has_times), "a lag needs times")
        self.boards = []

    def record(self, record):
        if self.boards and len(self.boards[-1]["pairs"]) < len(self.pairs):
            self.boards[-1]["pairs"].append(self.pair(record, *self.pairs[len(self.boards[-1]["pairs"])]))
        else:
            self.boards.append(self.totals(record))

    def totals(self, record):
        keys(record, "group scored blank losses clusters")
        if self.boards:
            keys(record["group"], "column label")
            need(all(isinstance(text, str) for text in record["group"].values()), "a group")
            need(len(self.boards) <= self.groups and all(x["group"] != record["group"] for x in self.boards), "groups")
        else:
            need(record["group"] is None, "all the rows come first")
        self.n, self.b = whole(record["scored"], 1, 2**63), whole(record["blank"], 0, 2**63)
        need(self.statement["blank_outcomes"] == "worst" or not self.b, "blanks")
        losses = listed(record["losses"], len(self.names))
        self.losses = [x if (x, self.score) == ("inf", "log") else at_least_0(x) for x in losses]
        need(self.largest is None or max(self.losses) <= self.largest * self.n, "losses")
        finite = [i for i, loss in enumerate(self.losses) if loss != "inf"]
        order = sorted(finite, key=self.losses.__getitem__) + [i for i in range(len(losses)) if i not in finite]
        return {
            "group": record["group"],
            "rows": self.n,
            "blank": self.b,
            "clusters": [whole(x, 1, self.n + self.b) for x in listed(record["clusters"], len(self.ways) - 1)],
            "scores": [x if x == "inf" else str(self.unit * x / self.n) for x in self.losses],
            "ranking": [self.names[i] for i in order],
            "pairs": [],
        }

    def pair(self, record, i, j):
        a, b, first, second = self.names[i], self.names[j], self.losses[i], self.losses[j]
        is_infinite = "inf" in (first, second)
        if is_infinite:
            difference = None if first == second else "inf" if first == "inf" else "-inf"
        else:
            difference = str(self.unit * (first - second) / self.n)
        claim = {"a": a, "b": b, "difference": difference, "interval": None, "better": None, "ways": []}
        if "unbounded" in record or is_infinite:
            keys(record, "unbounded")
            need(record["unbounded"] is True and self.score == "log", "unbounded")
            return claim
        keys(record, "possible blank ways")
        seen, trials = first - second, self.n + self.b
        possible, blank = self.ends(record["possible"], trials), self.ends(record["blank"], self.b)
        slack, ends = EPSILON * (first + second + possible[1] - possible[0]), []
        for way, sums in enumerate(listed(record["ways"], len(self.ways))):
            if sums is None and self.ways[way]["guessed"]:
                continue
            below, above = self.margins(way, sums)
            low = min(max(seen + blank[0] - below - slack, possible[0]) / trials, seen / self.n)
            high = max(min(seen + blank[1] + above + slack, possible[1]) / trials, seen / self.n)
            claim["ways"].append({"way": way, "better": favoured(low, high, a, b)})
            ends += [self.unit * low, self.unit * high]
        return claim | {"interval": [str(min(ends)), str(max(ends))], "better": favoured(min(ends), max(ends), a, b)}

    def ends(self, value, trials):
        least, most = map(setting, listed(value, 2))
        need(least <= 0 <= most and (trials or least == most), "ends")
        need(self.largest is None or max(-least, most) <= self.largest * trials, "ends")
        return least, most

    def margins(self, way, sums):
        keys(sums, "bands below above")
        bands = [(whole(listed(x, 4)[0], -400, 400), *map(at_least_0, x[1:])) for x in listed(sums["bands"])]
        steps = [band[0] for band in bands]
        need(len(bands) <= 16 and steps == sorted(set(steps)), "bands")
        mirrored = [(k, down, up, ranges) for k, up, down, ranges in bands]
        return self.margin(way, sums["below"], bands), self.margin(way, sums["above"], mirrored)

    def margin(self, way, side, bands):
        keys(side, "margin rates")
        margin, (first, last) = at_least_0(side["margin"]), (whole(x, -400, 400) for x in listed(side["rates"], 2))
        need(0 <= last - first < 16 and (not bands or size(last) * size(bands[0][0]) <= Fraction(3, 4)), "rates")
        lag = self.lag if self.ways[way]["clusters"] == {"by": "time"} else 1
        share = 1 if not self.groups else Fraction(1, 2) if len(self.boards) == 1 else d(self.groups - 1) / 2
        total = 0
        with gmpy2.context(precision=200):
            for j in range(first, last + 1):
                costs = sum(cost(size(j), *band) for band in bands)
                exponent = (size(j) * margin - (1 + EPSILON) * costs) / lag - (lag > 1)
                total += gmpy2.mpq(self.weight(way, j)) * gmpy2.exp(gmpy2.mpq(exponent))
            need(total >= gmpy2.mpq(2 * len(self.pairs) / (self.alpha * share)), "the margin is not ruled out")
        return margin

    def weight(self, way, j):
        f, g = STEPS[self.score]
        f -= 8 if way else 0
        if f <= j <= g:
            return Fraction(3, 4) / (g - f + 1)
        return Fraction(15, 100) * d(f - 1 - j) if j < f else Fraction(1, 10) * d(j - g - 1)

    def claims(self):
        need(self.boards and len(self.boards[-1]["pairs"]) == len(self.pairs), "a board is not complete")
        return {"verdict": "compared", "overall": self.boards[0], "groups": self.boards[1:]}


class ComparisonByRows:
    """The kind `compare`."""

    def __init__(self, statement):
        keys(statement, "kind alpha outcomes given")
        self.alpha, self.names = setting(statement["alpha"]), listed(names(statement["given"]), 2)
        self.size = len(names(statement["outcomes"]))
        need(0 < self.alpha < 1 and 2 <= self.size <= 12, "statement")
        self.losses, self.ranges = [], []

    def record(self, record):
        keys(record, "id given y", "same_time")
        a, b = (forecast(x, self.size) for x in listed(record["given"], 2))
        need(y := outcome(record["y"], self.size), "no outcome")
        self.losses.append([down(loss(p, y), LOSS_UNIT) for p in (a, b)])
        differences = [loss(a, indicator(w, self.size)) - loss(b, indicator(w, self.size)) for w in range(self.size)]
        if not (record.get("same_time") and self.ranges):
            self.ranges.append(0)
        self.ranges[-1] += up(max(differences) - min(differences), LOSS_UNIT)

    def claims(self):
        need(rows := len(self.losses), "no rows")
        briers = [sum(column) / rows for column in zip(*self.losses, strict=True)]
        spread, difference = 1 + sum(x**2 for x in self.ranges) / 4, briers[0] - briers[1]
        radius = reals.upper(reals.sqrt(spread * reals.log(spread / self.alpha**2))) / rows
        ends = [difference - radius, difference + radius]
        return {
            "verdict": "compared",
            "rows": rows,
            "times": len(self.ranges),
            "briers": [str(x) for x in briers],
            "difference": str(difference),
            "interval": [Near(x, Fraction(1, 2**56)) for x in ends],
            "better": favoured(*ends, *self.names),
        }

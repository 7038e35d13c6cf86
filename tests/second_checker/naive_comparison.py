"""The second checker's `comparison`, written from docs/certificate.md."""

from fractions import Fraction

import gmpy2
from second_checker.naive_numbers import keys, listed, names, need, rounded, setting, whole

UNIT = 10**36


class Comparison:
    def __init__(self, statement):
        keys(statement, "kind alpha outcomes given lag blank_outcomes")
        self.statement, self.alpha, self.lag = statement, setting(statement["alpha"]), whole(statement["lag"], 1, 1000)
        need(0 < self.alpha < 1 and 2 <= len(names(statement["outcomes"])) <= 12, "statement")
        need(len(names(statement["given"])) == 2 and statement["blank_outcomes"] in ("worst", "ignore"), "statement")
        self.ways = []

    def record(self, record):
        if not self.ways:
            self.totals(record)
            way = {"clusters": None, "description": "rows one by one", "count": self.scored + self.blank}
        else:
            keys(record, "clusters description count squared_ranges")
            need(isinstance(record["clusters"], dict) and isinstance(record["description"], str), "a way")
            whole(record["count"], 1, self.scored + self.blank)
            way = {key: record[key] for key in ("clusters", "description", "count")}
        squares = setting(record["squared_ranges"]) / UNIT**2
        need(squares >= (self.ways[0][1] if self.ways else 0), "squared ranges")
        self.ways.append((way, squares * self.lag if way["clusters"] == {"by": "time"} else squares))

    def totals(self, record):
        keys(record, "scored losses blank blank_difference squared_ranges")
        self.scored, self.blank = whole(record["scored"], 1), whole(record["blank"], 0)
        self.losses = [setting(x) / UNIT for x in listed(record["losses"], 2)]
        self.least, self.most = (setting(x) / UNIT for x in listed(record["blank_difference"], 2))
        largest = 1 if len(self.statement["outcomes"]) == 2 else 2
        need(all(0 <= loss <= largest * self.scored for loss in self.losses), "losses")
        need(-largest * self.blank <= self.least <= self.most <= largest * self.blank, "blanks")
        need(self.statement["blank_outcomes"] == "worst" or not self.blank, "blanks")

    def interval(self, squares):
        spread = Fraction(squares) / 4 + 1
        radius = rounded("sqrt", spread * rounded("log", spread / self.alpha**2, 64, gmpy2.RoundUp), 64, gmpy2.RoundUp)
        seen, trials = self.losses[0] - self.losses[1], self.scored + self.blank
        ends = [(seen + self.least - radius) / trials, seen / self.scored, (seen + self.most + radius) / trials]
        first, second = self.statement["given"]
        better = first if max(ends) < 0 else second if min(ends) > 0 else None
        return {"interval": [str(min(ends)), str(max(ends))], "better": better}

    def claims(self):
        need(self.ways, "no totals")
        need(self.lag == 1 or any(way["clusters"] == {"by": "time"} for way, _ in self.ways), "a lag needs times")
        return {
            "verdict": "compared",
            "rows": self.scored,
            "blank": self.blank,
            "briers": [str(loss / self.scored) for loss in self.losses],
            "difference": str((self.losses[0] - self.losses[1]) / self.scored),
            "ways": [way | self.interval(squares) for way, squares in self.ways],
            **self.interval(max(squares for _, squares in self.ways)),
        }

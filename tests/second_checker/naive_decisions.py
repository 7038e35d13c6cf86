"""The kind `decision`, from docs/decisions.md."""

from bisect import bisect_right
from collections import Counter
from fractions import Fraction
from itertools import pairwise
from math import floor, isqrt, trunc
from types import SimpleNamespace

from second_checker.naive_families import clip
from second_checker.naive_formulas import evaluate, parse, scalar
from second_checker.naive_numbers import down, keys, listed, names, need, setting, whole

U, S = 10**12, 2**30


class Losses:
    """Actions, as positions from 0 to U, with their losses and slopes."""

    def __init__(self, statement):
        self.low, self.high = map(setting, listed(statement["range"], 2))
        is_listed = statement["actions"] is not None
        self.listed = [setting(x) for x in listed(statement["actions"])] if is_listed else None
        actions = self.listed if is_listed else [self.low, self.high]
        need(self.low < self.high and 2 <= len(actions) <= 100 and all(a < b for a, b in pairwise(actions)), "actions")
        self.least, self.width = actions[0], actions[-1] - actions[0]
        self.is_square = statement["loss"] == "square"
        if self.is_square:
            self.steepest = 2 * max(actions[-1] - self.low, self.high - actions[0])
        else:
            keys(statement["loss"], "under over")
            self.under, self.over = (setting(statement["loss"][key]) for key in ("under", "over"))
            need(self.under > 0 and self.over > 0, "the loss")
            self.steepest = max(self.under, self.over)
        self.scale = self.steepest * self.width / U**2

    def action(self, position):
        return self.least + self.width * position / U

    def position(self, action):
        return clip(floor((action - self.least) * U / self.width), 0, U)

    def pure_loss(self, a, y):
        return (a - y) ** 2 if self.is_square else self.under * max(y - a, 0) + self.over * max(a - y, 0)

    def chord(self, a):
        i = clip(bisect_right(self.listed, a) - 1, 0, len(self.listed) - 2)
        return self.listed[i], self.listed[i + 1]

    def derivative(self, a, y):
        if self.listed:
            left, right = self.chord(a)
            return (self.pure_loss(right, y) - self.pure_loss(left, y)) / (right - left)
        return 2 * (a - y) if self.is_square else self.over * (a > y) - self.under * (a < y)

    def loss(self, a, y):
        left = self.chord(a)[0] if self.listed else a
        return down(self.pure_loss(left, y) + (a - left) * self.derivative(a, y), self.scale)

    def slope(self, position, y):
        s = trunc(U * self.derivative(self.action(position), y) / self.steepest)
        return 0 if (s > 0 and position == 0) or (s < 0 and position == U) else s

    def least_constant_loss(self, outcomes):
        if not outcomes:
            return 0
        if self.is_square:
            step = self.width / U
            best = self.least + Fraction(sum(down(y - self.least, step) for y in outcomes), len(outcomes))
        else:
            share = self.under / (self.under + self.over)
            best = next(y for i, y in enumerate(sorted(outcomes), 1) if i >= share * len(outcomes))
        tried = self.chord(best) if self.listed else [best]
        return min(sum(self.loss(x, y) for y in outcomes) for x in tried)


def rate(value):
    need(0 < setting(value) <= 1, "a rate")
    return floor(setting(value) * U)


def vertices(places, level):
    """The corners of the simplex that holds these places, each with its feature."""
    corner = [place * 2**level // S for place in places]
    steps = sorted(((place * 2**level % S, i) for i, place in enumerate(places)), reverse=True)
    before = S
    for remainder, i in steps:
        yield tuple(corner), before - remainder
        corner[i], before = corner[i] + 1, remainder
    yield tuple(corner), before


class Decision:
    def __init__(self, statement):
        keys(statement, "kind range loss actions inputs rules lipschitz epsilon sceptic")
        self.losses, self.epsilon = Losses(statement), setting(statement["epsilon"])
        need(isinstance(statement["inputs"], dict) and isinstance(statement["rules"], dict), "not an object")
        self.ranges, self.categories = {}, set()
        for name, values in statement["inputs"].items():
            if isinstance(values, dict):
                keys(values, "values")
                self.categories.add(name)
                values = [0, len(names(values["values"])) - 1]
            self.ranges[name] = [setting(x) for x in listed(values, 2)]
        self.rules = {name: parse(text) for name, text in statement["rules"].items()}
        self.lipschitz = [setting(x) for x in listed(statement["lipschitz"])]
        need(self.epsilon >= 0 and all(x >= 0 for x in self.lipschitz), "below 0")
        self.read_sceptic(statement["sceptic"])
        self.open, self.scored, self.decisions, self.charges = {}, [], 0, 0
        self.R, self.V, self.run = Counter(), Counter(), Counter()

    def read_sceptic(self, sceptic):
        keys(sceptic, "damping rule_rate ladders")
        self.ladders, self.rule_rate = listed(sceptic["ladders"]), rate(sceptic["rule_rate"])
        need(0 < setting(sceptic["damping"]) <= U and 1 <= len(self.ladders) <= 22, "the Sceptic")
        self.first_V = floor(setting(sceptic["damping"]) * (U * S) ** 2) + 1
        for ladder in self.ladders:
            keys(ladder, "inputs levels")
            for level in listed(ladder["levels"]):
                keys(level, "opens rate"), rate(level["rate"])
            opens = [whole(level["opens"]) for level in ladder["levels"]]
            need(opens[:1] == [1] and opens == sorted(opens) and len(opens) <= 25, "levels")
            need(set(names(ladder["inputs"])) <= set(self.ranges), "no such input")
        need(set(self.ladders[0]["inputs"]) == set(self.ranges), "the first ladder has every input")

    def finest_level(self):
        return sum(level["opens"] <= max(self.decisions, 1) for level in self.ladders[0]["levels"]) - 1

    def place(self, name, x):
        low, high = self.ranges[name]
        return min(floor(S * (x - low) / (high - low)), S - 1) if low < high else 0

    def features(self, inputs, rivals):
        """Each account that takes part, with its rate and its feature."""
        for name, position in rivals.items():
            yield ("rule", name), self.rule_rate, (position - U // 2) * S // U
        for index, ladder in enumerate(self.ladders):
            labels = tuple(inputs[name] for name in ladder["inputs"] if name in self.categories)
            places = [self.place(name, inputs[name]) for name in ladder["inputs"] if name not in self.categories]
            for depth, level in enumerate(ladder["levels"]):
                for corner, f in vertices(places, depth) if level["opens"] <= self.decisions else []:
                    yield (index, depth, labels, corner), rate(level["rate"]), f

    def end_run(self):
        for account, z in self.run.items():
            self.R[account] += z
            self.V[account] += z**2
        self.run.clear()

    def record(self, record):
        keys(record, "id y" if "y" in record else "id inputs position")
        need(type(record["id"]) in (int, str) and (record["id"] in self.open) == ("y" in record), "id")
        if "y" in record:
            self.settle(self.open.pop(record["id"]), record["y"])
        else:
            self.open[record["id"]] = self.decide(record)

    def decide(self, record):
        self.end_run()
        self.decisions += 1
        inputs = dict(zip(self.ranges, map(setting, listed(record["inputs"], len(self.ranges))), strict=True))
        need(all(low <= inputs[name] <= high for name, (low, high) in self.ranges.items()), "an input")
        need(all(inputs[name].denominator == 1 for name in self.categories), "a category")
        rivals = {name: self.losses.position(scalar(evaluate(rule, inputs))) for name, rule in self.rules.items()}
        features, position = list(self.features(inputs, rivals)), whole(record["position"], 0, U)
        target = U // 2 + sum(-r * self.R[x] // isqrt(self.first_V + self.V[x]) * f for x, r, f in features) // S
        slopes = [self.losses.slope(position, y) for y in (self.losses.low, self.losses.high)]
        self.charges += max(0, *((position - target) * s for s in slopes))
        need(self.charges * self.losses.scale <= self.epsilon, "not defensive")
        finest = self.finest_level()
        return SimpleNamespace(position=position, target=target, rivals=rivals, features=features, finest=finest)

    def settle(self, row, y):
        if y is None:
            return
        row.y = setting(y)
        need(self.losses.low <= row.y <= self.losses.high, "an outcome out of range")
        row.s = self.losses.slope(row.position, row.y)
        for account, _, f in row.features:
            self.run[account] += f * row.s
        self.scored.append(row)

    def lipschitz_term(self, L, m):
        """What the rules with the constant L cost, if level m stands for them."""
        d, total = len(self.ranges) - len(self.categories), 0
        for (ladder, level, *_), R in self.R.items():
            if ladder == 0 and level <= m:
                total += (min(L / 2**level, 1) if level else Fraction(1, 2)) * Fraction(abs(R), S)
        for row in self.scored if d else []:
            total += abs(row.s) * min(L * (Fraction(d, d + 1) / 2 ** min(m, row.finest) + Fraction(1, S)), 1)
        return U * total

    def claims(self):
        need(not self.open, "a decision has no outcome")
        self.end_run()
        rows, scale, levels = self.scored, self.losses.scale, range(len(self.ladders[0]["levels"]))
        loss = sum(self.losses.loss(self.losses.action(row.position), row.y) for row in rows)
        A = self.charges + sum(row.s * (row.target - U // 2) + U + 1 for row in rows)

        def bound(term):
            return min(scale * (A + term), loss + len(rows) * scale)

        def against(rival_loss, term):
            need(loss - rival_loss <= bound(term), "the regret is above its bound")
            return {"regret": str(loss - rival_loss), "bound": str(bound(term))}

        constant_loss = self.losses.least_constant_loss([row.y for row in rows])
        regrets = {"the best constant": against(constant_loss, U // 2 * abs(sum(row.s for row in rows)))}
        for name in self.rules:
            term = Fraction((sum(abs(row.s) for row in rows) - self.R["rule", name]) * U, S)
            regrets[name] = against(
                sum(self.losses.loss(self.losses.action(row.rivals[name]), row.y) for row in rows), term
            )
        bounds = {str(L): bound(min(self.lipschitz_term(L, m) for m in levels)) for L in self.lipschitz}
        return {
            "verdict": "certified",
            "rows": len(rows),
            "unscored": self.decisions - len(rows),
            "loss": str(loss),
            "slack_used": str(self.charges * scale),
            "cells": 2 ** self.finest_level(),
            "regrets": regrets,
            "lipschitz_bounds": {L: str(x) for L, x in bounds.items()},
        }

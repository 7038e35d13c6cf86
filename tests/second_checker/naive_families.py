"""The Sceptics of accounts and of bettors, line by line from docs/certificate.md."""

from fractions import Fraction
from functools import cache
from math import floor
from types import SimpleNamespace

from second_checker.naive_numbers import dot, down, down_bits, keys, listed, need, rounded, setting, whole

F, G = 2**32, 10**18


def clip(x, low, high):
    return max(low, min(high, x))


def whole_part(x, bits):
    return floor(down_bits(x, bits))


def logit(probability):
    t = clip(floor(G * probability), 10**12, G - 10**12)
    return whole_part(F * rounded("log", Fraction(t, G - t), 64), 64)


@cache
def knot(i):
    return G**2 // (G + whole_part(G * rounded("exp", Fraction(-i, 1024), 64), 64))


class Learner:
    def __init__(self, priors):
        self.a, self.b, self.H, self.J, self.K = F, 0, priors[0] * F, 0, priors[1] * F

    def map(self, z):
        return clip(self.a * z // F + self.b, -20 * F, 20 * F)

    def target(self, z):
        i, j = divmod(abs(self.map(z)), 2**22)
        level = Fraction(knot(i) + j * (knot(i + 1) - knot(i)) // 2**22, G)
        return level if self.map(z) >= 0 else 1 - level

    def learn(self, z, y):
        q = self.target(z)
        Q, e = floor(F * q), floor(F * (y - q))
        C = (Q * (F - Q) + e**2) // (2 * F)
        self.H += C * z**2 // F**2 + 1
        self.J += C * z // F
        self.K += C + 1
        D = self.H * self.K - self.J**2
        self.a += e * (self.K * z - self.J * F) // D
        self.b += e * (self.H * F - self.J * z) // D


def pool_stake(p, given):
    scale = 1024 * G

    def E(sign, x):
        x = down(x, Fraction(1, G))
        return whole_part(scale * rounded("exp", sign * 2 * x**2, 80), 80)

    return down(Fraction(E(1, p[0]) * E(-1, given[0]) - E(1, p[1]) * E(-1, given[1]), scale**2), Fraction(1, G))


class Sceptic:
    """One with no formulas."""

    is_enclosed = False

    def broken_invariant(self, n):
        return None

    def show_capital(self, free):
        return None

    def regret_terms(self, forecaster):
        return []

    def open(self, bet):
        pass


class Families(Sceptic):
    """What the two kinds share: the checks on a list of families."""

    def __init__(self, families, layouts, game):
        self.families, self.size, self.ranges, self.total = listed(families), len(game["outcomes"]), {}, 0
        for family in families:
            need(isinstance(family, dict) and family.get("family") in list(layouts), "no such family")
            keys(family, "family " + layouts[family["family"]])
            for stage in listed(family.get("stages", [])):
                keys(stage, "share group priors")
            for part in [family, *family.get("stages", [])]:
                self.check(part, game)

    def check(self, part, game):
        if "share" in part:
            need(Fraction(1, 2**40) <= setting(part["share"]) <= 1, "share")
            self.total += setting(part["share"])
        if "given" in part and (part["given"] is not None or part["family"] != "recalibrate"):
            whole(part["given"], 0, len(game["given"]) - 1)
        if part.get("group") is not None:
            whole(part["group"], 0, len(game["groups"]) - 1)
        whole(part.get("outcome", 0), 0, self.size - 1)
        whole(part.get("cells", 1), 1, 256)
        need(type(part.get("pooled", False)) is bool, "pooled")
        for prior in [*listed(part.get("priors", [1, 1]), 2), part.get("prior", 1)]:
            whole(prior, 1, 10**6)
        need(1 <= len(stakes := listed(part.get("stakes", [1]))) <= 16, "stakes")
        for stake in stakes:
            whole(stake, *((1, 1024) if part.get("family") != "late" else (-1023, 1023)))
        whole(part.get("risk", 0), -1023, 1023)
        need(type(part.get("contrast", False)) is bool and ("risk" not in part or "range" in game), "a risk")


def group_value(part, bet):
    return "everyone" if part["group"] is None else bet.groups[part["group"]]


class Accounts(Families):
    def __init__(self, table, game):
        keys(table, "accounts")
        layouts = {
            "follow": "given share",
            "pool": "given share",
            "calibrate": "outcome group cells stakes share",
            "recalibrate": "given outcome stages",
        }
        super().__init__(table["accounts"], layouts, game)
        self.slots, self.sets, self.learners = game["max_open"], {}, {}
        need(self.total <= 1, "shares")
        need(all(1 <= len(family.get("stages", [1])) <= 1 + len(game["groups"]) for family in self.families), "stages")
        need(self.size == 2 or all(family["family"] != "pool" for family in self.families), "pool")

    def stakes(self, bet, p):
        """The sets that take part, each with its stakes; and what the learners were handed."""
        taking, handed = [], []

        def take(key, share, multiples, stakes):
            wealth = [floor(2**80 * share / len(multiples)) for _ in multiples]
            accounts = self.sets.setdefault(key, SimpleNamespace(W=wealth, multiples=multiples, f=self.slots))
            c = [stakes.get(w, 0) for w in range(self.size)]
            taking.append((accounts, [stake - dot(c, p) for stake in c], accounts.W))

        for index, family in enumerate(self.families):
            kind, w = family["family"], family.get("outcome")
            share = setting(family.get("share", 0))
            given = None if family.get("given") is None else bet.given[family["given"]]
            if kind == "follow" and given and self.size == 2:
                take(index, share, [1024], {1: given[1] - p[1]})
            elif kind == "follow" and given:
                take(index, share, [512], {v: given[v] - p[v] for v in range(self.size)})
            elif kind == "pool" and given:
                take(index, share, [1024], {1: pool_stake(p, given)})
            elif kind == "calibrate" and (value := group_value(family, bet)) is not None:
                m, ups = family["cells"], family["stakes"]
                share /= m if family["group"] is None else 1000 * m
                first = min(floor(m * p[w]), m - 1)
                for j in (first, first + 1):
                    multiples = (ups if j < m else []) + ([-x for x in ups] if j > 0 else [])
                    bump = max(0, 1 - abs(m * p[w] - j))
                    take((index, value, j), share / 2 if j in (0, m) else share, multiples, {w: bump})
            elif kind == "recalibrate" and (given or (family["given"] is None and not any(bet.given))):
                z = logit(given[w] if given else Fraction(1, self.size))
                for position, stage in enumerate(family["stages"]):
                    if (value := group_value(stage, bet)) is not None:
                        learner = self.learners.setdefault((index, position, value), Learner(stage["priors"]))
                        take((index, position), setting(stage["share"]), [1024], {w: learner.target(z) - p[w]})
                        handed.append((learner, z, w))
                        z = learner.map(z)
        return taking, handed

    def gains(self, bet, p):
        taking, _ = self.stakes(bet, p)
        total = [sum(dot(W, accounts.multiples) * x[w] for accounts, x, W in taking) for w in range(self.size)]
        return [Fraction(x) / 2**90 for x in total]

    def open(self, bet):
        bet.taking, bet.handed = self.stakes(bet, bet.p)
        for accounts, _, _ in bet.taking:
            accounts.f -= 1

    def settle(self, bet, y):
        for accounts, x, remembered in bet.taking:
            r, f = floor(-(2**60) * dot(x, y)) if y else 0, accounts.f
            triples = zip(remembered, accounts.multiples, accounts.W, strict=True)
            accounts.W = [-(-(E - E * multiple * r // 2**70 + f * W) // (f + 1)) for E, multiple, W in triples]
            accounts.f += 1
        for learner, z, w in bet.handed if y else []:
            learner.learn(z, y[w])

    def regret_terms(self, forecaster):
        constants = {"pool": Fraction(1, 2), "follow": 2 if self.size == 2 else 4}
        ours = [family for family in self.families if family["family"] in constants and family["given"] == forecaster]
        return [(constants[family["family"]], setting(family["share"])) for family in ours]


class Wave:
    def __init__(self, family):
        self.m = family["cells"]
        self.theta, self.precision = [0] * (self.m + 1), [family["prior"] * F] * (self.m + 1)

    def height(self, P):
        i, h = divmod(self.m * P, F)
        return self.theta[i] * (F - h) + self.theta[i + 1] * h

    def learn(self, P, y):
        i, h = divmod(self.m * P, F)
        v = P * (F - P) // F
        e = floor(F * y) - P - self.height(P) * v // F**2
        for j, a in ((i, F - h), (i + 1, h)):
            self.precision[j] += v * a // F
            self.theta[j] += e * a // self.precision[j]


class MeanForecast:
    def __init__(self):
        self.seen = []

    def is_above(self, P):
        return P * len(self.seen) < sum(self.seen)

    def learn(self, P, y):
        self.seen.append(P)


class Bettors(Families):
    def __init__(self, table, game):
        keys(table, "bettors", "max_stake")
        self.max_stake = whole(table["max_stake"], 1, 2**40) if "max_stake" in table else None
        layouts = {
            "logistic": "outcome share priors group pooled",
            "wave": "outcome share cells prior",
            "risk": "outcome share risk contrast group",
            "late": "outcome share stakes",
        }
        super().__init__(table["bettors"], layouts, game)
        need(self.families, "no bettor")
        self.weights, self.learners, self.late, self.settled = {"reserve": 0}, {}, [], 0
        for index, family in enumerate(self.families):
            weight = floor(2**90 * setting(family["share"]))
            if family["family"] == "late":
                self.weights["reserve"] += weight
                self.late += [(index, position) for position in range(len(family["stakes"]))]
            else:
                self.weights[index] = weight
        self.late.sort(key=lambda key: self.families[key[0]]["outcome"])
        self.weights |= dict.fromkeys(self.late, 0)

    def proposals(self, index, family, bet, p):
        """For each of the family's bettors: whose weight it uses, s, who learns, and from what."""
        if family["family"] == "late":
            return [((index, i), stake * F // 1024, None, None) for i, stake in enumerate(family["stakes"])]
        if family["family"] == "wave":
            wave = self.learners.setdefault((index, None), Wave(family))
            return [(index, wave.height(floor(F * p)) // F, wave, floor(F * p))]
        if (value := group_value(family, bet)) is None:
            return []
        is_risk = family["family"] == "risk"
        learner = self.learners.setdefault((index, value), MeanForecast() if is_risk else Learner(family["priors"]))
        key = index if family["group"] is None or family.get("pooled") else (index, value)
        if key not in self.weights:
            j = sum(owner == index for owner, _ in self.learners)
            self.weights[key] = self.weights[index] // (j + 1)
            self.weights[index] -= self.weights[key]
        if is_risk:
            r = family["risk"] * (-1 if family["contrast"] and learner.is_above(floor(F * p)) else 1)
            return [(key, floor(r * F / (1024 * (p if r > 0 else 1 - p))), learner, floor(F * p))]
        return [(key, floor(F * (learner.target(logit(p)) - p) / (p * (1 - p))), learner, logit(p))]

    def gains(self, bet, p):
        bet.proposed, c, R = [], [0] * self.size, 1023 * F // 1024
        for index, family in enumerate(self.families):
            w = family["outcome"]
            for key, s, learner, seen in self.proposals(index, family, bet, p[w]) if 0 < p[w] < 1 else []:
                s = clip(s, -floor(R / (1 - p[w])), floor(R / p[w])) if abs(s) >= R else s
                s = clip(s, -F * self.max_stake, F * self.max_stake) if self.max_stake else s
                bet.proposed.append((w, key, s, learner, seen))
        for w, key, s, _, _ in bet.proposed:
            c[w] += self.weights[key] * s
        c = [Fraction(x // sum(self.weights.values()), F) for x in c]
        return [stake - dot(c, p) for stake in c]

    def settle(self, bet, y):
        if y is None:
            return
        for w, key, s, learner, seen in bet.proposed:
            self.weights[key] += self.weights[key] * s * floor(2**56 * (y[w] - bet.p[w]) / bet.batch.size) // 2**88
            if learner:
                learner.learn(seen, y[w])
        if self.settled % 32 == 0:
            for key in self.late:
                taken = self.weights["reserve"] // (len(self.late) * (6 * self.settled // 32 + 12))
                self.weights[key] += taken
                self.weights["reserve"] -= taken
        if sum(self.weights.values()) > 2**150:
            self.weights = {key: weight // 2**60 + 1 for key, weight in self.weights.items()}
        self.settled += 1

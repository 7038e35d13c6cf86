"""The kinds `tallies` and `quantiles`, from docs/tallies.md."""

import hashlib
import json
import re
from fractions import Fraction as F
from functools import cache
from itertools import pairwise
from math import factorial, prod
from typing import NamedTuple

import mpmath
from second_checker.naive_claims import Roughly
from second_checker.naive_numbers import keys, listed, names, need, setting, whole

mp = mpmath.mp.clone()
mp.prec = 256
G, W = 10**18, 2**16
LOWER = {0, 1} | {q * G // 2**s for q in range(4, 8) for s in range(6, 64)} | {j * G // 64 for j in range(4, 33)}
EDGES = sorted(LOWER | {G + 1 - e for e in LOWER if e < G // 2})
ONE_BY_ONE = {
    "everywhere": {"shift": 22, "slope": 22, "tilt": 24, "wave": 9},
    "rule": {"shift": 24},
    "linear": {"shift": 6},
    "each": {"shift": 4},
}
IN_CLUSTERS = ONE_BY_ONE | {
    "everywhere": {"shift": 20, "taper": 20, "lean": 20, "wave": 6},
    "rule": {"shift": 12, "taper": 12},
}

OF_QUANTILES = {
    0: {("everywhere", "shift"): 4, ("rule", "shift"): 2},
    1: {("everywhere", "shift"): 2, ("everywhere", "taper"): 2, ("rule", "shift"): 1, ("rule", "taper"): 1},
}


class Selection(NamedTuple):
    """What the page's table says of one."""

    kind: str
    levels: set
    unit: int
    weight: F
    code: object


class View(NamedTuple):
    """Its sum, and that of each hypothesis."""

    is_peak: bool
    place: tuple
    total: object
    hypotheses: dict


class Logarithm(Roughly):
    """A claim of log₁₀ x, which must be a close lower bound."""

    def __init__(self, x):
        self.value = mp.log10(x)

    def admits(self, claimed):
        log = number(claimed)
        return claimed == str(log) and 10**9 % log.denominator == 0 and 0 <= self.value - real(log) <= 1e-6


def number(value):
    need(not re.search(r"\d{1001}", str(value)), "a number is too long")
    return setting(value)


def real(x):
    return mp.mpf(x.numerator) / x.denominator


def some(value, least, most=float("inf")):
    need(least <= len(listed(value)) <= most, "a list of the wrong length")
    return value


def flag(value):
    need(isinstance(value, bool), "not true or false")
    return value


def whole_number(value, low, high):
    x = number(value)
    need(x.denominator == 1 and low <= x <= high, "not a whole number in range")
    return int(x)


def remark(value, levels=8):
    if isinstance(value, list | dict):
        need(levels > 0, "a remark is too deep")
        for part in value if isinstance(value, list) else value.values():
            remark(part, levels - 1)


def d(k, c):
    return F(c, (k + c) * (k + c + 1))


def size_and_weight(value, low=-160, high=51):
    o, q = divmod(whole(value, low, high), 4)
    if -4 <= o <= 0:
        weight = F([8, 23, 33, 18, 7][o + 4], 100)
    else:
        weight = F("0.08") * d(-5 - o, 3) if o < 0 else F("0.03") * d(o - 1, 1)
    return (1 + F(q, 4)) * F(2) ** o, weight / 4


def decimal_weight(x):
    if x == 0:
        return F("0.15")
    need(abs(x) < 10**300, "a decimal is too large")
    g = len(str(abs(x.numerator))) - len(str(x.denominator))
    g -= abs(x) < F(10) ** g
    lengths = [n for n in range(1, 16) if (x / F(10) ** (g - n + 1)).denominator == 1]
    need(lengths, "not a decimal of 15 digits")
    n = lengths[0]
    magnitude = F("0.18") * d(-2 - g, 2) if g <= -2 else F("0.3") * d(g - 1, 2) if g >= 1 else F("0.3" if g else "0.22")
    digits = F(1, 18) if n == 1 else F(1, 243) if n == 2 else F(1, 486 * 20 ** (n - 2))
    return F("0.6" if x > 0 else "0.25") * magnitude * digits


@cache
def middle_and_logit(cell):
    middle = (EDGES[cell] + EDGES[cell + 1] - 1) // 2
    kept = min(max(middle, 1), G - 1)
    return middle, int(mp.floor(1024 * mp.log(real(F(kept, G - kept)))))


def shape_kind_and_weight(shape):
    if isinstance(shape, str):
        need(shape in ("shift", "slope", "taper", "lean"), "no such shape")
        return shape, 1
    if isinstance(shape, dict) and "centre" in shape:
        keys(shape, "centre negative")
        flag(shape["negative"])
        return "tilt", size_and_weight(shape["centre"], -32, 11)[1] / 2
    keys(shape, "half_periods cosine additive")
    whole(shape["half_periods"], 1, 12), flag(shape["cosine"]), flag(shape["additive"])
    periods = F(1, 6) if shape["half_periods"] in (2, 4, 6) else F(1, 18)
    return "wave", periods * F(1 if shape["cosine"] else 2, 3) * F(2 if shape["additive"] else 1, 3)


def height(shape, sign, cell):
    """1024 times the shape."""
    middle, logit = middle_and_logit(cell)
    t, u = 2048 * middle // G, W * middle // G
    if isinstance(shape, str):
        return {"shift": 1024, "slope": logit, "taper": 2048 - t if sign == 1 else t, "lean": 2 * (t - 1024)}[shape]
    if "centre" in shape:
        return logit + 4096 * size_and_weight(shape["centre"])[0] * (1 if shape["negative"] else -1)
    a, x = divmod(shape["half_periods"] * u + (W // 2 if shape["cosine"] else 0), W)
    return (-1) ** a * (1024 * x * (W - x) // (max(u * (W - u), W**2 // 16) if shape["additive"] else W**2 // 4))


class Prior:
    """The weights of one statement."""

    def __init__(self, statement):
        self.read_subject(statement)
        need(statement["side"] in (None, "low", "high"), "the side")
        need(isinstance(statement["settings"], dict), "settings")
        remark(statement["settings"]), flag(statement["ordered"])
        self.side = statement["side"]
        self.numbers, self.labels = [], []
        for position, column in enumerate(some(statement["columns"], 0, 1000)):
            keys(column, "name kind")
            need(isinstance(column["name"], str) and column["kind"] in ("label", "number", "time", "place"), "column")
            (self.labels if column["kind"] == "label" else self.numbers).append(position)
        self.has_features = any(column["kind"] in ("label", "number") for column in statement["columns"])

    def read_subject(self, statement):
        keys(statement, "kind alpha outcomes given columns side ordered settings", "range")
        self.outcomes = len(some(names(statement["outcomes"]), 2, 1000))
        if "range" in statement:
            low, high = map(number, listed(statement["range"], 2))
            need(self.outcomes == 2 and low < high, "the range")

    def size(self, value):
        return size_and_weight(value)

    def kind(self, target, selection, shape, is_clustered):
        shares = {
            (rows, name): F(share, 1 if rows == "everywhere" or self.has_features else 5)
            for rows, line in (IN_CLUSTERS if is_clustered else ONE_BY_ONE).items()
            for name, share in line.items()
            if (rows != "linear" or self.numbers) and (rows != "each" or self.labels)
            if not self.side or (rows in ("everywhere", "rule") and name in ("shift", "taper"))
        }
        need((selection, shape) in shares, "not in the family")
        return shares[selection, shape] / sum(shares.values())

    def target(self, value):
        if self.outcomes == 2:
            return whole(value, 1, 1)
        return F(1, 2) if whole(value, -1, self.outcomes - 1) == -1 else F(1, 2 * self.outcomes)

    def sign(self, value, is_one_sided):
        need(whole(value) in (1, -1), "a sign")
        need(not self.side or (is_one_sided and value == {"low": 1, "high": -1}[self.side]), "the wrong side")
        return 1 if self.side else F(1, 2)

    def condition(self, value):
        """Its code and its weight."""
        if isinstance(value, dict) and "label" in value:
            keys(value, "column label bits equal")
            need(whole(value["column"]) in self.labels and isinstance(value["label"], str), "a label")
            b, digest = whole(value["bits"], 1, 64), hashlib.sha256(value["label"].encode(errors="surrogatepass"))
            code = value["column"], b, int(digest.hexdigest(), 16) >> (256 - b), flag(value["equal"])
            return code, d(b - 1, 5) / 2**b * F(3 if value["equal"] else 1, 4)
        keys(value, "column threshold above")
        need(whole(value["column"]) in [-1, *self.numbers], "a column of numbers")
        threshold = number(value["threshold"])
        return (value["column"], 0, threshold, flag(value["above"])), decimal_weight(threshold) / 2

    def selection(self, value):
        if value is None:
            return Selection("everywhere", {1}, 1, F(1), None)
        need(isinstance(value, dict), "a selection")
        if "conditions" in value:
            return self.rule(value)
        if "levels" in value:
            keys(value, "column levels")
            need(whole(value["column"]) in self.labels and isinstance(value["levels"], dict), "levels")
            levels = [whole(level, -3, 3) for level in some(list(value["levels"].values()), 1, 1000)]
            weight = F(1, len(self.labels) * prod([3, 6, 9, 18][abs(level)] for level in levels))
            return Selection("each", set(levels) - {0}, 2, weight, value["column"])
        keys(value, "column centre exponent")
        need(whole(value["column"]) in self.numbers, "a column of numbers")
        centre, e = number(value["centre"]), whole(value["exponent"], -900, 900)
        weight = decimal_weight(centre) * d(abs(e + 1), 3) / len(self.numbers) / (1 if e == -1 else 2)
        return Selection("linear", set(range(-15, 16, 2)), 4, weight, (value["column"], centre, e))

    def rule(self, value):
        keys(value, "conditions exclusive contrast")
        codes, weights = zip(*map(self.condition, some(value["conditions"], 1, 3)), strict=True)
        n, is_exclusive, is_contrast = len(codes), flag(value["exclusive"]), flag(value["contrast"])
        need(all(a < b for a, b in pairwise(codes)) and (n == 2 or not is_exclusive), "the conditions")
        weight = {1: F("0.5"), 2: F("0.35") * F("0.3" if is_exclusive else "0.7"), 3: F("0.15")}[n]
        weight *= F(1 if is_contrast else 3, 4) * factorial(n)
        weight *= prod(x / (1 + len(self.numbers) + len(self.labels)) for x in weights)
        return Selection("rule", {1, -1} if is_contrast else {1}, 1, weight, (codes, is_exclusive, is_contrast))


class QuantilePrior(Prior):
    """The page's section on quantiles."""

    def read_subject(self, statement):
        keys(statement, "kind alpha levels given columns side ordered settings")
        self.levels = [number(level) for level in some(statement["levels"], 1, 1000)]
        need(all(a < b for a, b in pairwise(self.levels)) and self.levels[0] >= 0 and self.levels[-1] <= 1, "levels")
        self.targets = [0, 1] if len(self.levels) > 1 and statement["side"] is None else [0]

    def size(self, value):
        size, weight = size_and_weight(value)
        return size, weight / 8 + F(7, 512) * (-56 <= value <= 7)

    def kind(self, target, selection, shape, is_clustered):
        need(is_clustered and (selection, shape) in OF_QUANTILES[target], "not in the family")
        return F(OF_QUANTILES[target][selection, shape], 6 * len(self.targets))

    def target(self, value):
        need(whole(value) in self.targets, "the target")
        return 1

    def sign(self, value, is_one_sided):
        need(is_one_sided and whole(value) in {None: (1, -1), "high": (1,), "low": (-1,)}[self.side], "the sign")
        return 1 if self.side else F(1, 2)


def read_cells(entries, levels):
    seen = set()
    for entry in listed(entries):
        level, cell, n, said, wins, losses = listed(entry, 6)
        need(whole(level) in levels and (level, whole(cell, 0, len(EDGES) - 2)) not in seen, "a place")
        seen.add((level, cell))
        said = whole_number(said, whole(n, 1, G) * EDGES[cell], n * (EDGES[cell + 1] - 1))
        wins, losses = (F(whole_number(str(number(x) * G), 0, n * G), G) for x in (wins, losses))
        need(wins + losses <= n, "more outcomes than trials")
        yield level, cell, n, said, wins, losses


def capital_one_by_one(tally, way, selection, shape, sign, size):
    log = mp.mpf(0)
    for level, cell, n, said, wins, losses in read_cells(tally["cells"], selection.levels):
        margin, end_margin = number(way["margin"]), number(way["end_margin"])
        m = max(margin, end_margin) if EDGES[cell] in (0, G) else margin + 1
        s = size * sign * F(height(shape, sign, cell), 1024) * level / selection.unit
        k, p = (wins, min(F(said, n) + m, G) / F(G)) if s > 0 else (n - losses, max(F(said, n) - m, 0) / F(G))
        log += real(s * k) - n * mp.log(real(1 - p) + mp.exp(real(s)) * real(p))
    return mp.exp(log)


def capital_in_clusters(tally, way, selection, size):
    limit, products = 2**32 * 10**36, [mp.mpf(1)] * way["lag"]
    worst, step = whole_number(tally["worst"], 0, limit), size / (1024 * selection.unit * G)
    need(step * worst < 1, "not admitted")
    for entry in listed(tally["gains"]):
        phase, n, *sums = listed(entry, 5)
        whole(phase, 0, way["lag"] - 1), whole(n, 1, G)
        total, least, most = (whole_number(x, -limit, limit) for x in sums)
        need(-worst <= least <= most and (n - 1) * least + most <= total <= least + (n - 1) * most, "gains")
        w = F(total - n * least, most - least) if most > least else F(0)
        products[phase] *= real(1 + step * least) ** real(n - w) * real(1 + step * most) ** real(w)
    return sum(products) / way["lag"]


def read_view(record, way, prior, spellings):
    is_clustered, terms, hypotheses = way["clusters"] is not None or way.get("linear", False), {}, {}
    for tally in listed(record["tallies"]):
        keys(tally, "target selection bettors " + ("gains worst" if is_clustered else "cells"))
        selection, of_target = prior.selection(tally["selection"]), prior.target(tally["target"])
        spellings.setdefault(meaning(tally["selection"], prior), tally["selection"])
        for entry in some(tally["bettors"], 1, 1 if is_clustered else 1000):
            keys(entry, "shape sign sizes")
            shape, sign = entry["shape"], entry["sign"]
            kind, weight = shape_kind_and_weight(shape)
            is_one_sided = kind in ("shift", "taper") and selection.kind in ("everywhere", "rule")
            is_one_sided &= selection.levels == {1}
            weight *= prior.kind(tally["target"], selection.kind, kind, is_clustered) * prior.sign(sign, is_one_sided)
            for size, of_size in map(prior.size, some(entry["sizes"], 1)):
                bettor = tally["target"], selection.kind, selection.code, json.dumps(shape, sort_keys=True), sign, size
                need(bettor not in terms, "listed twice")
                if is_clustered:
                    capital = capital_in_clusters(tally, way, selection, size)
                else:
                    capital = capital_one_by_one(tally, way, selection, shape, sign, size)
                terms[bettor] = real(weight * of_size * of_target * selection.weight) * capital
                if is_one_sided:
                    hypothesis = tally["target"], meaning(tally["selection"], prior), sign
                    hypotheses[hypothesis] = hypotheses.get(hypothesis, 0) + terms[bettor]
    need(1 <= len(terms) <= 1000, "the number of bettors")
    place = whole(record["position"], 0, G), whole(record["line"], 0, G)
    return View(record["until"] is not None, place, sum(terms.values()), hypotheses)


def meaning(selection, prior):
    """Two labels with one hash are one bettor, but two hypotheses."""
    labels = [condition.get("label") for condition in (selection or {}).get("conditions", [])]
    return prior.selection(selection).code, *labels


def read_opening(record, position, prior):
    if isinstance(prior, QuantilePrior):
        keys(record, "forecaster rows times by_level ways undecided")
        for entry in listed(record["by_level"], len(prior.levels)):
            tasks, below, above = (whole(x, 0, whole(record["rows"], 0, G)) for x in listed(entry, 3))
            need(below + above <= tasks, "more outcomes than tasks")
        record = record | {"trials": 0, "loss": 0, "impossible": []}
    else:
        keys(record, "forecaster rows trials times loss impossible ways undecided", "cells")
        list(read_cells(record.get("cells", []), {1}))
    whole(record["forecaster"], position, position), remark(record["undecided"])
    for count in [record["rows"], record["trials"], record["times"], *some(record["impossible"], 0, 1000)]:
        whole(count, 0, G)
    whole_number(record["loss"], 0, 3 * record["trials"] * G**2)
    for way in some(record["ways"], 1, 32):
        keys(way, "clusters lag margin end_margin in_order", "linear")
        flag(way.get("linear", False))
        whole(way["lag"], 1, 1 if way["clusters"] is None else 1000), remark(way["clusters"]), flag(way["in_order"])
        whole_number(way["margin"], 0, G), whole_number(way["end_margin"], 0, G)
    return record


def forecaster_claims(opening, views, threshold, spellings):
    need(all(len(way) <= 8 and sum(not view.is_peak for view in way) == 1 for way in views), "the views of a way")
    finals = [next(view.total for view in way if not view.is_peak) for way in views]
    bests = [max(view.total for view in way) for way in views]
    margins = [{key: number(way[key]) / G for key in ("margin", "end_margin")} for way in opening["ways"]]
    is_refuted = bool(opening["impossible"]) and not any(any(pair.values()) for pair in margins)
    reached = [[view.place for view in way if view.total >= threshold] for way in views]
    crossing = max(min(places) for places in reached)[1] if all(reached) else None
    values = {
        hypothesis: min(max(view.hypotheses.get(hypothesis, 0) for view in way) for way in views)
        for view in views[0]
        for hypothesis in view.hypotheses
    }
    counts = "by_level" if "by_level" in opening else "trials"
    return {key: opening[key] for key in ("rows", counts, "times", "impossible", "undecided")} | {
        "brier": str(number(opening["loss"]) / (opening["trials"] * G**2)) if opening["trials"] else None,
        "is_refuted": is_refuted,
        "log10_e": Logarithm(min(finals)),
        "log10_e_max": Logarithm(min(bests)),
        "first_crossing": opening["impossible"][0] if is_refuted else crossing,
        "ways": [
            {
                "clusters": way["clusters"],
                "lag": way["lag"],
                "log10_e": Logarithm(final),
                "log10_e_max": Logarithm(best),
            }
            | {key: str(value) for key, value in pair.items()}
            for way, pair, final, best in zip(opening["ways"], margins, finals, bests, strict=True)
        ],
        "findings": [
            {"target": target, "selection": spellings[selection], "sign": sign, "log10_e": Logarithm(value)}
            for (target, selection, sign), value in sorted(values.items(), key=lambda pair: -pair[1])
            if value >= threshold
        ],
    }


class Tallies:
    def __init__(self, statement):
        self.prior = (QuantilePrior if statement["kind"] == "quantiles" else Prior)(statement)
        self.statement, self.alpha, self.audits, self.spellings = statement, number(statement["alpha"]), [], {}
        need(0 < self.alpha < 1, "alpha")

    def record(self, record):
        if "forecaster" in record:
            self.audits.append((read_opening(record, len(self.audits), self.prior), [[] for _ in record["ways"]]))
            return
        keys(record, "way until position line tallies")
        need(self.audits, "a view before its forecaster")
        opening, views = self.audits[-1]
        way = opening["ways"][whole(record["way"], 0, len(views) - 1)]
        if record["until"] is not None:
            whole(record["until"], 0, G)
            need(self.statement["ordered"] and way["in_order"] and way["lag"] == 1, "a peak is not allowed")
        views[record["way"]].append(read_view(record, way, self.prior, self.spellings))

    def claims(self):
        need(len(self.audits) == len(some(names(self.statement["given"]), 1, 100)), "the number of forecasters")
        threshold = real(len(self.audits) / self.alpha)
        claims = [forecaster_claims(*audit, threshold, self.spellings) for audit in self.audits]
        is_evidence = any(claim["first_crossing"] is not None for claim in claims)
        is_unknown = any(claim["undecided"] is not None for claim in claims)
        verdict = "evidence" if is_evidence else "unknown" if is_unknown else "no-evidence"
        return {"verdict": verdict, "forecasters": claims}

"""The advised Sceptic and the log losses, line by line from docs/certificate.md."""

from fractions import Fraction
from math import ceil, floor, prod
from types import SimpleNamespace

import gmpy2
from second_checker.naive_families import Sceptic
from second_checker.naive_numbers import dot, down, keys, listed, need, rounded, setting, up

MONEY, STEP = 2**80, Fraction(1, 10**18)


def log_above(x):
    return rounded("log", Fraction(x), 192, gmpy2.RoundUp)


def total_log_loss(rows, is_ours):
    """`rows` has a forecast and an outcome for each row scored; the forecast is None where the row does not count."""
    total = Fraction(0)
    for start in range(0, len(rows), 256):
        block = [(p, y) for p, y in rows[start : start + 256] if p]
        terms = [(1, prod(dot(p, y) for p, y in block if max(y) == 1))]
        terms += [pair for p, y in block if max(y) < 1 for pair in zip(y, p, strict=True)]
        if any(chance == 0 for _, chance in terms):
            return "inf"
        if is_ours:
            total += up(sum(weight * log_above(1 / Fraction(chance)) for weight, chance in terms), STEP)
        else:
            total += down(-sum(weight * log_above(chance) for weight, chance in terms), STEP)
    return total


def log_claims(scored, bounds):
    def mean(total, count):
        return None if not count else total if total == "inf" else str(total / count)

    given = []
    for i, bound in enumerate(bounds):
        ours = total_log_loss([(bet.given[i] and bet.p, y) for bet, y in scored], True)
        theirs = total_log_loss([(bet.given[i], y) for bet, y in scored], False)
        need(bound is None or theirs == "inf" or (ours != "inf" and ours - theirs <= bound), "log regret")
        count = sum(bet.given[i] is not None for bet, _ in scored)
        means = {"log_loss": mean(ours, count), "log_loss_given": mean(theirs, count)}
        given.append(means | {"log_regret_bound": bound and str(bound)})
    overall = total_log_loss([(bet.p, y) for bet, y in scored], True)
    return {"log_loss": mean(overall, len(scored)), "log_given": given}


class Advised(Sceptic):
    def __init__(self, sceptic, game):
        keys(sceptic, "advised")
        keys(stated := sceptic["advised"], "advice reserve bumps likelihood follow group_bumps")
        self.ranges, self.size, self.opening_slots = {}, len(game["outcomes"]), game["max_open"] or 1
        advice, self.reserve_share, self.bumps = (setting(stated[key]) for key in ("advice", "reserve", "bumps"))
        self.likelihood, self.follow, self.group_bumps = (
            [setting(x) for x in listed(stated[key], len(game[names]))]
            for key, names in (("likelihood", "given"), ("follow", "given"), ("group_bumps", "groups"))
        )
        shares = [advice, self.reserve_share, self.bumps, *self.likelihood, *self.follow, *self.group_bumps]
        need(sum(shares) <= 1 and min(shares) >= Fraction(1, 2**40), "shares")
        self.main, self.peaks = self.new_set([advice, *self.likelihood, *self.follow]), {}
        self.slots = self.opening_slots
        self.reserve = self.slots * floor(MONEY * self.reserve_share)

    def new_set(self, shares):
        opening = [floor(MONEY * share) for share in shares]
        return SimpleNamespace(opening=opening, wealth=opening, free=self.opening_slots)

    def bumps_at(self, bet, p):
        """Each peak that takes part, with its bump's height."""
        x, found = p[self.bumped(bet)], []
        columns = [(i, value, self.group_bumps[i] / 1000) for i, value in enumerate(bet.groups) if value is not None]
        for column, value, share in [(None, None, self.bumps), *columns]:
            for j in (floor(8 * x), floor(8 * x) + 1):
                peak = self.peaks.setdefault((column, value, j), self.new_set([share / 18] * 2))
                found.append((peak, 1 - abs(8 * x - j)))
        return found

    def bumped(self, bet):
        return 1 if self.size == 2 else bet.advice.index(max(bet.advice))

    def backed(self, bet):
        return [bet.advice, *(given and [up(x, STEP) for x in given] for given in bet.given)]

    def follow_stakes(self, given, p):
        return [0, given[1] - p[1]] if self.size == 2 else [(a - b) / 2 for a, b in zip(given, p, strict=True)]

    def gains(self, bet, p):
        need(min(p) > 0, "a probability of 0")
        backed, wealth = self.backed(bet), self.main.wealth
        backers = [(money, x) for money, x in zip(wealth, backed, strict=False) if x]
        followers = [(money, x) for money, x in zip(wealth[len(backed) :], backed[1:], strict=True) if x]
        stakes = [
            floor(sum(money * x[w] / p[w] for money, x in backers))
            + floor(sum(money * self.follow_stakes(x, p)[w] for money, x in followers))
            for w in range(self.size)
        ]
        net = sum((peak.wealth[0] - peak.wealth[1]) * height / 4 for peak, height in self.bumps_at(bet, p))
        stakes[self.bumped(bet)] += floor(net)
        return [Fraction(stake - floor(dot(stakes, p)) - 5, MONEY) for stake in stakes]

    def open(self, bet):
        if self.main.free == 0:
            self.slots += 1
            self.reserve += floor(MONEY * self.reserve_share)
        bet.on_grid = [down(x, STEP) for x in bet.p]
        bet.taken = self.take(self.main)
        bet.bumps = [(peak, height, self.take(peak)) for peak, height in self.bumps_at(bet, bet.on_grid)]

    def take(self, accounts):
        taken, accounts.free = accounts.wealth, max(0, accounts.free - 1)
        if accounts.free == 0:
            accounts.wealth = accounts.opening
        return taken

    def repay(self, accounts, money):
        f = accounts.free
        accounts.wealth = [ceil(Fraction(a + f * b, f + 1)) for a, b in zip(money, accounts.wealth, strict=True)]
        accounts.free += 1

    def settle(self, bet, y):
        money, miss = bet.taken, 0
        if y:
            misses = [down(a, STEP) - b for a, b in zip(y, bet.on_grid, strict=True)]
            backed, miss = self.backed(bet), misses[self.bumped(bet)]
            factors = [dot([a / b for a, b in zip(x, bet.p, strict=True)], y) if x else 1 for x in backed]
            factors += [1 + dot(self.follow_stakes(x, bet.on_grid), misses) if x else 1 for x in backed[1:]]
            money = [ceil(a * factor) for a, factor in zip(money, factors, strict=True)]
            top_up = max(0, self.reserve // (4096 * self.slots) - money[0])
            money[0] += top_up
            self.reserve -= top_up
        self.repay(self.main, money)
        for peak, height, (upward, downward) in bet.bumps:
            width = Fraction(10**18, 8)
            rate = Fraction(floor(height * width * floor(2**120 * miss / (4 * width)) / 2**60), 2**60)
            self.repay(peak, [ceil(upward * (1 + rate)), ceil(downward * (1 - rate))])

    def regret_terms(self, forecaster):
        return [(2 if self.size == 2 else 4, self.follow[forecaster])]

    def log_regret_bound(self, forecaster, epsilon):
        return self.slots * Fraction(floor(10**8 * log_above((1 + epsilon) / self.likelihood[forecaster])) + 2, 10**8)

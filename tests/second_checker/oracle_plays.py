"""What a theorem about an algorithm or a Sceptic says, from docs/algorithms.md, proving.md and outcomes.md."""

import ast
from contextlib import suppress
from fractions import Fraction

from second_checker import naive_enclosures as reals
from second_checker.naive_formula_sceptic import is_capital
from second_checker.naive_formulas import PerOutcome, each, scalar
from second_checker.naive_numbers import Invalid, NoOpinion, Undefined, dot, indicator, need, setting
from second_checker.oracle_points import (
    Variables,
    all_hold,
    as_list,
    formula,
    is_ill_posed,
    read_point,
    truth,
    value_of,
    with_lets,
)

PLAYS, ROUNDS = 4, 4
NEARBY, LEAST_DROP = Fraction(1, 10**200), Fraction(1, 10**100)


def opening(value, scope):
    return [opening(x, scope) for x in value] if isinstance(value, list) else each(scalar, value_of(value, scope))


class Machine:
    """Parameters, a state that each round updates, and claims about the states that are reached."""

    def __init__(self, table, sizes):
        self.table, self.sizes, self.lets = table, sizes, table.get("let", {})
        self.parameters, self.inputs = (Variables(table.get(key, []), sizes) for key in ("parameters", "inputs"))
        self.varying = {*self.parameters.layouts, *self.inputs.layouts, *table.get("state", {}), *self.lets}

    def fixed(self, parameters):
        return self.sizes | self.parameters.scope(parameters) | {"<varying>": self.varying | {"n", "p", "y", "capital"}}

    def start(self, parameters):
        fixed = self.fixed(parameters) | dict.fromkeys(self.inputs.layouts, Undefined)
        return fixed | {name: opening(x, fixed) for name, x in self.table.get("state", {}).items()} | {"n": 1}

    def after(self, state, scope):
        updated = {name: each(scalar, value_of(text, scope)) for name, text in self.table.get("update", {}).items()}
        return state | updated | {"n": state["n"] + 1}

    def broken(self, state, keys):
        scope = with_lets(self.lets, state)
        claims = [(f"{key}: {text}", text) for key in keys for text in as_list(self.table.get(key, []))]
        return {name for name, text in claims if truth(text, scope) in (False, Undefined)}


class Algorithm(Machine):
    def __init__(self, body, sizes):
        super().__init__(body, sizes)
        self.assumed, self.required = as_list(body.get("assume", [])), as_list(body.get("require", []))

    def in_round(self, state, inputs):
        return with_lets(self.lets, state | self.inputs.scope(inputs))

    def failures_in_state(self, state):
        return self.broken(state, ["invariant", "guarantee"]) | self.false_steps(with_lets(self.lets, state), [False])

    def false_steps(self, scope, failing=(False, Undefined)):
        """Between rounds, a step that reads an input has no value, and that is no fault."""
        steps = enumerate(as_list(self.table.get("steps", [])), 1)
        return {f"step {i}" for i, text in steps if truth(text, scope) in failing}

    def failures(self, sampler):
        walk = list(sampler.walk(self.parameters.names, self.assumed, self.fixed, 3 * PLAYS))
        yield from (("assume: defined", point) for point, scope, _ in walk if is_ill_posed(self.assumed, scope))
        for parameters in ([point for point, _, is_met in walk if is_met] * PLAYS)[-PLAYS:]:
            play = [parameters]
            try:
                yield from ((name, play) for name in self.failures_in_play(sampler, play))
            except Undefined:
                yield "defined", play
            except NoOpinion:
                continue

    def failures_in_play(self, sampler, play):
        state = self.start(play[0])
        yield from self.failures_in_state(state)
        for _ in range(ROUNDS):
            moves = list(sampler.walk(self.inputs.names, self.required, lambda x, s=state: self.in_round(s, x), 6))
            if any(is_ill_posed(self.required, scope) for _, scope, is_met in moves if not is_met):
                yield "require: defined"
            if not (allowed := [(inputs, scope) for inputs, scope, is_met in moves if is_met]):
                return
            play.append(allowed[-1][0])
            yield from self.false_steps(allowed[-1][1])
            yield from self.failures_in_state(state := self.after(state, allowed[-1][1]))

    def refuted_by(self, witness):
        fixed = self.fixed(parameters := read_point(witness["parameters"]))
        if not all_hold(self.assumed, fixed):
            return {"assume: defined"} if is_ill_posed(self.assumed, fixed) else set()
        found = set()
        try:
            state = self.start(parameters)
            for inputs, _ in witness["rounds"]:
                need(all_hold(self.required, scope := self.in_round(state, read_point(inputs))), "not a play")
                state = self.after(state, scope)
            found |= self.failures_in_state(state)
            if all_hold(self.required, scope := self.in_round(state, read_point(witness["then"]))):
                found |= self.false_steps(scope)
                self.after(state, scope)
            elif is_ill_posed(self.required, scope):
                found.add("require: defined")
        except Undefined:
            found.add("defined")
        return found

    def is_met_by(self, witness):
        point = read_point(witness["point"])
        try:
            return all_hold(self.assumed + self.required, self.in_round(self.start(point), point))
        except Undefined:
            raise NoOpinion("an opening value is undefined") from None


def ranges(variables, declared):
    pairs = {key: [setting(x) for x in (as_list(value) * 2)[:2]] for key, value in declared.items()}
    return {name: pairs[key] for key, names in variables.entries.items() for name in names}


class Sceptic(Machine):
    """A move is a point with the inputs and the forecast. In a range it also has two values that `y` may take."""

    def __init__(self, body, sizes):
        if "move" not in body["sceptic"]:
            raise NoOpinion("the Sceptic has no formulas")
        self.epsilon, outcomes = setting(body["epsilon"]), body["outcomes"]
        super().__init__(table := body["sceptic"], sizes | {"epsilon": self.epsilon})
        self.ends = [setting(x) for x in outcomes["range"]] if isinstance(outcomes, dict) else None
        self.outcomes = outcomes if isinstance(outcomes, list) else [None] * int(sizes.get("M", 0))
        self.is_refereed = body["kind"] == "continuous" and not self.ends
        self.parameter_ranges = ranges(self.parameters, table.get("parameters", {}))
        self.input_ranges = ranges(self.inputs, table.get("inputs", {}))
        texts = [table["move"], *table.get("update", {}).values(), *self.lets.values()]
        self.is_cut = isinstance(outcomes, list) and any(is_capital(x) for t in texts for x in ast.walk(formula(t)))

    def start(self, parameters):
        pinned = {name: low for name, (low, high) in self.parameter_ranges.items() if low == high}
        self.require_within(self.parameter_ranges, parameters := pinned | parameters)
        between_rounds = {"p": Undefined, "y": Undefined, "<spent>": 0, "<is defended>": True}
        return super().start(parameters) | between_rounds | {"capital": Fraction(1)}

    def require_within(self, limits, point):
        need(all(low <= point.get(name, 0) <= high for name, (low, high) in limits.items()), "out of range")

    def law(self, move):
        """The forecast, the outcomes that it allows, and their probabilities."""
        self.require_within(self.input_ranges, move)
        if self.ends:
            lower, p, upper = (move.get(name, Fraction(0)) for name in ("y[lower]", "p", "y[upper]"))
            need(self.ends[0] <= lower <= p <= upper <= self.ends[1], "no law on the range")
            chance = (p - lower) / (upper - lower) if lower < upper else 0
            return p, [lower, upper], [1 - chance, chance]
        p = [move.get(f"p[{w}]", Fraction(0)) for w in range(len(self.outcomes))]
        need(min(p) >= 0 and sum(p) == 1, "not a distribution")
        indicators = [PerOutcome(indicator(w, len(p)), self.outcomes) for w in range(len(p))]
        return PerOutcome(p, self.outcomes), indicators, p

    def scopes(self, state, move):
        p, outcomes, _ = self.law(move)
        return [with_lets(self.lets, state | self.inputs.scope(move) | {"p": p, "y": y}) for y in outcomes]

    def gains(self, scopes):
        return [scalar(value_of(self.table["move"], scope)) for scope in scopes]

    def next_states(self, state, move):
        """The gain at each outcome, and the state after it."""
        gains, states = self.gains(scopes := self.scopes(state, move)), []
        charge = reals.upper(reals.greatest([Fraction(0), *gains]))
        spent, n = state["<spent>"] + charge, state["n"]
        for gain, scope in zip(gains, scopes, strict=True):
            capital = reals.cut(state["capital"] + gain) if self.is_cut else state["capital"] + gain
            is_defended = spent <= self.epsilon * n / (n + 1)
            if not self.is_refereed:
                is_defended = reals.upper(capital) <= 1 + self.epsilon
            tally = {"capital": capital, "<spent>": spent, "<is defended>": state["<is defended>"] and is_defended}
            states.append(self.after(state, scope) | tally)
        return gains, states

    def failures_in_state(self, state):
        found = self.broken(state, ["invariant", "guarantee"] if state["<is defended>"] else ["invariant"])
        is_in_debt = self.table.get("nonnegative") and reals.upper(state["capital"]) < 0
        return found | ({"nonnegative"} if is_in_debt else set())

    def failures_in_round(self, state, move, gains, toward, drop=0):
        if reals.lower(dot(self.law(move)[2], gains)) > 0:
            yield "legal"
        if toward and self.is_refereed:
            with suppress(Undefined):
                fall, nearer_fall = (self.fall(state, move, gains, toward, step) for step in (NEARBY, NEARBY**2))
                if nearer_fall > max(LEAST_DROP, drop - LEAST_DROP, fall / 2):  # a steep slope's fall would shrink
                    yield "lower semicontinuous"

    def fall(self, state, move, gains, toward, step):
        """The most that a gain falls as the forecast moves that share of the way."""
        nearby = {x: (1 - step) * move.get(x, 0) + step * toward.get(x, 0) for x in self.probabilities()}
        pairs = zip(gains, self.gains(self.scopes(state, move | nearby)), strict=True)
        return max(reals.lower(here - there) for here, there in pairs)

    def probabilities(self):
        return [f"p[{w}]" for w in range(len(self.outcomes))]

    def some_move(self, sampler):
        move = {name: sampler.between(*ends) for name, ends in self.input_ranges.items()}
        if self.ends:
            values = sorted(sampler.between(*self.ends) for _ in range(3))
            return move | dict(zip(["y[lower]", "p", "y[upper]"], values, strict=True))
        left = Fraction(1)
        for name in reversed(self.probabilities()):
            move[name] = left if name == "p[0]" else sampler.between(Fraction(0), left)
            left -= move[name]
        return move

    def failures(self, sampler):
        for _ in range(PLAYS):
            play = [{name: sampler.between(*ends) for name, ends in self.parameter_ranges.items()}]
            try:
                yield from ((name, play) for name in self.failures_in_play(sampler, play))
            except Undefined:
                yield "defined", play
            except NoOpinion:
                continue

    def failures_in_play(self, sampler, play):
        yield from self.failures_in_state(state := self.start(play[0]))
        for _ in range(ROUNDS):
            play.append(move := self.some_move(sampler))
            gains, states = self.next_states(state, move)
            toward = {sampler.rng.choice(self.probabilities()): 1} if self.outcomes else None
            yield from self.failures_in_round(state, move, gains, toward)
            for reached in states:
                yield from self.failures_in_state(reached)
            state = sampler.rng.choice(states)

    def moves(self, values):
        """In a range, one with the two values of `legal`, if they are given, and one in which `y` happens."""
        move = read_point(values)
        if not self.ends:
            return [move]
        p, y = move.get("p", Fraction(0)), move.get("y", Fraction(0))
        return [move] * ("y[lower]" in move) + [move | {"y[lower]": min(p, y), "y[upper]": max(p, y)}]

    def refuted_by(self, witness):
        found = set()
        try:
            state = self.start(read_point(witness["parameters"]))
            for values, w in witness["rounds"]:
                move = self.moves(values)[-1]
                state = self.next_states(state, move)[1][move.get("y", 0) > move.get("p", 0) if self.ends else w]
            found |= self.failures_in_state(state)
            toward, drop = read_point(witness.get("toward", {})), setting(witness.get("drop", 0))
            for move in self.moves(witness["then"]):
                with suppress(Invalid):  # a claim about the state needs no further move
                    gains = self.gains(self.scopes(state, move))
                    found |= set(self.failures_in_round(state, move, gains, toward, drop))
                    self.next_states(state, move)
        except Undefined:
            found.add("defined")
        return found

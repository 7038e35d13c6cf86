"""Scripts for an adversary, many at once: how they are drawn, and how they are varied."""

from dataclasses import dataclass, fields, replace
from math import inf

import numpy as np

from verify.kernel.formulas.terms import Term
from verify.search.counterexamples.estimates import DOUBLE, Array
from verify.search.plays.placement import Placement

MOVES = 8
FINE_BITS = 20


def to_bits(values: Array, count: Array | int) -> Array:
    """Rounded to so many binary digits. Floats hold such values exactly, so they see the ties that the kernel does."""
    fraction, exponent = np.frexp(values)
    rounded: Array = np.ldexp(np.round(np.ldexp(fraction, count)), exponent - count)
    return rounded


class Values:
    """Draws values for some variables. They favour the ends of ranges, and vectors with few distinct entries."""

    def __init__(self, placement: Placement, chance: np.random.Generator) -> None:
        self.chance, variables = chance, placement.variables
        self.low = np.array([DOUBLE.number(placement.lows.get(x, -inf)) for x in variables]).reshape(-1, 1)
        self.high = np.array([DOUBLE.number(placement.highs.get(x, inf)) for x in variables]).reshape(-1, 1)
        self.vectors: dict[str, list[int]] = {}  # the rows of each; a number is a vector of one
        for row, x in enumerate(variables):
            self.vectors.setdefault(_vector_of(x), []).append(row)

    def drawn(self, count: int) -> Array:
        values, chance = self._apart(count), self.chance
        for rows in (rows for rows in self.vectors.values() if len(rows) > 1):
            position, style = np.arange(len(rows))[:, None], chance.integers(7, size=count)
            marked = chance.integers(len(rows), size=count)
            is_other = np.select(
                [style == 0, style < 3, style == 3],
                [position < marked, position == marked, chance.random((len(rows), count)) < 0.5],
                position == 0,
            )
            usual = np.where(chance.random(count) < 0.3, 0, values[rows[0]])
            values[rows] = np.where(style < 5, np.where(is_other, values[rows[1]], usual), values[rows])
        return values

    def _apart(self, count: int) -> Array:
        shape, chance, low, high = (len(self.low), count), self.chance, self.low, self.high
        size = to_bits(np.exp(chance.normal(size=shape) * chance.choice([0, 0.5, 1, 1, 2, 5], count)), 3)
        share = np.where(chance.random(shape) < 0.8, chance.integers(1, 16, shape) / 16, to_bits(size / (8 + size), 3))
        signed = size * chance.choice([-1, -1, 0, 1, 1], shape)
        from_end = np.where(np.isfinite(low), low + size, np.where(np.isfinite(high), high - size, signed))
        inside = np.where(np.isfinite(high - low), low + (high - low) * share, from_end)
        end = np.where(chance.random(shape) < 0.5, low, high)
        is_at_end = np.isfinite(end) & (chance.random(shape) < chance.choice([0.2, 0.7, 1], count))
        return np.where(is_at_end, end, inside)

    def varied(self, values: Array) -> Array:
        """Each column as it is, or with all or some of its entries nudged, or with some drawn afresh."""
        shape, chance = values.shape, self.chance
        style, reach = chance.integers(4, size=shape[1]), 10 ** -chance.uniform(0, 2.5, shape[1])
        step = reach * np.where(style == 0, chance.normal(size=shape[1]), chance.normal(size=shape))
        width = np.where(np.isfinite(self.high - self.low), self.high - self.low, 1)
        nudged = to_bits(np.where(style == 1, values + step * width, values * np.exp(step)), FINE_BITS)
        is_picked = (style == 0) | (chance.random(shape) < np.maximum(chance.random(shape[1]) ** 2, 1 / (1 + shape[0])))
        new = np.where(style == 3, self.drawn(shape[1]), np.clip(nudged, self.low, self.high))
        return np.where(is_picked, new, values)


def _vector_of(x: Term) -> str:
    name: str = x.value.partition("[")[0]
    return name


@dataclass(frozen=True)
class Scripts:
    """The last axis of each array runs over the scripts.

    A script plays its moves in order, each for its duration, and then loops. It ends on its last move.
    A greedy script instead plays, each round, whichever of its moves serves its aim best.
    """

    parameters: Array  # [parameter]
    moves: Array  # [variable][move]
    durations: Array  # [move]
    loop_start: Array
    loop_length: Array
    finale: Array  # for how many rounds the last move is played
    aim: Array

    def __len__(self) -> int:
        return len(self.aim)

    def at(self, positions: Array) -> "Scripts":
        return Scripts(*(getattr(self, field.name)[..., positions] for field in fields(self)))

    def joined(self, other: "Scripts") -> "Scripts":
        return Scripts(*(np.concatenate([getattr(x, f.name) for x in (self, other)], -1) for f in fields(self)))

    def timetable(self, horizon: int) -> Array:
        """The move of each script in each round, and one for after the last."""
        ends, columns = self.durations.cumsum(axis=0), np.arange(len(self))
        loop_from = ends[self.loop_start, columns] - self.durations[self.loop_start, columns]
        period = ends[np.minimum(self.loop_start + self.loop_length, MOVES) - 1, columns] - loop_from
        rounds = np.arange(horizon + 1)[:, None]
        place = np.where(rounds < loop_from, rounds, loop_from + (rounds - loop_from) % period)
        moves = sum((place >= end).astype(np.int8) for end in ends)
        return np.where(rounds >= horizon + 1 - self.finale, MOVES - 1, moves)


class Author:
    """Writes scripts at random, and varies them."""

    def __init__(self, parameters: Placement, choices: Placement, aims: int, chance: np.random.Generator) -> None:
        self.parameters, self.choices = Values(parameters, chance), Values(choices, chance)
        self.aims, self.chance = aims, chance

    def fresh(self, count: int, horizon: int) -> Scripts:
        chance = self.chance
        stretches = (horizon ** chance.random((MOVES, count))).astype(int)
        is_long = chance.random((MOVES, count)) < chance.choice([0, 0, 0.3, 1], count)
        return Scripts(
            self.parameters.drawn(count),
            self.choices.drawn(MOVES * count).reshape(-1, MOVES, count),
            np.where(is_long, stretches, 1),
            chance.choice([0, 0, 0, 1, 1, 2, 4], count),
            chance.choice([1, 2, 2, 2, 3, 4, MOVES], count),
            stretches[0] * (chance.random(count) < 0.4),
            chance.integers(self.aims, size=count) * (chance.random(count) < 0.7),
        )

    def varied(self, scripts: Scripts, horizon: int) -> Scripts:
        count, chance = len(scripts), self.chance
        fresh = self.fresh(count, horizon)

        def sometimes(share: float, new: Array, old: Array, shape: tuple[int, ...] = (count,)) -> Array:
            return np.where(chance.random(shape) < share, new, old)

        def stretched(lengths: Array) -> Array:
            return np.round((lengths + 0.2) * np.exp(chance.normal(0, 0.6, lengths.shape))).astype(int).clip(0, horizon)

        each_move = (MOVES, count)
        moves = self.choices.varied(scripts.moves.reshape(-1, MOVES * count)).reshape(scripts.moves.shape)
        moves = sometimes(0.08, fresh.moves, sometimes(0.3, moves, scripts.moves, each_move), each_move)
        durations = sometimes(0.15, np.maximum(1, stretched(scripts.durations)), scripts.durations, each_move)
        return replace(
            scripts,
            parameters=sometimes(0.6, self.parameters.varied(scripts.parameters), scripts.parameters),
            moves=sometimes(0.6, moves, scripts.moves),
            durations=sometimes(0.05, fresh.durations, durations),
            loop_start=sometimes(0.1, fresh.loop_start, scripts.loop_start),
            loop_length=sometimes(0.1, fresh.loop_length, scripts.loop_length),
            finale=sometimes(0.1, fresh.finale, sometimes(0.3, stretched(scripts.finale), scripts.finale)),
            aim=sometimes(0.1, fresh.aim, scripts.aim),
        )

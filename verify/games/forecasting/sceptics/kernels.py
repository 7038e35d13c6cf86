"""`use = "kernel"`: a Sceptic on inputs, forecasts and outcomes, from explicit features or from a kernel's formula."""

from itertools import combinations
from typing import Any

from verify.games.forecasting.sceptics.features import FeatureSceptic, hat, read_damping
from verify.kernel import fields
from verify.kernel.betting.game import Game
from verify.kernel.errors import BadInput, at

FEATURE_KEYS = ["inputs", "degree", "widths", "products", "grids", "damping"]


def with_features(settings: dict[str, Any], game: Game) -> FeatureSceptic:
    sceptic = FeatureSceptic(fields.mapping(settings.get("inputs", {})), game)
    with at("degree, widths, products or grids"):
        degree, grids = fields.whole(settings.get("degree", 1), 0, 8), fields.whole(settings.get("grids", 0), 0, 10)
        widths = [fields.whole(cells, 1, 100) for cells in fields.sequence(settings.get("widths", [4]), 0, 8)]
        has_products = fields.flag(settings.get("products", len(sceptic.numeric) <= 4))
    count = len(sceptic.numeric)
    sceptic.add("1", {"j_": 1})
    sceptic.add("(2 * units_[j_] - 1)**(d_ + 1)", {"j_": count, "d_": degree})
    for cells in widths:
        sceptic.add(hat("units_[j_]", cells, "k_"), {"j_": count, "k_": cells + 1})
        sceptic.add(hat("p[w_]", cells, "k_") + " / 2", {"k_": cells + 1})
    for name, values in sceptic.categories.items():
        sceptic.add(f"({name} == k_)", {"k_": values})
    if has_products and count > 1:
        sceptic.let["pairs_"] = str(list(map(list, combinations(range(count), 2))))
        corner = " * ".join(hat(f"units_[pairs_[j_][{side}]]", 3, peak) for side, peak in enumerate(("k_", "l_")))
        sceptic.add(f"2 * {corner}", {"j_": count * (count - 1) // 2, "k_": 4, "l_": 4})
    for level in range(grids):  # the weights' squares have a finite sum, however many levels there are
        cell, loops = sceptic.cell(2**level)
        sceptic.add(f"{cell} * {hat('p[w_]', 2**level, 'k_')} / {level + 1}", loops | {"k_": 2**level + 1})
    return sceptic


def kernel(settings: dict[str, Any], game: Game) -> dict[str, Any]:
    if "kernel" in settings:
        return _from_formula(fields.table(settings, ["kernel"], ["inputs", "memory", "damping"]), game)
    sceptic = with_features(fields.table(settings, [], [*FEATURE_KEYS, "tests"]), game)
    with at("tests"):
        tests = {name: fields.text(text) for name, text in fields.mapping(settings.get("tests", {})).items()}
    for i, (name, text) in enumerate(tests.items()):
        sceptic.let[f"test{i}_"] = text
        sceptic.add(f"test{i}_", {"j_": 1})
        sceptic.state |= {f"bias{i}_": 0, f"lost{i}_": 0}
        sceptic.update[f"bias{i}_"] = f"bias{i}_ + test{i}_ * (y[1] - p[1])"
        sceptic.update[f"lost{i}_"] = f"lost{i}_ + (0 if active_ else abs(test{i}_))"
        sceptic.invariants.append(f"max(0, abs(bias{i}_) - lost{i}_)**2 <= (restarts_ + 1) * limit_")
        sceptic.report |= {f"bias: {name}": f"bias{i}_", f"uncontrolled: {name}": f"lost{i}_"}
    return sceptic.table(read_damping(settings))


def _from_formula(settings: dict[str, Any], game: Game) -> dict[str, Any]:
    """The past is kept as state, so a round costs `memory` kernel values. When it is full, the sums start afresh."""
    if len(game.outcomes) != 2 or game.max_open > 1 or not game.epsilon:
        raise BadInput("a kernel's formula needs two outcomes, one bet at a time, and epsilon > 0")
    with at("kernel, inputs or memory"):
        formula, inputs = fields.text(settings["kernel"]), fields.mapping(settings.get("inputs", {}))
        memory = fields.whole(settings.get("memory", 200), 1, 2_000)
    now = {"p": "p[1]"} | {name: name for name in inputs}
    each, damping = f"for t_ in range({memory})", read_damping(settings)

    def between(earlier: str) -> str:
        bound = " ".join(f"for {name}2 in [{earlier.format(name=name, now=value)}]" for name, value in now.items())
        return f"cut(sum(({formula}) {bound}))"

    state: dict[str, Any] = {f"past_{name}_": f"[0 {each}]" for name in [*now, "error"]}
    kept = "(past_{name}_[t_] if t_ != slot_ else {now})"
    update = {f"past_{name}_": f"[{kept.format(name=name, now=value)} {each}]" for name, value in now.items()}
    update["past_error_"] = f"[0 if full_ else {kept.format(name='error', now='y - p')} {each}]"
    update |= {"slot_": "0 if full_ else slot_ + 1", "restarts_": "restarts_ + full_"}
    update["norm_"] = "norm_ + 2 * stake_ * (y - p) + kernel_ * (y - p)**2"
    update["budget_"] = f"budget_ + (kernel_ + {damping}) * p * (1 - p)"
    let = {"full_": f"slot_ == {memory - 1}", "kernel_": between("{now}")}
    let["stake_"] = f"sum(past_error_[t_] * {between('past_{name}_[t_]')} {each})"
    return {
        "inputs": inputs,
        "state": state | dict.fromkeys(["slot_", "restarts_", "norm_", "budget_"], 0),
        "let": let,
        "move": f"(2 * stake_ + (kernel_ + {damping}) * (1 - 2 * p)) * (y - p)",
        "update": update,
        "invariant": ["norm_ <= capital - 1 + budget_", "norm_ >= -1e-20"],  # the second fails if it is no kernel
        "report": {"norm_squared": "norm_", "restarts": "restarts_"}
        | {"bound_squared": f"(restarts_ + 1) * ({game.epsilon} + budget_)"},
    }

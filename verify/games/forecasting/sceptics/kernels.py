"""`use = "kernel"`: a Sceptic on inputs, forecasts and outcomes, from explicit features or from a kernel's formula."""

from itertools import combinations
from typing import Any

from msgspec import UNSET, to_builtins

from verify.games.forecasting.sceptics.features import FeatureSceptic, hat, read_damping
from verify.games.forecasting.sceptics.settings import FeatureSettings, KernelFeatureSettings, KernelFormulaSettings
from verify.kernel.betting.game import Game
from verify.kernel.errors import BadInput
from verify.runs.spec_model import read_keys


def with_features(settings: FeatureSettings, game: Game) -> FeatureSceptic:
    """A Sceptic with the features that the settings ask for. The caller may add more."""
    sceptic = FeatureSceptic(settings.inputs, game)
    count = len(sceptic.numeric)
    has_products = count <= 4 if settings.products is UNSET else settings.products
    sceptic.add("1", {"j_": 1})
    sceptic.add("(2 * units_[j_] - 1)**(d_ + 1)", {"j_": count, "d_": settings.degree})
    for cells in settings.widths:
        sceptic.add(hat("units_[j_]", cells, "k_"), {"j_": count, "k_": cells + 1})
        sceptic.add(hat("p[w_]", cells, "k_") + " / 2", {"k_": cells + 1})
    for name, values in sceptic.categories.items():
        sceptic.add(f"({name} == k_)", {"k_": values})
    if has_products and count > 1:
        sceptic.let["pairs_"] = str(list(map(list, combinations(range(count), 2))))
        corner = " * ".join(hat(f"units_[pairs_[j_][{side}]]", 3, peak) for side, peak in enumerate(("k_", "l_")))
        sceptic.add(f"2 * {corner}", {"j_": count * (count - 1) // 2, "k_": 4, "l_": 4})
    for level in range(settings.grids):  # the weights' squares have a finite sum, however many levels there are
        cell, loops = sceptic.partition(2**level)
        sceptic.add(f"{cell} * {hat('p[w_]', 2**level, 'k_')} / {level + 1}", loops | {"k_": 2**level + 1})
    return sceptic


def kernel(settings: dict[str, Any], game: Game) -> dict[str, Any]:
    if "kernel" in settings:
        return _from_formula(read_keys(KernelFormulaSettings, settings), game)
    return _from_features(read_keys(KernelFeatureSettings, settings), game)


def _from_features(settings: KernelFeatureSettings, game: Game) -> dict[str, Any]:
    """Each of the user's tests is one more feature, whose bias is reported and bounded."""
    sceptic = with_features(settings, game)
    for i, (name, text) in enumerate(settings.tests.items()):
        sceptic.let[f"test{i}_"] = text
        sceptic.add(f"test{i}_", {"j_": 1})
        sceptic.state |= {f"bias{i}_": 0, f"lost{i}_": 0}
        sceptic.update[f"bias{i}_"] = f"bias{i}_ + test{i}_ * (y[1] - p[1])"
        sceptic.update[f"lost{i}_"] = f"lost{i}_ + (0 if active_ else abs(test{i}_))"
        sceptic.invariants.append(f"max(0, abs(bias{i}_) - lost{i}_)**2 <= (restarts_ + 1) * limit_")
        sceptic.report |= {f"bias: {name}": f"bias{i}_", f"uncontrolled: {name}": f"lost{i}_"}
    return sceptic.table(read_damping(settings.damping))


def _from_formula(settings: KernelFormulaSettings, game: Game) -> dict[str, Any]:
    """The past is kept as state, so a round costs `memory` kernel values. When it is full, the sums start afresh."""
    if len(game.outcomes) != 2 or game.opening_slots > 1 or not game.epsilon:
        raise BadInput("a kernel's formula needs two outcomes, one bet at a time, and epsilon > 0")
    now = {"p": "p[1]"} | {name: name for name in settings.inputs}  # this round's coordinates
    each, damping = f"for t_ in range({settings.memory})", read_damping(settings.damping)

    def between(earlier: str) -> str:
        """The kernel between this round and another point, whose coordinates are `earlier` with {name} and {now}."""
        bound = " ".join(f"for {name}2 in [{earlier.format(name=name, now=value)}]" for name, value in now.items())
        return f"cut(sum(({settings.kernel}) {bound}))"

    state: dict[str, int | str] = {f"past_{name}_": f"[0 {each}]" for name in [*now, "error"]}
    kept = "(past_{name}_[t_] if t_ != slot_ else {now})"
    update = {f"past_{name}_": f"[{kept.format(name=name, now=value)} {each}]" for name, value in now.items()}
    update["past_error_"] = f"[0 if full_ else {kept.format(name='error', now='y - p')} {each}]"
    update |= {"slot_": "0 if full_ else slot_ + 1", "restarts_": "restarts_ + full_"}
    update["norm_"] = "norm_ + 2 * stake_ * (y - p) + kernel_ * (y - p)**2"
    update["budget_"] = f"budget_ + (kernel_ + {damping}) * p * (1 - p)"
    let = {"full_": f"slot_ == {settings.memory - 1}", "kernel_": between("{now}")}
    let["stake_"] = f"sum(past_error_[t_] * {between('past_{name}_[t_]')} {each})"
    return {
        "inputs": to_builtins(settings.inputs),
        "state": state | dict.fromkeys(["slot_", "restarts_", "norm_", "budget_"], 0),
        "let": let,
        "move": f"(2 * stake_ + (kernel_ + {damping}) * (1 - 2 * p)) * (y - p)",
        "update": update,
        "invariant": ["norm_ <= capital - 1 + budget_", "norm_ >= -1e-20"],  # the second fails if it is no kernel
        "report": {"norm_squared": "norm_", "restarts": "restarts_"}
        | {"bound_squared": f"(restarts_ + 1) * ({game.epsilon} + budget_)"},
    }

"""Shipped Sceptics. Each expands into plain data for the certificate's header, so the kernel knows none."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any

from verify.games.forecasting.sceptics.advised import advised
from verify.games.forecasting.sceptics.auditing import standard_auditor, within_its_means
from verify.games.forecasting.sceptics.contrarian import contrarian
from verify.games.forecasting.sceptics.decision import decision
from verify.games.forecasting.sceptics.k29 import k29, k29_star
from verify.games.forecasting.sceptics.kernels import kernel
from verify.games.forecasting.sceptics.pool import pool
from verify.games.forecasting.sceptics.portfolio import portfolio
from verify.games.forecasting.sceptics.settings import NoSettings
from verify.kernel import fields
from verify.kernel.betting.game import Game, read_game
from verify.kernel.certificate import VERSION
from verify.kernel.errors import BadInput, at, quoted
from verify.runs.spec_model import read_keys

_VERSIONS = range(1, VERSION + 1)
SHIPPED: dict[str, Callable[[dict[str, Any], Game], dict[str, Any]]] = {
    "standard": portfolio,  # where there is no advice
    "contrarian": contrarian,
    "decision": decision,
    "kernel": kernel,
    "pool": pool,
    "portfolio": portfolio,
    "k29": k29,
    "k29*": k29_star,
}


def expand(game: Game, is_advised: bool = False) -> dict[str, Any]:
    """The game's Sceptic as formulas or accounts."""
    settings = {key: value for key, value in game.sceptic.items() if key != "max_risk"}  # only audits have that
    if "use" not in settings:
        if "accounts" in settings:
            raise BadInput("sceptic: unknown key 'accounts'; give formulas, or use = \"standard\"")
        return settings
    with at("sceptic"):
        name = fields.text(settings.pop("use")).lower()
        if name not in SHIPPED:
            raise BadInput(f"no shipped Sceptic is called {quoted(name)}; {fields.suggestion(name, SHIPPED)}")
        parameters = fields.mapping(settings.pop("parameters", {}))
        if is_advised:
            read_keys(NoSettings, settings | parameters)
            return advised(game)
        return SHIPPED[name](settings | parameters, game)


def shipped_name(statement: dict[str, Any]) -> str | None:
    """The name of the shipped Sceptic, at its default settings, that equals this forecasting game's or audit's."""
    is_audit = statement["kind"] == "audit"
    game = read_game(statement["game"] if is_audit else statement)
    if game.sceptic.get("accounts") == []:  # as `pool` is with nothing to pool: it tests nothing
        return None
    if game.is_advised:
        return "standard" if game.sceptic == advised(game) else None
    if "bettors" in game.sceptic:
        return "standard" if any(standard_auditor(game, version) == game.sceptic for version in _VERSIONS) else None
    settings = {"inputs": game.sceptic["inputs"]} if game.sceptic.get("inputs") else {}
    for name, make in SHIPPED.items():
        if is_audit and name == "standard":  # there it means the bettors
            continue
        with suppress(BadInput):  # this one cannot play this game
            shipped = make(settings, replace(game, given=()) if is_audit else game)
            if game.sceptic in (
                [within_its_means(shipped, version) for version in _VERSIONS] if is_audit else [shipped]
            ):
                return name
    return None

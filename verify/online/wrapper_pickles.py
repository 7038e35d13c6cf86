"""A wrapped classifier's pickle holds its game as plain values, so that it names no class that may move."""

from typing import Any

from verify.online.defence import Defence


def with_plain_game(attributes: dict[str, Any], name: str) -> dict[str, Any]:
    return attributes | {name: attributes[name].__getstate__()} if name in attributes else attributes


def with_live_game(attributes: dict[str, Any], name: str) -> dict[str, Any]:
    if not isinstance(attributes.get(name), dict):  # not fitted yet; or of release 0.2.0, which pickled the game itself
        return attributes
    game = Defence.__new__(Defence)
    game.__setstate__(attributes[name])
    return attributes | {name: game}

"""No code outside the kernel writes into a referee, patches one, copies one or reads its private state."""

import ast
import re
from pathlib import Path

import pytest

PACKAGE = Path(__file__).parents[2] / "verify"
# The scan goes by names: these are what the source calls a referee.
REFEREE = re.compile(r"_?(\w+_)?(referees?|replay|drawing|judge)")
REFEREE_CLASS = re.compile(r"\w*(Referee|Replay)")
MUTATORS = {"add", "append", "clear", "extend", "insert", "pop", "popitem", "remove", "setdefault", "update"}
SCEPTIC_MOVES = {"place", "settle", "resume", "learned"}


def name_of(node):
    return getattr(node, "id", None) or getattr(node, "attr", "")


def is_in_a_referee(node):
    """Whether the expression is a referee, or is reached through one."""
    while isinstance(node, ast.Attribute | ast.Subscript):
        if REFEREE.fullmatch(name_of(node)):
            return True
        node = node.value
    return bool(REFEREE.fullmatch(name_of(node)))


def reaches_in(node):
    match node:
        case ast.Attribute(value=owner, ctx=ast.Store()) | ast.Subscript(value=owner, ctx=ast.Store()):
            return is_in_a_referee(owner)
        case ast.Attribute(value=owner, ctx=ast.Del()) | ast.Subscript(value=owner, ctx=ast.Del()):
            return is_in_a_referee(owner)
        case ast.Attribute(value=owner, attr=name):
            is_forbidden = name.startswith("_") or name in MUTATORS
            return is_in_a_referee(owner) and (is_forbidden or (name_of(owner) == "sceptic" and name in SCEPTIC_MOVES))
        case ast.Call(func=function, args=[first, *_]):
            return name_of(function) in ("setattr", "delattr", "vars", "copy", "deepcopy") and is_in_a_referee(first)
        case ast.ClassDef(bases=bases):
            return any(REFEREE_CLASS.fullmatch(name_of(base)) for base in bases)
    return False


def intrusions(source):
    return [ast.unparse(node) for node in ast.walk(ast.parse(source)) if reaches_in(node)]


def test_nothing_outside_the_kernel_reaches_into_a_referee():
    outside = [path for path in PACKAGE.rglob("*.py") if not path.is_relative_to(PACKAGE / "kernel")]
    found = {str(path.relative_to(PACKAGE)): intrusions(path.read_text("utf-8")) for path in outside}
    assert found and {name: lines for name, lines in found.items() if lines} == {}


@pytest.mark.parametrize(
    "planted",
    [
        "self._settle, referee.settle = referee.settle, self._heard",
        "self._play.drawing.draw = partial(draw, seed)",
        "setattr(referee, method, heard)",
        "vars(self).update(vars(referee))",
        "copy.copy(play.referee)",
        "class Rehearsal(ContinuousReferee): pass",
        "referee.sceptic.state = ()",
        "play.referee.scores.rivals[0].our_loss -= 1",
        "del referee.open_bets[1]",
        "replay.referees[0].open_bets.pop(1)",
        "referee.sceptic.settle(placed, p, gains, 1)",
        "print(self._referee._now)",
    ],
)
def test_each_way_in_is_seen(planted):
    assert intrusions(planted)

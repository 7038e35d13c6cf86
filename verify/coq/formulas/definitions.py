"""A `let`: what its name means in later formulas."""

from collections.abc import Callable

from verify.coq.formulas.tree import Definition, Family, Loop, Named, Position, Value, Written

_AtIndices = Callable[[tuple[Position, ...]], Value]


def named(name: str, value: Value) -> Value:
    """The same value, printed by its name. The entries of a list that is not one formula are name_0, name_1, ..."""
    return _named(name, value, ())(())


def _named(name: str, value: Value, loops: tuple[Loop, ...]) -> _AtIndices:
    if isinstance(value, Written):
        definition = Definition(name, value, loops)
        return lambda at: Named(definition, at)
    if isinstance(value, list):
        items = [_named(f"{name}_{i}", item, loops) for i, item in enumerate(value)]
        return lambda at: [item(at) for item in items]
    if isinstance(value, Family) and not value.is_range:
        loop = Loop(value.size)
        inner = _named(name, value.at(loop), (*loops, loop))
        return lambda at: Family(value.size, lambda position: inner((*at, position)))
    return lambda _: value

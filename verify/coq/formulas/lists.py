"""Choosing, indexing and aggregating, as the kernel's parser does them."""

from functools import reduce

from gmpy2 import mpq

from verify.coq.errors import Unsupported
from verify.coq.formulas.tree import (
    ONE,
    ZERO,
    Aggregate,
    Family,
    Index,
    Last,
    Loop,
    Number,
    Outcomes,
    Run,
    Runs,
    Value,
    Written,
    apply,
    joined,
)
from verify.coq.formulas.values import condition, entries, family, listlike, number, settled, single
from verify.kernel.formulas import terms

_UNDEFINED = apply("/", ONE, ZERO)


def choose(test: Written, then: Value, otherwise: Value) -> Value:
    """`then if test else otherwise`, entry by entry for lists."""
    if isinstance(then, Written | Outcomes) and isinstance(otherwise, Written | Outcomes):
        if isinstance(then, Outcomes) and isinstance(otherwise, Outcomes) and (truth := _truth(test)) is not None:
            return then if truth else otherwise
        a, b = single(then), single(otherwise)
        return (
            apply("if", test, a, b) if a.is_condition and b.is_condition else apply("ite", test, *map(number, (a, b)))
        )
    left, right = listlike(then), listlike(otherwise)
    if isinstance(left, Family) and isinstance(right, Family) and left.size is right.size:
        return family(left.size, lambda i: choose(test, left.at(i), right.at(i)))
    if (truth := _truth(test)) is not None:
        return then if truth else otherwise
    return [choose(test, a, b) for a, b in zip(entries(left), entries(right), strict=True)]


def _truth(test: Written) -> bool | None:
    return {terms.TRUE: True, terms.FALSE: False}.get(settled(test))


def entry(container: Value, key: Value) -> Value:
    """`container[key]`. A key that varies chooses among all the entries, and is undefined outside them."""
    if isinstance(container, Outcomes) and isinstance(key, str):
        return entries(container)[container.names.index(key)]
    items, place = listlike(container), number(key)
    if isinstance(items, Family) and isinstance(place, Index) and _is_inside(place, items):
        return items.at(place.position)
    term = settled(place)
    if isinstance(items, Family) and items.size.op == "size":
        if term.op == "index":
            raise Unsupported("an index of a list of any length is computed, and not just named")
        return items.at(0 if term is terms.ZERO else Last(items.size))
    if term.op == "const":
        i = int(term.value)
        return items.at(i % int(items.size.value)) if isinstance(items, Family) else entries(items)[i]
    listed = entries(items)
    chosen = _undefined_like(listed[0])
    for i in reversed(range(len(listed))):
        chosen = choose(apply("=", place, Number(mpq(i))), listed[i], chosen)
    return chosen


def _is_inside(index: Index, items: Family) -> bool:
    if isinstance(index.position, int):
        return False
    size = index.position.size
    return size is items.size or (size.op == items.size.op == "const" and size.value < items.size.value)


def _undefined_like(value: Value) -> Value:
    if isinstance(value, Family):
        return Family(value.size, lambda i: _undefined_like(value.at(i)))
    return list(map(_undefined_like, value)) if isinstance(value, list) else _UNDEFINED


def aggregate(op: str, value: Value, index_name: str = "i") -> Written:
    """`sum`, `min`, `max`, `all` or `any`."""
    read, value = condition if op in ("all", "any") else number, listlike(value)
    if isinstance(value, Family):
        loop = Loop(value.size, index_name)
        return Aggregate(op, (loop,), read(value.at(loop)))
    if isinstance(value, Runs):
        parts = [_of_run(op, Run(run.loops, run.kept, read(run.item))) for run in value.runs]
    else:
        parts = list(map(read, entries(value)))
    if op in ("min", "max"):
        return reduce(lambda a, b: apply(op, a, b), parts)
    return joined({"sum": "+", "all": "and", "any": "or"}[op], parts)


def _of_run(op: str, run: Run) -> Written:
    is_fixed, body = run.loops[0].is_fixed, run.item
    if op == "any" and run.kept and not is_fixed:
        return apply("not", _of_run("all", Run(run.loops, run.kept, apply("not", body))))
    if op == "min" and len(run.loops) > 1:
        return apply("-", _of_run("max", Run(run.loops, None, apply("-", body))))
    if run.kept:
        body = (
            apply("ite", run.kept, body, ZERO) if op == "sum" else apply("->" if op == "all" else "and", run.kept, body)
        )
    if is_fixed:
        return Aggregate(op, run.loops, body)
    return reduce(lambda inner, loop: Aggregate(op, (loop,), inner), reversed(run.loops), body)

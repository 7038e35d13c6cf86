"""Bettors, as the records of a certificate spell them."""

from collections.abc import Iterable
from typing import Any

from verify.kernel.referee import Record
from verify.kernel.tallies.family import Plain, Shape, Tilt
from verify.kernel.tallies.records import Listing
from verify.kernel.tallies.selections import Category, Condition, EachLabel, Linear, Rule, Selection


def spelled_tallies(listings: Iterable[Listing], is_clustered: bool) -> list[Record]:
    """The entries of a record's `tallies`, with the counts left out. Taken one by one, bettors share a tally."""
    entries: dict[object, Record] = {}
    for pattern, sizes in listings:
        rows: Record = {"target": pattern.target, "selection": _selection(pattern.selection), "bettors": []}
        entry = entries.setdefault(pattern if is_clustered else (pattern.target, pattern.selection), rows)
        positions = sorted(size.position for size in sizes)
        entry["bettors"].append({"shape": _shape(pattern.shape), "sign": pattern.sign, "sizes": positions})
    return list(entries.values())


def _shape(shape: Shape) -> str | Record:
    if isinstance(shape, Plain):
        return shape.name
    if isinstance(shape, Tilt):
        return {"centre": shape.centre.position, "negative": shape.is_centre_negative}
    return {"half_periods": shape.half_periods, "cosine": shape.is_cosine, "additive": shape.is_additive}


def _selection(selection: Selection) -> Record | None:
    if isinstance(selection, Rule):
        conditions = list(map(_condition, selection.conditions))
        return {"conditions": conditions, "exclusive": selection.is_exclusive, "contrast": selection.is_contrast}
    if isinstance(selection, Linear):
        return {"column": selection.column, "centre": str(selection.centre), "exponent": selection.exponent}
    if isinstance(selection, EachLabel):
        return {"column": selection.column, "levels": dict(selection.by_label)}
    return None


def _condition(condition: Condition) -> dict[str, Any]:
    if isinstance(condition, Category):
        return {
            "column": condition.column,
            "label": condition.label,
            "bits": condition.bits,
            "equal": condition.is_equal,
        }
    return {"column": condition.column, "threshold": str(condition.value), "above": condition.holds_above}

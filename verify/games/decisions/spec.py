"""From a decision spec with outcomes in a range to the statement of its game."""

from collections.abc import Mapping
from typing import Any

from gmpy2 import mpq

from verify.games.decisions.tuning import multiscale_sceptic
from verify.games.forecasting.model import DecisionSpec, OutcomeRange
from verify.games.forecasting.sceptics.features import UNBOUNDED
from verify.kernel import fields
from verify.kernel.decisions.inputs import read_inputs
from verify.kernel.decisions.losses import SQUARE
from verify.kernel.decisions.referee import DecisionReferee
from verify.kernel.errors import BadInput, at
from verify.kernel.exact.numbers import GRID
from verify.kernel.ranges import Range, read_range
from verify.kernel.referee import Statement
from verify.runs.sources import table_options
from verify.runs.spec_model import read_keys
from verify.runs.specs import Spec
from verify.tables import Table, TableOptions, read_table

_LIPSCHITZ = [1, 10]
_NAMED_LOSSES = (SQUARE, "absolute", "pinball")
_FOR_NAMED_OUTCOMES = ("grid", "delta", "cells", "degree", "widths", "products", "grids", "damping")


def has_range(spec: Spec, flags: Mapping[str, Any]) -> bool:
    return isinstance(spec.body.get("outcomes"), dict) or table_options(spec, flags).range is not None


class RangeSpec:
    """A decision problem whose outcome is a number in a range, which the spec or the table options give."""

    def __init__(self, spec: Spec, flags: Mapping[str, Any], epsilon: str | None = None) -> None:
        self.name, body = spec.name, spec.body
        options = table_options(spec, flags)
        with at(spec.name):
            read_keys(DecisionSpec, body)
            for key in _FOR_NAMED_OUTCOMES:
                if key in body:
                    raise BadInput(f"{key}: it has no meaning with outcomes in a range; leave it out")
            ends = _outcome_range(body.get("outcomes"), options)
            domains = body.get("inputs", {})
            self.unbounded = [name for name, domain in domains.items() if domain == "any"]
            self._terms = {
                "kind": "decision",
                "range": ends,
                "loss": _loss(body["loss"], body.get("level")),
                "actions": _actions(body.get("actions")),
                "inputs": domains | {name: [-UNBOUNDED, UNBOUNDED] for name in self.unbounded},
                "rules": body.get("rules", {}),
                "lipschitz": body.get("lipschitz", _LIPSCHITZ),
                "epsilon": str(body.get("epsilon", 0) if epsilon is None else epsilon),
            }
            self._inputs = DecisionReferee(self.statement()).inputs
        categories = {x.name: domains[x.name]["values"] for x in self._inputs if x.is_category}
        self.options = table_options(spec, {**flags, "range": ends, "categories": categories or None})

    def read(self, source: object) -> Table:
        return read_table(source, self.options, {x.name: (x.low, x.high) for x in self._inputs})

    def statement(self, found: Mapping[str, object] | None = None) -> Statement:
        """`found` has a range for each input to which the spec gives none."""
        domains = self._terms["inputs"] | dict(found or {})
        with at("inputs"):
            return self._terms | {"inputs": domains, "sceptic": multiscale_sceptic(read_inputs(domains))}

    def ranges_in(self, table: Table) -> dict[str, list[str]]:
        """The least and the greatest value of each input to which the spec gives no range."""
        found = {}
        for x, column in zip(self._inputs, table.inputs, strict=True):
            if x.name in self.unbounded:
                values = list(column.at(table.schedule.order))
                found[x.name] = [str(mpq(end, GRID)) for end in (min(values), max(values))]
        return found


def _outcome_range(outcomes: object, options: TableOptions) -> list[str]:
    ranges: set[Range] = set()
    if options.range is not None:
        ranges.add(read_range(list(options.range)))
    with at("outcomes"):
        if isinstance(outcomes, dict):
            ranges.add(read_range(read_keys(OutcomeRange, outcomes).range))
        elif outcomes is not None:
            raise BadInput("they are named, so --range has no meaning; leave one of the two out")
        if len(ranges) > 1:
            raise BadInput("their range differs from that of --range or [data]; keep one of the two")
    return ranges.pop().spelled()


def _loss(loss: object, level: object) -> str | dict[str, str]:
    with at("level"):
        if (loss == "pinball") != (level is not None):
            raise BadInput('the loss "pinball" needs one, such as 0.9, and no other loss takes one')
        if level is not None:
            if not 0 < (under := fields.number(level)) < 1:
                raise BadInput("it must be above 0 and below 1")
            return {"under": str(under), "over": str(1 - under)}
    with at("loss"):
        if not isinstance(loss, str):
            raise BadInput('with outcomes in a range, give "square", "absolute", "pinball" or a formula in a and y')
        if loss.isalpha():
            return SQUARE if fields.choice(loss, _NAMED_LOSSES) == SQUARE else {"under": "1", "over": "1"}
        from verify.games.decisions.loss_formulas import recognised_loss  # it needs FLINT

        return recognised_loss(loss)


def _actions(listed: list[object] | None) -> list[str] | None:
    """In rising order, each as it was spelled."""
    with at("actions"):
        return None if listed is None else sorted(map(str, listed), key=fields.number)

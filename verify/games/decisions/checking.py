"""Whether a certificate of decisions with outcomes in a range is about a given spec and a given table."""

from typing import cast

from verify.games.decisions import wording
from verify.games.decisions.reality import table_moves
from verify.games.decisions.spec import RangeSpec
from verify.games.forecasting.caveats import NO_TABLE
from verify.games.forecasting.order_of_play import OrderOfPlay, Precautions
from verify.kernel import fields
from verify.kernel.certificate import Certificate
from verify.kernel.decisions.referee import DecisionReferee, read_played
from verify.kernel.errors import BadInput, at
from verify.kernel.ranges import read_range
from verify.kernel.referee import Record
from verify.results.result import Result
from verify.runs.game import Subject
from verify.runs.matching import TableMatch
from verify.runs.specs import Spec
from verify.tables import TableOptions, read_table


def check(certificate: Certificate, subject: Subject) -> Result:
    sentences = _match_spec(certificate, subject.spec, subject.epsilon) if subject.spec else []
    if subject.table is None:
        verdict = certificate.check()
        sentences.append(NO_TABLE)
    else:
        order, options = _order_of_play(certificate, subject.table)
        match = TableMatch(order.table, options, table_moves(order, cast(DecisionReferee, certificate.replay).loss))
        verdict = certificate.check(lambda record: match.see(record["id"], _shown(record)))
        match.require_end()
        sentences += [match.sentence, *order.sentences()]
    sentences.append(f"It does not show {wording.IN_ADVANCE}.")
    result = Result.of_check(verdict, " ".join([wording.summary(verdict), *sentences]), **wording.figures(verdict))
    result.details = wording.details(verdict)
    return result


def _shown(record: Record) -> object:
    """Reality's part of a record that the referee has accepted."""
    if "inputs" in record:
        return tuple(map(read_played, record["inputs"]))
    return None if record["y"] is None else read_played(record["y"])


def _match_spec(certificate: Certificate, spec: Spec, epsilon: str | None) -> list[str]:
    statement = certificate.statement
    if spec.kind != "decision":
        raise BadInput(f"it differs from {spec.name} in its kind")
    stated = RangeSpec(spec, {"range": statement["range"]} if "outcomes" not in spec.body else {}, epsilon)
    found = {name: x for name, x in statement["inputs"].items() if name in stated.unbounded and isinstance(x, list)}
    for key, value in stated.statement(found).items():
        if value != statement[key] and (key != "epsilon" or "epsilon" in spec.body or epsilon is not None):
            raise BadInput(f"it differs from {spec.name} in its {key}")
    sentences, recorded = [f"It is about the decision problem of {spec.name}."], certificate.table
    wanted = stated.options.to_mapping()
    if "data" in spec.body and not (isinstance(recorded, dict) and all(recorded.get(k) == wanted[k] for k in wanted)):
        sentences.append("Its rows were not read as that spec's [data] says.")
    return sentences


def _order_of_play(certificate: Certificate, source: object) -> tuple[OrderOfPlay, TableOptions]:
    if certificate.table is None:
        raise BadInput("it was not made from a table")
    referee = cast(DecisionReferee, certificate.replay)
    with at("the table options in its header"):
        recorded = dict(fields.mapping(certificate.table))
        precautions = Precautions.read(recorded.pop("play")) if "play" in recorded else Precautions()
        options = TableOptions.from_mapping(recorded)
    ends = None if options.range is None else read_range(list(options.range))
    categories = {name: x["values"] for name, x in referee.statement["inputs"].items() if isinstance(x, dict)}
    if ends != (referee.loss.low, referee.loss.high) or (options.categories or {}) != categories:
        raise BadInput("its range or its categories differ from those that the table is read with")
    if options.event is not None and precautions.events != {"by": "event"}:
        raise BadInput("it names an event column, but was not played by event")
    table = read_table(source, options, {x.name: (x.low, x.high) for x in referee.inputs})
    return OrderOfPlay(table, precautions), options

"""The theorems of a target: it has a point, and every mixed action has a reply in it, or some has none."""

from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any

from verify.coq.errors import Unsupported
from verify.coq.formulas.printing import MODULE, Printer
from verify.coq.notation import comment, whole
from verify.coq.obligations import Established, Uses
from verify.coq.rule_lemmas import export_rule_lemmas
from verify.coq.spec_export import SpecExport
from verify.kernel import fields
from verify.kernel.algebraic.numbers import Algebraic
from verify.kernel.approach.games import VectorGame, read_vector_game
from verify.kernel.approach.obligations import APPROACHABLE, NOT_EMPTY
from verify.kernel.approach.rules import APPROACH
from verify.kernel.exact.numbers import MAX_PLAYED_DIGITS, Rational
from verify.kernel.formulas import terms
from verify.kernel.matrices import read_distribution, read_matrix
from verify.kernel.proof.obligations import point_reader
from verify.kernel.referee import Record, Statement

_CHECKED = "vm_cast_no_check (eq_refl true)."


def export_target(export: SpecExport) -> None:
    spec, game = export.spec, read_vector_game(export.spec.body)
    export.statement_modules = {MODULE: None, "Targets": None}
    export.proofs.require("Targets", "Replies")
    export.statements.append(_definition(spec.body, game))
    if spec.verdicts[NOT_EMPTY] == "proved":
        script = partial(_point, game, spec.records[NOT_EMPTY])
        export.theorem("not_empty", "The target has a point.", "exists x, in_target this_game x", script)
    else:
        export.leave_out("not_empty", "the certificate gives no point of the target")
    if spec.verdicts[APPROACHABLE] == "proved":
        words = "Every mixed action of the opponent has a reply whose mean payoff is in the target."
        script = partial(_replies, game, spec.records[APPROACHABLE])
        export.theorem("approachable", words, "has_replies this_game", script)
    elif spec.verdicts[APPROACHABLE] == "refuted":
        words = "Against some mixed action of the opponent, every reply's mean payoff is outside the target."
        script = partial(_separation, game, spec.records[APPROACHABLE])
        export.theorem("not_approachable", words, "is_separated this_game", script)
    else:
        export.leave_out("approachable", "the certificate leaves it undecided")
    printer = Printer(export.statements, ["this_game", "not_empty", "approachable", "not_approachable"])
    export_rule_lemmas(export, Established(export, Uses()), printer, APPROACH)


def _definition(body: Statement, game: VectorGame) -> str:
    if game.regret:
        kind = "external" if game.regret == "external" or len(game.payoff) == 1 else "internal"
        words, value = "The loss, by our action and theirs.", f"{kind}_regret {_table(read_matrix(body['loss']))}"
    else:
        words = "The payoffs, by our action and theirs; then the target's normals, and its bounds."
        value = "\n    ".join(["target_game", *map(_table, (game.payoff, game.normals, game.bounds))])
    return f"{comment(words)}\nDefinition this_game : game :=\n  {value}."


def _table(values: Iterable[Any]) -> str:
    """Fractions, in lists to any depth."""

    def listed(items: Iterable[Any]) -> str:
        return "[" + "; ".join(listed(x) if isinstance(x, list) else _fraction(x) for x in items) + "]"

    return listed(values) + "%Q"


def _fraction(value: Rational) -> str:
    top, bottom = whole(int(value.numerator)), whole(int(value.denominator))
    return top if value.denominator == 1 else f"{top} # {bottom}"


def _witnessed(record: Record, name: str, size: int) -> str:
    """A vector of the witness. An entry that the failure does not read may be missing."""
    point = point_reader(record["witness"])(record["witness"]["point"])
    values = [point.get(entry, terms.ZERO.value) for entry in terms.vector(name, size)]
    if any(isinstance(value, Algebraic) for value in values):
        raise Unsupported("the witness about the target is irrational")
    return _table(values)


def _point(game: VectorGame, record: Record) -> str:
    return f"apply (point_in_target _ {_witnessed(record, 'total', len(game.normals[0]))}). {_CHECKED}"


def _separation(game: VectorGame, record: Record) -> str:
    q, multipliers = _witnessed(record, "q", len(game.payoff[0])), _witnessed(record, "multiplier", len(game.bounds))
    return f"apply (separation _ {q} {multipliers}). {_CHECKED}"


def _replies(game: VectorGame, record: Record) -> str:
    if "shortcut" not in record:
        raise Unsupported("the proof rules out a separation, and gives no replies")
    return f"apply (replies_by_cells _\n{' '.join(_cells(record['shortcut'], len(game.payoff)))}).\n{_CHECKED}"


def _cells(subdivision: list[Any], actions: int) -> Iterator[str]:
    """The words of the tree, which the certificate lists depth first."""
    parts_left: list[int] = []  # of each split that is open
    for step in subdivision:
        if isinstance(step, list):
            yield f"(Split {step[0]} {step[1]} ({_fraction(fields.number(step[2], MAX_PLAYED_DIGITS))})"
            parts_left.append(2)
            continue
        yield f"(Settle {_table(read_distribution(reply, actions) for reply in step['replies'])})\n"
        while parts_left and parts_left[-1] == 1:
            parts_left.pop()
            yield ")"
        if parts_left:
            parts_left[-1] -= 1

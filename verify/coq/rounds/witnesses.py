"""Theorems that a play exists: the witness's own, with its state bounded in exact fractions after each round."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import product
from math import prod

from verify.coq.errors import Unsupported
from verify.coq.folding import Folded
from verify.coq.formulas.context import posed
from verify.coq.formulas.tree import Unknown, Value
from verify.coq.notation import name_of, natural, number
from verify.coq.points import Enclosed, Point
from verify.coq.rounds.claims import TWO_VALUES, About, Claim
from verify.coq.rounds.definitions import Call
from verify.coq.rounds.induction import Horizons
from verify.coq.rounds.ties import NO_OUTCOME, Change, ScepticTies, Ties
from verify.coq.rounds.unrolling import entry_variable, unrolled, with_indices
from verify.kernel.algebraic.numbers import Algebraic, Exact
from verify.kernel.forecasting.outcomes import HAPPENED, Y
from verify.kernel.formulas import terms
from verify.kernel.formulas.terms import ZERO, Term
from verify.kernel.proof.obligations import point_reader
from verify.kernel.referee import Record

MAX_ROUNDS = 200
MAX_VALUES = 4_000  # of the state, in all rounds together


def _at_most(low: int, high: int) -> str:
    return f"(proj1 (Nat.leb_le {low} {high}) eq_refl)"


class _Moment:
    """The parameters, a state and a round's choices, all fixed, and proofs of what holds there."""

    def __init__(self, play: "Play", chosen: Mapping[Term, Exact], outcome: int = 0) -> None:
        self.play, self.ties, self.defined = play, play.ties, play.ties.defined
        written, is_any = self.defined.written, isinstance(self.ties, ScepticTies) and self.ties.is_any
        others = [*play.variables([*written.parameters, *written.choices]), *TWO_VALUES.values()]
        others += [Y] if self.defined.outcome_type == "R" else []
        values = {x: play.parameters.get(x, chosen.get(x, ZERO.value)) for x in others}
        self.point = Point(self.ties.proofs, {**values, **play.state})
        self.way = self.ties.ways[0 if is_any else outcome]
        self.outcome, self.indices = outcome, {HAPPENED: outcome} if is_any else {}
        self.texts = {
            "given": self._record("given", [f"{play.sizes[x.value]}%nat" for x in written.sizes], written.parameters),
            "now": play.now,
            "round": self._record("round", [], written.choices),
            "outcome": self.point.coordinates[Y] if self.defined.outcome_type == "R" else f"{outcome}%nat",
        } | {name: self.point.coordinates[x] for name, x in TWO_VALUES.items()}

    def _record(self, variable: str, first: Sequence[str], fields: Iterable[Unknown]) -> str:
        values = (self._function(unknown.name, self.play.shape(unknown)) for unknown in fields)
        return f"({' '.join([self.defined.constructors[variable](), *first, *values])})"

    def _function(self, name: str, shape: Sequence[int]) -> str:
        if not shape:
            return self.point.coordinates[terms.var(name)]
        items = [self._function(f"{name}[{k}]", shape[1:]) for k in range(shape[0])] or ["0"]
        cases = [*(f"{k}%nat => {item}" for k, item in enumerate(items[:-1])), f"_ => {items[-1]}"]
        return f"(fun k : nat => match k with {' | '.join(cases)} end)"

    def lemma(self, statement: str, proof: str) -> str:
        """The proof may use the kernel's names."""
        names = self.ties.values(self.defined.fields) | self.ties.outcome_values
        names |= {name_of(x): text for x, text in self.point.coordinates.items() if name_of(x) not in names}
        ranges = {f"{size}'positive": f"(1 <= {size})%nat" for size in self.ties.sizes}
        ranges |= {f"{natural(i)}'inside": f"(S {natural(i)} <= n_M)%nat" for i in self.indices}
        facts = " ".join(f"assert ({name} : {fact}) by now apply Nat.leb_le." for name, fact in ranges.items())
        return self.ties.proofs.lemma(statement, f"{posed(self.texts)}\n{posed(names)} {facts}\nexact {proof}.")

    def _fixed(self, folded: Folded, indices: Mapping[Term, int]) -> Folded:
        fixed = unrolled(self.ties.folding, folded.term, self.play.sizes, {**self.indices, **indices})
        general = Folded(with_indices(folded.text, indices), folded.term, with_indices(folded.equation, indices))
        return general.then(fixed.term, fixed.equation)

    def proof_of(self, condition: Folded) -> str:
        fixed = self._fixed(condition, {})
        return fixed.backward(self.point.holds(fixed.term))

    def is_true(self, condition: Folded) -> bool:
        return self.point.is_true(self._fixed(condition, {}).term)

    def admissible(self) -> str:
        assumed = self.proof_of(self.ties.of(self.defined.assumed))
        return self.lemma(self.defined.admissible(**self.texts), _all_of([*self.play.positive_sizes, assumed]))

    def _is_outcome(self, ties: ScepticTies) -> str:
        if ties.defined.range:
            return self.proof_of(ties.of(ties.defined.in_range, self.way))
        return _at_most(self.outcome + 1, *self.play.shape(ties.defined.written.p))

    def playable(self, is_defended: bool) -> str:
        ties, parts = self.ties, [self.proof_of(self.ties.of(self.defined.allowed))]
        if isinstance(ties, ScepticTies):
            parts.append(self._is_outcome(ties))
        rule, proof = (
            self.defined.can_play(**self.texts),
            _all_of([*parts, *map(self.proof_of, ties.is_defined(self.way))]),
        )
        if isinstance(ties, ScepticTies) and is_defended:
            rule += f" /\\ {ties.defined.is_defended(**self.texts)}"
            proof = _all_of([proof, self.proof_of(ties.is_defended(self.way))])
        return self.lemma(rule, proof)

    def move_to(self, state: Call, values: Mapping[Unknown, Value], way: Change) -> None:
        """Give the play its next state, which is the opening or follows this one."""
        play, proofs = self.play, self.ties.proofs
        now, bounds = f"state{len(proofs.commands)}", dict[Term, Enclosed]()
        proofs.commands.append(f"Local Definition {now} := {state(**self.texts)}.")
        for variable, entry in self.ties.entries(state, values, way).items():
            indices = variable.value.indices if variable.op == "entry" else ()
            for at in product(*(range(play.sizes[i.value.size]) for i in indices)):
                fixed = self._fixed(entry, dict(zip(indices, at, strict=True)))
                found, fixed_variable = self.point.enclosed(fixed.term), entry_variable(_name(variable), at)
                text, between = (
                    play.text_of(fixed_variable, now),
                    f"{number(found.low)} <= {{}} <= {number(found.high)}",
                )
                proof = f"(eq_ind_r (fun value => {between.format('value')}) {found.lemma} {fixed.equation})"
                bounds[fixed_variable] = Enclosed(text, found.low, found.high, self.lemma(between.format(text), proof))
        play.now, play.state = now, bounds


def _name(variable: Term) -> str:
    name: str = variable.value.name if variable.op == "entry" else variable.value
    return name


def _all_of(proofs: Sequence[str]) -> str:
    return "".join(f"(conj {proof} " for proof in proofs[:-1]) + proofs[-1] + ")" * (len(proofs) - 1)


class Play:
    """A witness's play, as far as it has been followed."""

    def __init__(self, ties: Ties, witness: Record, parameters: object) -> None:
        self.ties, self.sizes, self.read = ties, witness.get("sizes", {}), point_reader(witness)
        self.parameters = self.read(parameters)
        self.positive_sizes = [_at_most(1, self.sizes[size.value]) for size in ties.defined.written.sizes]
        self.state: dict[Term, Enclosed] = {}
        self.now = f"({ties.defined.constructors['now']()} {' '.join(map(_zeros, ties.defined.written.opening))})"

    def shape(self, unknown: Unknown) -> list[int]:
        return [int(size.value) if size.op == "const" else self.sizes[size.value] for size in unknown.shape]

    def variables(self, fields: Iterable[Unknown]) -> Iterator[Term]:
        for unknown in fields:
            yield from (entry_variable(unknown.name, at) for at in product(*map(range, self.shape(unknown))))

    def text_of(self, variable: Term, now: str) -> str:
        name, *positions = variable.value.replace("]", "").split("[")
        field = next(self.ties.defined.fields[x] for x in self.ties.defined.written.opening if x.name == name)
        return f"({' '.join([field(now=now), *(f'{k}%nat' for k in positions)])})"


def _zeros(unknown: Unknown) -> str:
    return "(" + "fun _ : nat => " * len(unknown.shape) + "0)"


def first_round_statement(ties: Ties) -> str:
    defined = ties.defined
    allowed = defined.allowed.call.stated(now=f"({defined.opening.stated()})")
    return f"exists {defined.binders(['given', 'round'])},\n  {defined.admissible.stated()} /\\ {allowed}"


def first_round(ties: Ties, witness: Record) -> str:
    play, defined = Play(ties, witness, witness["point"]), ties.defined
    moment = _Moment(play, {})
    given, chosen = moment.texts["given"], moment.texts["round"]
    statement = defined.allowed.call(given=given, now=defined.opening(given=given), round=chosen)
    allowed = moment.lemma(statement, moment.proof_of(ties.of(defined.allowed, ties.opening())))
    return f"exists {given}, {chosen}. exact (conj {moment.admissible()} {allowed})."


def failure_statement(horizons: Horizons, claim: Claim) -> str:
    lines = horizons.defined.positive_sizes if claim.about is About.SIZES else []
    lines += [*(call.stated() for call in horizons.hypotheses(claim).values()), f"~ {claim.call.stated()}"]
    return f"exists {horizons.defined.binders(horizons.variables(claim))},\n  " + " /\\ ".join(lines)


def fails_at_opening(horizons: Horizons, claim: Claim, witness: Record) -> bool:
    """Whether a claim about the parameters alone is false at the witness."""
    moment = _Moment(Play(horizons.ties, witness, witness["parameters"]), {})
    return not moment.is_true(claim.tied())


def failure(horizons: Horizons, claim: Claim, witness: Record) -> str:
    """A script for the `failure_statement`."""
    ties, hypotheses = horizons.ties, horizons.hypotheses(claim)
    play = Play(ties, witness, witness.get("parameters", witness.get("point")))
    proofs = {"played": _followed(horizons, claim, play, witness["rounds"])} if "played" in hypotheses else {}
    last = _Moment(play, play.read(witness.get("then", {})))
    if "admitted" in hypotheses:
        proofs["admitted"] = last.admissible()
    conditions = {"is_allowed": ties.of(ties.defined.allowed)} if "is_allowed" in hypotheses else {}
    if isinstance(ties, ScepticTies) and "happened" in hypotheses:
        conditions["happened"] = ties.of(ties.defined.in_range, last.way)
    proofs |= {name: last.lemma(hypotheses[name](**last.texts), last.proof_of(x)) for name, x in conditions.items()}
    denial = ties.folding.not_(claim.tied(last.way) if claim.about is About.ROUND else claim.tied())
    fails = last.lemma(f"~ {claim.call(**last.texts)}", last.proof_of(denial))
    texts = last.texts | {"horizon": f"{len(witness.get('rounds', []))}%nat"}
    sizes = play.positive_sizes if claim.about is About.SIZES else []
    chosen = ", ".join(texts[name] for name in horizons.variables(claim))
    return f"exists {chosen}.\nexact {_all_of([*sizes, *(proofs[name] for name in hypotheses), fails])}."


def _followed(horizons: Horizons, claim: Claim, play: Play, rounds: Sequence[tuple[object, int]]) -> str:
    """A lemma that the rounds lead to the play's last state."""
    defined, written, plays = horizons.defined, horizons.defined.written, horizons.play_of(claim)
    values = (len(rounds) + 1) * sum(prod(play.shape(unknown)) for unknown in written.opening)
    if len(rounds) > MAX_ROUNDS or values > MAX_VALUES:
        raise Unsupported(f"the play is past the limit of {MAX_ROUNDS} rounds, or {MAX_VALUES:,} values of its state")
    choices = [play.read(chosen) for chosen, _ in rounds]
    if any(isinstance(x, Algebraic) for point in [play.parameters, *choices] for x in point.values()):
        raise Unsupported("the play has an irrational move")
    start = _Moment(play, {})
    start.move_to(defined.opening, written.opening, NO_OUTCOME)
    given = start.texts["given"]
    played = defined.export.proofs.lemma(plays(given=given, horizon="0%nat", now=play.now), "apply at_opening.")
    for horizon, (chosen, (_, outcome)) in enumerate(zip(choices, rounds, strict=True), 1):
        moment = _Moment(play, chosen, outcome)
        playable, texts = moment.playable(claim.about is About.DEFENDED_STATE), moment.texts
        moment.move_to(defined.next, written.updates, moment.way)
        step = f"({texts['round']}, {texts['outcome']})" if defined.outcome_type else texts["round"]
        script = f"exact (after_round _ _ _ _ _ {step} {played} {playable})."
        played = defined.export.proofs.lemma(plays(given=given, horizon=f"{horizon}%nat", now=play.now), script)
    return played

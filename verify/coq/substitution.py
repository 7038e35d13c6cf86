"""The kernel's two substitutions, with proofs of the folds that they set off."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass

from verify.coq.folding import Folded, Folding, counted, plain
from verify.coq.notation import Unknowns, name_of, natural, printed
from verify.kernel.formulas import sums, terms
from verify.kernel.formulas.sums import Nested, Substitution, Vector
from verify.kernel.formulas.terms import BINDERS, Term
from verify.kernel.proof.axioms import selection


def substitute(folding: Folding, roots: Sequence[Term], replacements: Mapping[Term, Folded]) -> list[Folded]:
    """As `terms.substitute`. Each text is the root's, with the replacements' texts in it."""

    def parts(term: Term) -> tuple[Term, ...]:
        if term in replacements:
            return ()
        call = selection(term)  # its arguments occur two or three times, so nested calls are best kept whole
        if call and not any(x in replacements for x in _scaffolding(term) if x not in call.arguments):
            return call.arguments
        return term.args

    selections: dict[str, Callable[..., Folded]] = {
        "abs": folding.absolute,
        "min": folding.lesser,
        "max": folding.greater,
    }
    changed = terms.dependents(roots, replacements)
    new = dict(replacements)
    for term in terms.walk(roots, lambda x: parts(x) if x in changed else ()):
        if term not in changed:
            new[term] = plain(term)
        elif term not in new:
            arguments, call = [new[part] for part in parts(term)], selection(term)
            is_whole = call and len(arguments) < len(term.args)
            new[term] = (
                selections[call.function](*arguments) if call and is_whole else folding.apply(term.op, *arguments)
            )
    return [new[root] for root in roots]


def _scaffolding(call: Term) -> tuple[Term, ...]:
    """The nodes that `abs`, `min` or `max` may put around its arguments."""
    condition, then, _ = call.args
    return condition, then, *((terms.ZERO, terms.MINUS_ONE) if condition.op == "lt" else ())


def at_index(folding: Folding, binder: Term, position: Term) -> Folded:
    """As `sums.body_at`."""
    return Instantiation(folding, Substitution({binder.value.index: position}))(binder.value.body)


@dataclass(frozen=True)
class Instantiation:
    """As `sums.Substitution`. Coq computes each text from the printed root, when its unknowns have their `values`."""

    folding: Folding
    substitution: Substitution

    def __call__(self, root: Term) -> Folded:
        leaves = [term for term in terms.walk([root]) if not term.args and self._changes(term)]
        return substitute(self.folding, [root], {leaf: self._of_leaf(leaf) for leaf in leaves})[0]

    def values(self, unknowns: Unknowns) -> dict[str, str]:
        """For `Refuted.applied`: what each unknown that is replaced stands for."""
        images, found = self.substitution.images, dict[str, str]()
        for size in filter(images.__contains__, unknowns.sizes):
            found |= {natural(size): self._natural(size), f"{natural(size)}'positive": in_range(images[size])}
        for index in filter(images.__contains__, unknowns.indices):
            found |= {natural(index): self._natural(index), f"{natural(index)}'inside": in_range(images[index])}
        for vector in unknowns.vectors:
            if vector.value.name in self.substitution.vectors:
                found[name_of(vector)] = _function(self.substitution.vectors[vector.value.name])
        return found | {name_of(x): printed(images[x]) for x in unknowns.variables if x in images}

    def _changes(self, leaf: Term) -> bool:
        images = self.substitution.images
        return any(
            x in images
            or (x.op == "entry" and x.value.name in self.substitution.vectors)
            or (x.op == "index" and sums.size(x.value.size) in images)
            for x in sums.walk_inside([leaf])
        )

    def _natural(self, size_or_index: Term) -> str:
        image = self.substitution(size_or_index)
        return f"{image.value}%nat" if image.op == "const" else natural(image)

    def _of_leaf(self, leaf: Term) -> Folded:
        if leaf.op in BINDERS:
            return self._of_binder(leaf)
        if leaf.op == "entry" and leaf.value.name in self.substitution.vectors:
            return self._of_entry(leaf)
        image = self.substitution(leaf)
        return counted(int(image.value)) if leaf.op in ("size", "index") and image.op == "const" else plain(image)

    def _of_entry(self, entry: Term) -> Folded:
        value, renaming = self.substitution.vectors[entry.value.name], dict[Term, Term]()
        for position in self.substitution.of_each(entry.value.indices):
            if isinstance(value, Vector):
                renaming[value.index], value = position, value.item
            elif isinstance(value, list):
                value = value[int(position.value)]
        if not isinstance(value, Term):
            raise TypeError(f"what stands for {entry.value.name} has another shape")
        return Instantiation(self.folding, Substitution(renaming))(value)

    def _of_binder(self, binder: Term) -> Folded:
        images, vectors = self.substitution.images, self.substitution.vectors

        def body(position: Term) -> Folded:
            inner = Substitution({**images, binder.value.index: position}, vectors)
            return Instantiation(self.folding, inner)(binder.value.body)

        length = self.substitution(sums.size(binder.value.index.value.size))
        if length.op == "const":
            items = [body(terms.const(k)) for k in range(int(length.value))]
            return self.folding.unrolled(binder.op, self._body_function(binder), items)
        in_use = sums.free_indices(binder, *images.values(), *_items(vectors.values()))
        over = sums.unused_index(length.value, in_use)
        return self.folding.bind(binder.op, over, body(over))

    def _body_function(self, binder: Term) -> str:
        """The binder's body as a function of its index, with the values put in."""
        unknowns = Unknowns([binder])
        kinds = unknowns.binders()
        values = {name: value for name, value in self.values(unknowns).items() if "%nat" not in kinds[name]}
        parameters = "".join(f"({name} : {kinds[name]}) " for name in values)
        function = f"(fun {parameters}({natural(binder.value.index)} : nat) => {printed(binder.value.body)})"
        return f"({function} {' '.join(values.values())})"


def in_range(size_or_index: Term) -> str:
    """A proof that a size is positive, or that an index is below its size."""
    if size_or_index.op == "const":
        return "ltac:(apply Nat.leb_le; reflexivity)"
    if size_or_index.op == "size":
        return f"{natural(size_or_index)}'positive"
    if end := {sums.FIRST: "first", sums.LAST: "last"}.get(size_or_index.value.number):
        return f"({end}_inside {in_range(sums.size(size_or_index.value.size))})"
    return f"{natural(size_or_index)}'inside"


def _function(value: Nested) -> str:
    if isinstance(value, Term):
        return printed(value)
    if isinstance(value, Vector):
        return f"(fun {natural(value.index)} : nat => {_function(value.item)})"
    cases = [f"{k}%nat => {_function(item)}" for k, item in enumerate(value[:-1])]
    return f"(fun k : nat => match k with {' | '.join([*cases, f'_ => {_function(value[-1])}'])} end)"


def _items(values: Iterable[Nested]) -> list[Term]:
    found: list[Term] = []
    for value in values:
        found += [value] if isinstance(value, Term) else _items([value.item] if isinstance(value, Vector) else value)
    return found

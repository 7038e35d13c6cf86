"""A term about vectors of any length, at fixed sizes, with a proof that it means the same."""

from collections.abc import Iterable, Mapping

from verify.coq.folding import Folded, Folding, counted, plain
from verify.coq.notation import natural, printed
from verify.coq.substitution import substitute
from verify.kernel.formulas import sums, terms
from verify.kernel.formulas.terms import BINDERS, Term


def entry_variable(vector: str, positions: Iterable[int]) -> Term:
    """The variable that stands for an entry at fixed sizes. Its positions fill the gaps in the name first."""
    for position in positions:
        vector = vector.replace("[]", f"[{position}]", 1) if "[]" in vector else f"{vector}[{position}]"
    return terms.var(vector)


def with_indices(text: str, indices: Mapping[Term, int]) -> str:
    return "(" + "".join(f"let {natural(i)} := {k}%nat in " for i, k in indices.items()) + f"{text})"


def unrolled(folding: Folding, root: Term, sizes: Mapping[str, int], indices: Mapping[Term, int]) -> Folded:
    """Coq must compute each size, index and `entry_variable` to what it stands for."""

    def position(index: Term) -> int:
        ends = {sums.FIRST: 0, sums.LAST: sizes[index.value.size] - 1}
        return ends[index.value.number] if index.value.number in ends else indices[index]

    def of_leaf(leaf: Term) -> Folded:
        if leaf.op == "entry":
            return plain(entry_variable(leaf.value.name, map(position, leaf.value.indices)))
        if leaf.op not in BINDERS:
            return counted(sizes[leaf.value] if leaf.op == "size" else position(leaf))
        over, body = leaf.value.index, leaf.value.body
        items = [unrolled(folding, body, sizes, {**indices, over: k}) for k in range(sizes[over.value.size])]
        return folding.unrolled(leaf.op, with_indices(f"fun {natural(over)} : nat => {printed(body)}", indices), items)

    leaves = (term for term in terms.walk([root]) if not term.args and not term.is_scalar)
    return substitute(folding, [root], {leaf: of_leaf(leaf) for leaf in leaves})[0]

"""Makes a statement's unknowns and the kernel's agree, inside a proof."""

from collections.abc import Iterable, Mapping

from verify.coq.formulas.tree import Unknown
from verify.coq.notation import Unknowns, name_of, natural
from verify.coq.substitution import _function
from verify.kernel.formulas.sums import Nested, Vector
from verify.kernel.formulas.terms import Term


def as_function(meaning: Nested) -> str:
    """The value of a statement's unknown, in the kernel's names."""
    return "(fun _ : nat => 0)" if meaning == [] else _function(meaning)


def kernel_values(unknown: Unknown, text: str) -> dict[str, str]:
    """The value of each of the kernel's variables and vectors for an unknown, whose own value is this text."""

    def of_part(part: Nested, applied: str, indices: tuple[str, ...]) -> dict[str, str]:
        if isinstance(part, Term):
            return {name_of(part): f"(fun {' '.join(indices)} : nat => {applied})" if indices else f"({applied})"}
        if isinstance(part, Vector):
            index = f"index{len(indices)}"
            return of_part(part.item, f"{applied} {index}", (*indices, index))
        items = (of_part(item, f"{applied} {k}%nat", indices) for k, item in enumerate(part))
        return {name: value for item in items for name, value in item.items()}

    return of_part(unknown.meaning, text, ())


def posed(values: Mapping[str, str]) -> str:
    """A script that gives the names these values."""
    return " ".join(f"pose ({name} := {value})." for name, value in values.items())


def supplied(wanted: Iterable[Term], at_hand: Iterable[str]) -> str:
    """A script that gives some value to each size, vector and variable of the terms that is not at hand."""
    unknowns, known, values = Unknowns(wanted), set(at_hand), dict[str, str]()
    for size in map(natural, unknowns.sizes):
        values |= {size: "1%nat", f"{size}'positive": f"(le_n 1 : (1 <= {size})%nat)"}
    values |= {name_of(x): "fun _ : nat => " * len(x.value.indices) + "0" for x in unknowns.vectors}
    values |= dict.fromkeys(map(name_of, unknowns.variables), "0")
    return posed({name: value for name, value in values.items() if name not in known})

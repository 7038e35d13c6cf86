"""The entries of one forecast with their labels, from a Python value or from a cell that holds them all."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence, Set
from contextlib import suppress
from functools import lru_cache
from typing import Any, NamedTuple

from verify.kernel.errors import BadInput, quoted
from verify.tables.cells import cell_text
from verify.tables.forecast_reader import ForecastReader, Reading
from verify.tables.labels import lone_outcome, match_labels, named_outcome, stems
from verify.tables.outcomes import outcome_reader

_ABSENT = ("", "null", "nan", "none")


class Entries(NamedTuple):
    """One forecast as it was given."""

    texts: Sequence[str]
    labels: tuple[str, ...] | None = None
    is_dictionary: bool = False  # then an outcome that is left out has no chance

    @classmethod
    def of(cls, value: Any) -> "Entries":
        """From a number, a sequence, or anything that `labelled` takes."""
        if isinstance(value, float | str):
            return cls([cell_text(value)])
        if (pairs := labelled(value)) is not None:
            labels = tuple([scalar_text(label) for label, _ in pairs])
            return cls([scalar_text(entry) for _, entry in pairs], labels, isinstance(value, Mapping))
        value = as_numpy(value)
        if is_sequence(value) and hasattr(value, "__len__") and len(value) == 1:  # as predict_proba gives one row
            (value,) = value
        return cls(list(map(scalar_text, value)) if is_sequence(value) else [scalar_text(value)])

    @classmethod
    def in_cell(cls, text: str) -> "Entries":
        """From a JSON object, or a list in square brackets."""
        if text[:1] == "[" and text[-1] == "]":
            return cls(re.findall(r"""[^\s,"']+""", text[1:-1]))
        if text[:1] != "{":
            return cls([text])
        try:
            pairs = json.loads(text, parse_float=str, parse_int=str, object_pairs_hook=list)
        except (ValueError, RecursionError):
            raise BadInput(f'{quoted(text)} is not JSON; write it as {{"dry": 0.3, "rain": 0.7}}') from None
        return cls([cell_text(entry) for _, entry in pairs], tuple(label for label, _ in pairs), True)

    def as_cell(self) -> str:
        if self.labels is not None:
            return json.dumps(dict(zip(self.labels, self.texts, strict=True)), ensure_ascii=False)
        return self.texts[0] if len(self.texts) == 1 else f"[{', '.join(text or 'null' for text in self.texts)}]"

    def read(self, outcomes: tuple[str, ...], reader: ForecastReader) -> Reading | None:
        """None if there is no forecast."""
        texts = ["" if text.lower() in _ABSENT else text for text in self.texts]
        if not any(texts):
            return None
        if len(texts) == 1 and len(outcomes) == 2:
            return reader.lone(texts[0], _lone_outcome(self.labels, self.is_dictionary, outcomes))
        if len(texts) != len(outcomes) and not self.is_dictionary:
            raise BadInput(f"give one probability for each of the outcomes ({', '.join(outcomes)})")
        if not (all(texts) or self.is_dictionary):
            raise BadInput("some of the probabilities are missing; give all or none")
        if self.labels is not None:
            by_outcome = dict(zip(_outcomes_of(self.labels, self.is_dictionary, outcomes), texts, strict=True))
            texts = [by_outcome.get(w) or "0" for w in range(len(outcomes))]
        return reader.each(texts)


@lru_cache(maxsize=256)
def _lone_outcome(labels: tuple[str, ...] | None, is_dictionary: bool, outcomes: tuple[str, ...]) -> int:
    if labels and is_dictionary:
        return _outcomes_of(labels, True, outcomes)[0]
    label = labels[0] if labels else ""
    return lone_outcome("" if label.isdigit() else label, outcomes)  # a number is a row's, as in frame.p[[5]]


@lru_cache(maxsize=256)
def _outcomes_of(labels: tuple[str, ...], is_dictionary: bool, outcomes: tuple[str, ...]) -> Sequence[int]:
    if not is_dictionary and all(map(str.isdigit, labels)):  # an index of numbers may just count
        return match_labels(labels, outcomes) or range(len(outcomes))
    found = keyed_outcomes(labels, outcomes)
    if found is None and len(labels) == len(outcomes):
        found = match_labels(labels, outcomes)
    if found is None and len(labels) == 1 and len(outcomes) == 2:
        found = None if (named := named_outcome(labels[0], outcomes)) is None else [named]
    if found is None:
        raise BadInput(f"the labels {quoted(','.join(labels))} are not different outcomes ({', '.join(outcomes)})")
    return found


@lru_cache(maxsize=256)
def name_outcomes(keys: tuple[str, ...], outcomes: tuple[str, ...]) -> bool:
    """Whether a dictionary's keys are plainly outcomes, as rain and p_rain are and model_1 is not."""
    own = tuple(stems(keys))
    may_number_forecasters = any(len(stem) == 1 or stem.isdigit() for stem in own)
    return bool(keyed_outcomes(keys, outcomes) or (not may_number_forecasters and keyed_outcomes(own, outcomes)))


@lru_cache(maxsize=256)
def keyed_outcomes(keys: tuple[str, ...], outcomes: tuple[str, ...]) -> list[int] | None:
    """The outcomes that the keys spell, if each is spelt as an outcome may be and no two are the same."""
    with suppress(BadInput):
        found = [w for w in map(outcome_reader(outcomes), keys) if type(w) is int]
        if len(set(found)) == len(keys):
            return found
    return None


def labelled(value: Any) -> list[tuple[Any, Any]] | None:
    """The labels and entries of a dictionary, named tuple, record, Series, xarray, or frame of one row."""
    if isinstance(value, Mapping):
        return list(value.items())
    if type(value) in (list, tuple):
        return labelled(value[0]) if len(value) == 1 else None
    if names := getattr(value, "_fields", None) or getattr(getattr(value, "dtype", None), "names", None):
        return list(zip(names, value.reshape(-1)[0] if getattr(value, "size", 0) == 1 else value, strict=True))
    if hasattr(value, "dims") and value.dims:  # xarray
        value = value.to_pandas() if value.dims[-1] in value.indexes else None
    if (columns := getattr(value, "column_names", getattr(value, "columns", None))) is not None:
        if len(value) != 1:
            raise BadInput(f"a frame must have one row here, and this one has {len(value):,}")
        return [(name, next(iter(as_numpy(value[name])))) for name in columns]
    if hasattr(value, "iloc"):
        return list(zip(value.index, as_numpy(value), strict=True))
    return None


def as_numpy(value: Any) -> Any:
    """Another library's array as NumPy's, which keeps the width of floats. Anything else is unchanged."""
    if type(value).__module__.startswith("numpy") or not hasattr(value, "__array__"):
        return value
    import numpy  # only a caller who has it gets here

    return numpy.asarray(value)


def is_sequence(value: object) -> bool:
    is_ordered = isinstance(value, Iterable) and not isinstance(value, str | bytes | Set | Mapping)
    return is_ordered and getattr(value, "ndim", 1) != 0


def scalar_text(value: object) -> str:
    """As `cell_text`, for arrays of no dimensions too."""
    return cell_text(as_numpy(value) if getattr(value, "ndim", None) == 0 else value)

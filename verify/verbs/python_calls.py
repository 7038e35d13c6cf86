"""What a verb does for Python callers, and not for the command line, which calls the bare function."""

from collections.abc import Callable
from functools import wraps
from typing import ParamSpec, TypeVar

from verify.results.frames import FrameStyle
from verify.results.result import Result
from verify.results.verb_results import TabularResult
from verify.tables.given_table import noting_table

Parameters = ParamSpec("Parameters")
Returned = TypeVar("Returned", bound=Result)


def python_verb(verb: Callable[Parameters, Returned]) -> Callable[Parameters, Returned]:
    @wraps(verb)
    def call(*arguments: Parameters.args, **keywords: Parameters.kwargs) -> Returned:
        with noting_table() as given:
            result = verb(*arguments, **keywords)
        if isinstance(result, TabularResult):
            result.frame_style = FrameStyle(given.is_polars, given.index)
        return result

    return call

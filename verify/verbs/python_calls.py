"""What a verb does for Python callers, and not for the command line, which calls the bare function."""

import inspect
from collections.abc import Callable, Iterable
from functools import wraps
from typing import ParamSpec, TypeVar

from verify.kernel.errors import BadInput, Undecided, quoted
from verify.kernel.fields import suggestion
from verify.results.frames import FrameStyle
from verify.results.result import Result
from verify.results.verb_results import TabularResult
from verify.runs.python_wording import reword_error, reword_result, words_given
from verify.tables.given_table import noting_table
from verify.verbs.table_keywords import with_table_help, with_table_parameters

Parameters = ParamSpec("Parameters")
Returned = TypeVar("Returned", bound=Result)


class UnknownKeyword(BadInput, TypeError):
    """It is caught both as bad input and as Python's own error for a wrong call."""


def python_verb(verb: Callable[Parameters, Returned]) -> Callable[Parameters, Returned]:
    """Names the table options, and words results and errors in the caller's own terms."""
    signature = with_table_parameters(inspect.signature(verb))
    known = [name for name, x in signature.parameters.items() if x.kind != x.VAR_POSITIONAL]

    @wraps(verb)
    def call(*arguments: Parameters.args, **keywords: Parameters.kwargs) -> Returned:
        _refuse_unknown(verb.__name__, keywords, known)
        own_words = words_given([*arguments, *keywords.values()])
        with noting_table() as given:
            try:
                result = verb(*arguments, **keywords)
            except (BadInput, Undecided) as error:
                reword_error(error, given, own_words)
                raise
        reword_result(result, given, own_words)
        if isinstance(result, TabularResult):
            result.frame_style = FrameStyle(given.is_polars, given.index)
        return result

    vars(call)["__signature__"] = signature
    call.__doc__ = with_table_help(verb.__doc__ or "")
    return call


def _refuse_unknown(verb: str, keywords: Iterable[str], known: list[str]) -> None:
    for keyword in keywords:
        if keyword.replace("-", "_") not in known:  # a spec's [data], which may have hyphens, can be passed on
            raise UnknownKeyword(f"{verb}() has no keyword {quoted(keyword)}; {suggestion(keyword, known)}")

"""The command line: arguments in, one result out."""

import argparse
import atexit
import gc
import inspect
import re
import signal
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NoReturn

import verify
from verify.kernel.errors import BadInput
from verify.results.result import EXIT_CODES, Result
from verify.results.terminal import complain, show
from verify.system.memory_cap import fit_threads_to_cap

_INTERRUPTED = 130
_ALLOCATIONS_PER_COLLECTION = 50_000
_LONGEST_CAUSE = 500
_EXIT_CODES = "exit codes: 0 it holds, 1 it does not, 2 bad input, 3 undecided"


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise BadInput(f"{message}; see {self.prog} --help")


def _command(name: str, purpose: str, *, writes: bool) -> _Parser:
    parser = _Parser(f"verify {name}", description=purpose, epilog=_EXIT_CODES, allow_abbrev=False)
    parser.add_argument("--json", action="store_true", help="print one JSON object and nothing else")
    if writes:
        _add_out(parser)
        parser.add_argument("--no-report", dest="report", action="store_false", help="write no report.html")
    return parser


def _add_out(parser: _Parser) -> None:
    parser.add_argument("--out", metavar="FOLDER", default="verify-out", help="default: verify-out")


def _add_smt_timeout(parser: _Parser) -> None:
    purpose = "for each step of grade smt (default: 60)"
    parser.add_argument("--timeout", metavar="SECONDS", type=float, default=60, help=purpose)


def _add_table_options(parser: _Parser) -> None:
    add = parser.add_argument_group("table options").add_argument
    add("--outcome", metavar="COL", help="the outcome's column, a formula, or A,B,C: an indicator per outcome")
    add(
        "--forecast",
        metavar="COL",
        action="append",
        help="a given forecast, or A,B,C: one per outcome; repeatable",
    )
    add("--outcomes", metavar="A,B,C", help="the outcomes' names and order")
    add("--time", metavar="COL", help="sort by it; none keeps the file's order (default: the column of dates)")
    add(
        "--scale",
        choices=["probability", "percent", "odds"],
        help="how forecasts are written (default: probability)",
    )
    add(
        "--same-time",
        choices=["dependent", "independent"],
        help="settle such rows together (default) or singly",
    )
    add("--group", metavar="COL", action="append", help="also calibrate within each of its values; repeatable")
    add("--feature", metavar="COL", action="append", help="a number or category known beforehand; repeatable")
    add("--event", metavar="COL", help="rows that share its value are about one event")
    add("--count", metavar="COL", help="a row stands for that many trials, and its outcome is how many happened")
    add(
        "--blank-outcomes", choices=["worst", "ignore"], help="count them against the evidence (default), or not at all"
    )
    add("--rounded-to", metavar="STEP", help="the step to which forecasts were rounded; 0 takes them as exact")
    add(
        "--dependence",
        choices=["guessed", "named"],
        help="also hold dependent the rows that seem so (default), or only those that options and dates name",
    )
    add("--model", metavar="COL", help="long form: who made the row's forecast")
    add("--label", metavar="COL", help="long form: the outcome that the row's probability is for")
    add("--level", metavar="COL", help="long form: the row's forecast is the quantile at this level")
    add(
        "--id",
        metavar="COL",
        action="append",
        help="long form: names a task; repeatable (default: all but forecast, outcome, model, label, level and count)",
    )
    add("--quantile", metavar="LEVEL=COL", action="append", help="the column of a quantile, as 0.9=upper; repeatable")
    add("--range", metavar="LO,HI", help="the outcome is a number in this range, and the forecast is its mean")
    add("--where", metavar="FORMULA", help="use only these rows")
    add("--missing", metavar="TEXT", action="append", help="one more spelling of no value; repeatable")
    add(
        "--skip-bad-rows",
        action="store_true",
        default=None,
        help="leave out and list rows that would be errors",
    )


def _certify(purpose: str) -> _Parser:
    parser = _command("certify", purpose, writes=True)
    add = parser.add_argument
    add("spec", metavar="SPEC.toml", nargs="?", help="the game (default: the standard Sceptic)")
    add("table", metavar="TABLE", nargs="?", help="outcomes, and any given forecasts")
    add("--epsilon", metavar="E", help="how far the capital may rise in all (default: 1e-9)")
    add("--as-given", action="store_true", help="play the given forecasts unchanged")
    add("--rounds", metavar="N", type=int, help="play N simulated rounds instead of a table")
    add("--reality", choices=["adversary", "random"], help="who picks simulated outcomes (default: random)")
    add("--seed", metavar="S", type=int, default=0, help="for whatever is drawn at random (default: 0)")
    _add_table_options(parser)
    return parser


def _add_alpha(parser: _Parser) -> None:
    parser.add_argument("--alpha", metavar="A", default="0.05", help="the chance of a false alarm (default: 0.05)")


def _add_lag(parser: _Parser) -> None:
    purpose = "forecasts were made H steps ahead (default: 1)"
    parser.add_argument("--lag", metavar="H", type=int, default=1, help=purpose)


def _audit(purpose: str) -> _Parser:
    parser = _command("audit", purpose, writes=True)
    parser.add_argument("spec", metavar="SPEC.toml", nargs="?", help="the Sceptic (default: the standard one)")
    parser.add_argument("table", metavar="TABLE", nargs="?", help="forecasts and outcomes")
    _add_lag(parser)
    parser.add_argument("--side", choices=["low", "high"], help="look only for forecasts that are too low, or too high")
    parser.add_argument("--scheduler", metavar="ADDRESS", help="tally a folder of Parquet files on this Dask cluster")
    _add_alpha(parser)
    _add_table_options(parser)
    return parser


def _compare(purpose: str) -> _Parser:
    parser = _command("compare", purpose, writes=True)
    parser.add_argument("table", metavar="TABLE", help="two or more forecasters' forecasts, and the outcomes")
    parser.add_argument(
        "--score",
        choices=["brier", "log", "wis", "squared"],
        help="default: brier for probabilities, wis for quantiles, squared for means",
    )
    _add_lag(parser)
    _add_alpha(parser)
    _add_table_options(parser)
    return parser


def _add_workers(parser: _Parser) -> None:
    parser.add_argument("--jobs", metavar="N", type=int, default=1, help="processes to work in (default: 1)")
    parser.add_argument("--scheduler", metavar="ADDRESS", help="work on this Dask cluster instead")


def _fuzz(purpose: str) -> _Parser:
    parser = _command("fuzz", purpose, writes=True)
    add = parser.add_argument
    add("spec", metavar="SPEC.toml", nargs="?", help="a Sceptic or a lemma (default: fuzz our own solvers)")
    add(
        "--forecaster",
        metavar="MODULE:NAME",
        help="attack this forecaster with the spec's Sceptic, or the standard one",
    )
    add("--solver", metavar="MODULE:NAME", help="test this function, which is called like verify.defend")
    add("--data", metavar="TABLE", help="features for the forecaster")
    add("--threshold", metavar="T", default="100", help="the capital at which the forecaster has lost (default: 100)")
    add("--examples", metavar="N", type=int, help="default: 1,000; or 200 plays against a forecaster")
    add("--seed", metavar="S", type=int, default=0, help="the same seed repeats a run (default: 0)")
    _add_workers(parser)
    return parser


def _check(purpose: str) -> _Parser:
    parser = _command("check", purpose, writes=False)
    add = parser.add_argument
    add("certificate", metavar="CERTIFICATE")
    add("spec", metavar="SPEC.toml", nargs="?", help="also check that it is about this spec")
    add("table", metavar="TABLE", nargs="?", help="also check that it is about this table, whole")
    add("--epsilon", metavar="E", help="in place of the spec's epsilon")
    _add_smt_timeout(parser)
    return parser


def _prove(purpose: str) -> _Parser:
    parser = _command("prove", purpose, writes=True)
    add = parser.add_argument
    add("specs", metavar="SPEC.toml|FOLDER", nargs="*", help="default: the shipped theorems")
    add("--timeout", metavar="SECONDS", type=float, default=60, help="for each spec (default: 60)")
    _add_workers(parser)
    return parser


def _report(purpose: str) -> _Parser:
    parser = _command("report", purpose, writes=False)
    parser.add_argument("specs", metavar="CERTIFICATE", nargs="+")
    _add_out(parser)
    _add_smt_timeout(parser)
    return parser


def _export(purpose: str) -> _Parser:
    parser = _command("export", purpose, writes=False)
    add = parser.add_argument
    add("certificate", metavar="CERTIFICATE")
    add("--out", metavar="FOLDER", default="verify-coq", help="default: verify-coq")
    add("--timeout", metavar="SECONDS", type=float, default=600, help="for Coq on each file (default: 600)")
    return parser


def _specs(purpose: str) -> _Parser:
    parser = _command("specs", purpose, writes=False)
    parser.add_argument("specs", metavar="NAME", nargs="*", help="such as kelly, or a folder: theorems (default: all)")
    parser.add_argument("--out", metavar="FOLDER", help="copy them here, with the tables and lemmas that they name")
    return parser


def _schema(purpose: str) -> _Parser:
    return _command("schema", purpose, writes=False)


_COMMANDS = {
    "certify": (_certify, "make forecasts against which a Sceptic wins nothing, with a certificate"),
    "audit": (_audit, "bet against someone's forecasts: can they be beaten, where and when?"),
    "compare": (_compare, "rank forecasters, with intervals that hold for all pairs at any time"),
    "prove": (_prove, "prove a Sceptic legal or a lemma true, or find the exact point where it fails"),
    "fuzz": (_fuzz, "hunt for a failure of a Sceptic, a lemma, a forecaster or a solver"),
    "check": (_check, "replay a certificate through the kernel"),
    "report": (_report, "re-check certificates, and draw them in one report.html"),
    "export": (_export, "write a certificate's theorems for Coq, and have Coq check them"),
    "specs": (_specs, "list the shipped specs, or copy them out"),
    "schema": (_schema, "print the JSON Schema of specs, for editors"),
}


def _with_values_attached(arguments: Sequence[str]) -> list[str]:
    """argparse would take the value in `--outcomes -1,1` for an option. Ours all start with two dashes."""
    attached: list[str] = []
    for argument in arguments:
        is_value = argument.startswith("-") and not argument.startswith("--") and argument not in ("-", "-h")
        if is_value and attached and re.fullmatch("--[a-z-]+", attached[-1]):
            attached[-1] += f"={argument}"
        else:
            attached.append(argument)
    return attached


def _parse(arguments: Sequence[str]) -> tuple[str, dict[str, Any]]:
    verbs = "\n".join(f"  {name:9}{purpose}" for name, (_, purpose) in _COMMANDS.items())
    parser = _Parser(
        "verify",
        description=f"A checker for forecasting games.\n\ncommands:\n{verbs}",
        epilog=f"verify COMMAND --help lists a command's options.\n{_EXIT_CODES}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("command", metavar="COMMAND", choices=_COMMANDS, help="one of the above")
    parser.add_argument("--version", action="version", version=f"verify {verify.__version__}")
    command = parser.parse_args(arguments[:1]).command
    build, purpose = _COMMANDS[command]
    options = vars(build(purpose).parse_intermixed_args(_with_values_attached(arguments[1:])))
    del options["json"]
    return command, options


def _run(command: str, options: dict[str, Any]) -> Result:
    """The bare verb is called, whose messages name flags and lines."""
    if command == "schema":
        return Result("listed", "The JSON Schema of specs.", schema=verify.spec_schema())
    function = verify.shipped_specs if command == "specs" else getattr(verify, command)
    result: Result = inspect.unwrap(function)(*options.pop("specs", []), **options)
    return result


def _result_of(arguments: Sequence[str]) -> Result:
    """Whatever goes wrong is an error: exit code 1 is kept for a claim that does not hold."""
    try:
        command, options = _parse(arguments)
    except BadInput as error:
        return _error(str(error))
    try:
        return _run(command, options)
    except BadInput as error:
        return _error(str(error))
    except MemoryError:
        return _error("the memory ran out; raise its limit, or give a smaller input")
    except KeyboardInterrupt:
        result = _error("interrupted; earlier output is unchanged")
        result.exit_code = _INTERRUPTED
        return result
    except BaseException as error:  # a library's panic or a user's sys.exit is not an Exception
        return _error(_unexpected(error))


def _error(message: str) -> Result:
    return Result("error", message, message=message)


def _unexpected(error: BaseException) -> str:
    import traceback

    place = traceback.extract_tb(error.__traceback__)[-1]
    cause = f"{type(error).__name__}: {error}"[:_LONGEST_CAUSE]
    return f"stopped by an unexpected {cause} (in {Path(place.filename).name}, line {place.lineno}); nothing is claimed"


def _set_up_process() -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that unfinished files are cleared away
    fit_threads_to_cap()
    # Imports and plays make many objects and few cycles. Hunting for those is a tenth of a short run.
    gc.set_threshold(_ALLOCATIONS_PER_COLLECTION)
    atexit.register(gc.freeze)


def main(arguments: Sequence[str] | None = None) -> int:
    """With no arguments it is the program itself, and may set up the process."""
    if arguments is None:
        arguments = sys.argv[1:]
        _set_up_process()
    as_json, result = "--json" in arguments, _result_of(arguments)
    try:
        show(result, as_json)
    except Exception as error:
        cause = error.strerror if isinstance(error, OSError) else _unexpected(error)
        complain(_error(f"the result could not be written to standard output: {cause}"), as_json)
        return EXIT_CODES["error"]
    return result.exit_code

"""junit.xml: a case for each spec that was proved, or one for a fuzzing run."""

from collections.abc import Iterable

from junitparser import Error, Failure, JUnitXml, TestCase, TestSuite

from verify.results.result import Result


def junit(suite_name: str, results: Iterable[tuple[str, Result]]) -> str:
    """An expected refutation passes. An undecided result is an error, since its exit code is not 0."""
    suite, document = TestSuite(suite_name), JUnitXml()
    for name, result in results:
        case = TestCase(_printable(name), suite_name)
        if not result:
            case.result = [(Failure if result.exit_code == 1 else Error)(_printable(result.summary), result.verdict)]
        suite.add_testcase(case)
    document.add_testsuite(suite)
    document.update_statistics()
    return bytes(document.tostring()).decode()


def _printable(text: str) -> str:
    """XML has no way to write most control characters."""
    return "".join(character if character.isprintable() else " " for character in text)

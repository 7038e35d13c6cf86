"""`certify` and `check` for the kinds that are solved once rather than played round by round."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from verify.kernel.certificate import Certificate
from verify.kernel.errors import BadInput, Undecided, at
from verify.kernel.verdict import Verdict
from verify.results.result import Result
from verify.runs.output import CERTIFICATE, staged_output
from verify.runs.recording import closing_line, header_line, record_line
from verify.runs.request import Request
from verify.runs.specs import Spec


@dataclass(frozen=True)
class SolvedKind:
    """The spec's body is the statement."""

    referee: Callable[[dict[str, Any]], Any]
    solve: Callable[[Any], Iterable[dict[str, Any]]]  # from the referee to the records
    describe: Callable[[Verdict], str]

    def certify(self, request: Request) -> Result:
        request.refuse_all_but()
        with staged_output(request.out, request.report, [request.spec.path]) as output:
            with at(request.spec.name):
                referee = self.referee(request.spec.body)
                output.watch(referee, request.spec.body)
                try:
                    records = list(self.solve(referee))
                    for record in records:
                        referee.read(record)
                except Undecided as error:
                    return Result("unknown", f"Stopped: {error}.")
                verdict = referee.close()
            result = Result(verdict, self.describe(verdict), **_figures(verdict))
            result.expect(request.spec.expects_refutation)
            if output.folder:
                with output.open(CERTIFICATE) as file:
                    file.write(header_line(verdict.statement))
                    file.writelines([*map(record_line, records), closing_line(verdict.claims)])
            output.publish(result, request.spec.about)
            return result

    def check(self, certificate: Certificate, spec: Spec | None, table: object, _epsilon: object) -> Result:
        if table is not None or (spec and spec.body != certificate.statement):
            raise BadInput(f"it is not about {spec.name if spec and table is None else 'a table'}")
        verdict = certificate.check()
        return Result.of_check(verdict, self.describe(verdict), **_figures(verdict))


def _figures(verdict: Verdict) -> dict[str, Any]:
    return {key: value for key, value in verdict.claims.items() if key != "verdict"}

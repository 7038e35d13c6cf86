"""What the verbs need of a game. Each game in `verify/games/` has a subclass, and overrides what it has."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from verify.kernel.certificate import Certificate
from verify.kernel.errors import BadInput, at
from verify.kernel.games import referee_class
from verify.kernel.referee import AskSolver, Record, Statement
from verify.kernel.verdict import Verdict
from verify.results.brief import Brief, Origin
from verify.results.result import Result
from verify.results.section import Caveats, Terms, Trace
from verify.runs.output import replaying, staged_output
from verify.runs.request import Request
from verify.runs.spec_model import SpecModel
from verify.runs.specs import Spec


@dataclass(frozen=True)
class Subject:
    """What `check` was told that a certificate is about. Each part may be left out."""

    spec: Spec | None = None
    table: Any = None
    epsilon: str | None = None


class Game(ABC):
    """A game as users meet it. Its referee is in the kernel."""

    def spec_models(self) -> Iterable[type[SpecModel]]:
        """The model of each kind of spec that it plays, for `verify schema`."""
        return ()

    def require_usable(self, spec: Spec) -> None:  # noqa: B027 (most games have nothing to test)
        """Raises BadInput if the spec is at fault, so that `check` does not blame the certificate."""

    def certify(self, request: Request) -> Result:
        raise BadInput(f"{request.spec.name}: kind: {request.spec.kind!r} is not played by verify certify")

    @abstractmethod
    def check(self, certificate: Certificate, subject: Subject) -> Result:
        """Raises BadInput if the certificate is false, or is about something else."""

    @abstractmethod
    def caveats(self, statement: Statement) -> Caveats: ...

    def terms(self, statement: Statement) -> Terms:
        return Terms()

    def trace(self, referee: Any) -> Trace:
        """Starts to listen to the referee, for the report's pictures."""
        return list

    def brief(self, referee: Any, figures: Mapping[str, Any], origin: Origin) -> Brief | None:
        """How the report opens, from a referee that has closed and the result's keys. None: with the summary."""
        return None


class SolvedGame(Game):
    """A game that is solved once, and not played against a table. The spec's body is its statement."""

    def ask_solver(self) -> AskSolver | None:
        """For a referee that needs z3."""
        return None

    @abstractmethod
    def solve(self, referee: Any) -> Iterable[Record]:
        """Proposes the records. Raises Undecided past its budget."""

    @abstractmethod
    def describe(self, verdict: Verdict) -> str:
        """The verdict in plain sentences, for every verb."""

    def certify(self, request: Request) -> Result:
        request.refuse_all_but()
        spec = request.spec
        with staged_output(request.out, request.report, [spec.path]) as output:
            with at(spec.name):
                referee = referee_class(spec.kind)(spec.body, self.ask_solver())
                verdict = output.record(self, referee, replaying(referee, list(self.solve(referee))))
            result = Result(verdict, self.describe(verdict), spec.expects_refutation, **_figures(verdict))
            output.publish(result, spec.about)
        return result

    def check(self, certificate: Certificate, subject: Subject) -> Result:
        if subject.table is not None:
            raise BadInput("it is not about a table")
        if subject.spec and subject.spec.body != certificate.statement:
            raise BadInput(f"it is not about {subject.spec.name}")
        verdict = certificate.check()
        return Result.of_check(verdict, self.describe(verdict), **_figures(verdict))


def _figures(verdict: Verdict) -> dict[str, Any]:
    return {key: value for key, value in verdict.claims.items() if key != "verdict"}

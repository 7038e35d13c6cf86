"""The kernel's table of games. Only the one in use is loaded, since some need FLINT."""

# One line to a game, so the usual layout is off.
# ruff: noqa: E701, E702, I001
# fmt: off
from verify.kernel.errors import BadInput, quoted
from verify.kernel.referee import RefereeClass


def referee_class(kind: str) -> RefereeClass:
    """The referee of certificates whose statement has this kind."""
    match kind:
        case "continuous" | "randomized": from .forecasting.replay import RoundReplay; return RoundReplay
        case "decision": from .decisions.referee import DecisionReferee; return DecisionReferee
        case "audit": from .audit.replay import AuditReplay; return AuditReplay
        case "tallies" | "quantiles": from .tallies.referee import TallyReferee; return TallyReferee
        case "compare": from .audit.comparison import ComparisonReplay; return ComparisonReplay
        case "comparison": from .ranking.referee import RankingReferee; return RankingReferee
        case "approach" | "regret": from .approach.referee import ApproachReferee; return ApproachReferee
        case "matrix": from .solved.matrix import MatrixReplay; return MatrixReplay
        case "experts": from .solved.experts import ExpertsReplay; return ExpertsReplay
        case "predictor": from .solved.predictor.referee import PredictorReplay; return PredictorReplay
        case "proofs": from .theorems.replay import ProofReplay; return ProofReplay
    raise BadInput(f"unknown kind {quoted(kind)}")

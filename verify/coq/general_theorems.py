"""The theorems of the Coq library on which verdicts about games rest."""

from verify.kernel.referee import Statement

# By module. docs/export.md says what each one states.
GENERAL_THEOREMS = {
    "ContinuousGame": ("capital_bounded", "capital_per_slot_bounded"),
    "RandomizedGame": ("capital_dominated", "side_bet_fair"),
    "NearestPoint": ("gap_is_distance",),
    "Blackwell": ("always_on_rate", "distance_bounded"),
    "Ville": ("ville",),
    "Audits": ("audit_level", "clustered_audit_level", "findings_level"),
    "Defence": ("defensive_forecast_exists",),
    "RandomizedDefence": ("defensive_mixture_exists",),
    "AcceptedMoves": ("accepted_forecast_exists", "accepted_mixture_exists"),
}


def is_about_a_game(statement: Statement) -> bool:
    """A lemma or an algorithm is not, unless it names a referee's rule."""
    if statement["kind"] not in ("lemma", "algorithm"):
        return True
    return any(isinstance(definition, dict) for definition in statement.get("let", {}).values())

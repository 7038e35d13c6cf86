"""A `let` of a lemma or an algorithm: a formula, or one of the rules that a referee runs."""

from verify.kernel import fields
from verify.kernel.approach.rules import APPROACH
from verify.kernel.forecasting.rules import CONTINUOUS, RANDOMIZED

_TABLES = {"continuous": CONTINUOUS, "randomized": RANDOMIZED, "approach": APPROACH}
REFEREE_RULES = {f"{game}.{name}": text for game, table in _TABLES.items() for name, text in table.items()}


def formula_of(definition: object) -> object:
    """`{ rule = "continuous.charge" }` stands for that rule's own text, so what is proved is what is run."""
    if not isinstance(definition, dict):
        return definition
    return REFEREE_RULES[fields.choice(fields.table(definition, ["rule"])["rule"], tuple(REFEREE_RULES))]

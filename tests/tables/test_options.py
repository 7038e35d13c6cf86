import json

import pytest

from verify.kernel.errors import BadInput
from verify.tables import TableOptions


def test_options_are_normalised_and_round_trip():
    options = TableOptions.from_mapping(
        {
            "forecast": "a,b",
            "outcomes": 'dry, "wet, cold"',
            "same-time": "independent",
            "missing": -0.01,
            "time": None,
        }
    )
    assert options == TableOptions(
        forecast=("a,b",), outcomes=("dry", "wet, cold"), same_time="independent", missing=("-0.01",)
    )
    assert TableOptions.from_mapping(json.loads(json.dumps(options.to_mapping()))) == options


@pytest.mark.parametrize(
    ("mapping", "message"),
    [
        ({"forcast": "p"}, "did you mean 'forecast'"),
        ({"outcome": 3}, "outcome: expected text"),
        ({"forecast": ["p", "p"]}, "twice"),
        ({"forecast": [f"p{i}" for i in range(101)]}, "limit of 100"),
        ({"group": [f"g{i}" for i in range(21)]}, "limit of 20"),
        ({"outcomes": list(range(1001))}, "limit of 1,000"),
        ({"rounded_to": 5}, "not a step"),
        ({"rounded_to": True}, "not a step"),
        ({"blank_outcomes": "drop"}, "worst"),
        ({"dependence": "none"}, "named"),
        ({"outcomes": "a"}, "at least 2"),
        ({"outcomes": "a,"}, "no name"),
        ({"same_time": "both"}, "neither"),
        ({"same_time": "dependent", "same-time": "independent"}, "twice"),
        ({"skip_bad_rows": "no"}, "true or false"),
    ],
)
def test_bad_options(mapping, message):
    with pytest.raises(BadInput, match=message):
        TableOptions.from_mapping(mapping)

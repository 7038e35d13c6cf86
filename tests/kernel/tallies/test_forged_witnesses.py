"""What the referee says of honest witnesses, and that it refuses forged ones."""

import copy
import json
from fractions import Fraction as F
from math import e, log10

import pytest
from kernel.tallies import witnesses as w
from kernel.tallies.witnesses import Row, above, bettors, labelled, opening, rule, view

from verify.kernel.errors import BadInput, FalseRecord
from verify.kernel.exact.numbers import GRID
from verify.kernel.tallies.cells import CELLS
from verify.kernel.tallies.selections import label_hash

ALONE, TOGETHER, TIMED = w.way(), w.way(clustered=True), w.way(in_order=True)
ROWS = [Row(F(1, 4), int(i % 5 > 0), i // 2, float(i % 2), "ab"[i % 2]) for i in range(100)]
TRUE_ROWS = [Row(F(1, 4), int(i % 4 == 0), i // 2) for i in range(100)]
TWIN = next(name for name in map(str, range(99)) if label_hash(name, 2) == label_hash("a", 2))
DEEP = json.loads("[" * 400 + "]" * 400)


def cells(selection=None, rows=ROWS, **changes):
    return w.tally(rows, bettors(0), ALONE, selection) | changes


def gains(**changes):
    return w.tally(ROWS, bettors(-4), TOGETHER) | changes


def alone(*tallies):
    return [opening(ALONE), view(*tallies)]


def together(*tallies):
    return [opening(TOGETHER), view(*tallies)]


def with_cell(**changes):
    cell = dict(zip(["level", "cell", "trials", "said", "wins", "losses"], cells()["cells"][0], strict=True))
    return alone(cells(cells=[list((cell | changes).values())]))


def first(game, **terms):
    return w.claims_of(game, **terms)["forecasters"][0]


def test_one_bettor_by_hand():
    claims = w.claims_of(alone(cells()))
    by_hand = log10(22 / 111 / 2 * 0.07 / 4) + 80 * log10(e) - 100 * log10(1 + (e - 1) / 4)
    assert 0 <= by_hand - F(claims["forecasters"][0]["log10_e"]) < 2e-9
    assert w.checked(alone(cells()), claims).claims["verdict"] == "evidence"


def test_one_bettor_on_clusters_by_hand():
    by_hand = log10(0.2 / 2 * 0.18 / 4) + 30 * log10(1.75) + 20 * log10(1.25)
    assert 0 <= by_hand - F(first(together(gains()))["log10_e"]) < 2e-9


def test_evidence_and_findings_must_hold_in_every_way():
    game = [opening(ALONE, TOGETHER), view(cells(), cells(rule(labelled("a")))), view(gains(), number=1)]
    assert [(x["selection"], x["sign"]) for x in first(game)["findings"]] == [(None, 1)]
    game[2] = view(w.tally(ROWS, bettors(-40), TOGETHER), number=1)
    assert (w.claims_of(game)["verdict"], first(game)["findings"]) == ("no-evidence", [])
    game[0]["undecided"] = "a guess"
    assert w.claims_of(game)["verdict"] == "unknown"


def test_a_two_sided_bettor_gives_no_finding():
    claims = first(alone(cells(bettors=[bettors(0, shape="slope", sign=-1)])))
    assert (claims["first_crossing"], claims["findings"]) == (101, [])


def test_a_peak_gives_the_p_value_and_not_the_e_value():
    game = [opening(TIMED), view(cells(rows=TRUE_ROWS)), view(cells(), until=50, position=49)]
    claims = first(game, ordered=True)
    assert F(claims["log10_e"]) < 0 < 10 < F(claims["log10_e_max"])
    assert claims["first_crossing"] == 51


def test_forecasters_share_alpha():
    alpha = str(F(1.5 * 10 ** -float(F(first(alone(cells()))["log10_e"]))))
    assert w.claims_of(alone(cells()), alpha=alpha)["verdict"] == "evidence"
    game = [*alone(cells()), opening(ALONE, forecaster=1), view(cells())]
    assert w.claims_of(game, alpha=alpha, given=["p", "q"])["verdict"] == "no-evidence"


@pytest.mark.parametrize(("end_margin", "verdict"), [(0, "evidence"), (F(1, 200), "no-evidence")])
def test_an_impossible_outcome_refutes_unless_forecasts_were_rounded(end_margin, verdict):
    game = [opening(w.way(end_margin=end_margin), impossible=[7]), view(cells(rows=TRUE_ROWS))]
    assert w.claims_of(game)["verdict"] == verdict


def spelled(*selections):
    return alone(*map(relabelled, selections))


def relabelled(selection):
    """The tally of all the rows, passed off as a selection's."""
    return cells() | {"selection": selection}


def peak_in(way):
    tally = gains() if way["clusters"] else cells()
    return [opening(way), view(tally), view(tally, until=5)]


def linear(centre, exponent=0, column=0):
    return {"column": column, "centre": centre, "exponent": exponent}


def wave(half_periods):
    return {"half_periods": half_periods, "cosine": False, "additive": False}


LOW, ORDERED = {"side": "low"}, {"ordered": True}
FORGERIES = {
    "listed twice": {
        "a size": alone(cells(bettors=[bettors(0, 0)])),
        "a pattern": alone(cells(bettors=[bettors(0), bettors(1, 0)])),
        "a tally": alone(cells(), cells()),
        "a tally of clusters": together(gains(), gains()),
        "a threshold": spelled(rule(above("0.5")), rule(above("5e-1"))),
        "zero": spelled(rule(above("-0")), rule(above(0))),
        "a centre": spelled(linear("1/2"), linear("0.50")),
        "two labels of one code": spelled(rule(labelled("a", 2)), rule(labelled(TWIN, 2))),
        "two lists of labels": spelled({"column": 1, "levels": {"a": 1}}, {"column": 1, "levels": {"b": 1}}),
    },
    "differ, and be in order": {
        "swapped": spelled(rule(above("2"), above("1"))),
        "repeated": spelled(rule(above("1"), above("1.0"))),
    },
    "unknown key": {"a weight of its own": alone(cells(bettors=[bettors(0) | {"weight": "1"}]))},
    "not one of the family": {
        "a taper one by one": alone(cells(bettors=[bettors(0, shape="taper")])),
        "a slope in clusters": together(gains(bettors=[bettors(-9, shape="slope")])),
        "a wave on a rule": alone(cells(rule(above("1")), bettors=[bettors(0, shape=wave(1))])),
        "the other side": (alone(cells(bettors=[bettors(0, sign=-1)])), LOW),
        "a slope on one side": (alone(cells(bettors=[bettors(0, shape="slope")])), LOW),
        "a contrast on one side": (alone(cells(rule(above("1"), contrast=True))), LOW),
    },
    "expected a whole number": {
        "a size": alone(cells(bettors=[bettors(52)])),
        "true as a size": alone(cells(bettors=[bettors(True)])),
        "a wave": alone(cells(bettors=[bettors(0, shape=wave(13))])),
        "a tilt": alone(cells(bettors=[bettors(0, shape={"centre": 12, "negative": False})])),
        "the first of two outcomes": alone(cells(target=0)),
        "the top of two outcomes": alone(cells(target=-1)),
        "a fourth of three outcomes": (alone(cells(target=3)), {"outcomes": ["a", "b", "c"]}),
        "no bits": spelled(rule(labelled("a", 0))),
        "a level": spelled({"column": 1, "levels": {"a": 4}}),
        "an exponent": spelled(linear("0", 10**9)),
        "a cell": with_cell(cell=CELLS),
        "no trials": with_cell(trials=0),
        "a margin below 0": [opening(ALONE | {"margin": "-1"})],
        "a phase": together(gains(gains=[[1, 1, "5", "5", "5"]])),
        "a way": [opening(ALONE), view(cells(), number=1)],
    },
    "a sign is": {"0": alone(cells(bettors=[bettors(0, sign=0)]))},
    "significant digits": {"a third": spelled(rule(above("1/3"))), "long": spelled(linear("1." + "1" * 15))},
    "column of the right kind": {
        "a threshold on labels": spelled(rule(above("1", column=1))),
        "an undeclared column": spelled(rule(above("1", column=2))),
        "linear in the forecast": spelled(linear("0", column=-1)),
    },
    "an exclusive rule has two": {"one": spelled(rule(above("1"), exclusive=True))},
    "could have ruined": {
        "though none did": together(gains(bettors=[bettors(4)])),
        "exactly": together(gains(worst=str(2 * 1024 * GRID))),
    },
    "no rows have this tally": {
        "more outcomes than trials": with_cell(wins="81"),
        "losses below 0": with_cell(wins="101", losses="-1"),
        "wins off the grid": with_cell(wins="1/3"),
        "probabilities below the cell": with_cell(said=str(25 * GRID - 1)),
        "probabilities above the cell": with_cell(said=str(27 * GRID)),
        "a doubled level": with_cell(level=2),
        "a reversed level": with_cell(level=-1),
        "a cell twice": alone(cells(cells=cells()["cells"] * 2)),
        "a level that no label has": spelled({"column": 1, "levels": {"a": 2}}),
    },
    "no clusters have this tally": {
        "a loss past the worst": together(gains(gains=[[0, 1, "-6", "-6", "-6"]], worst="5")),
        "a total too large": together(gains(gains=[[0, 2, "11", "4", "5"]])),
        "a total without its least": together(gains(gains=[[0, 2, "10", "4", "5"]])),
        "ends swapped": together(gains(gains=[[0, 2, "9", "5", "4"]])),
    },
    "counts before the end only": {
        "no time named": peak_in(TIMED),
        "events": (peak_in(TOGETHER), ORDERED),
        "a lag": (peak_in(w.way(True, 2, in_order=True)), ORDERED),
    },
    "one record of all its rows": {
        "a way left out": [opening(ALONE, TOGETHER), view(cells())],
        "two ends": [*alone(cells()), view(cells())],
        "only a peak": ([opening(TIMED), view(cells(), until=5)], ORDERED),
    },
    "a lag needs clusters": {"": [opening(w.way(lag=2))]},
    "at least 1 entries": {"no ways": [opening()]},
    "must list a bettor": {"": alone()},
    "must come first": {"": [view(cells())]},
    "in their order": {"a second try": [*alone(cells()), *alone(cells())]},
    "has no records": {"": (alone(cells()), {"given": ["p", "q"]})},
    "past the limit": {
        "a deep recipe": [opening(ALONE | {"clusters": DEEP})],
        "a deep reason": [opening(ALONE, undecided=DEEP)],
        "deep settings": (alone(cells()), {"settings": {"": DEEP}}),
        "a huge threshold": spelled(rule(above("1e400"))),
        "four conditions": spelled(rule(*map(above, "1234"))),
        "bettors": alone(cells(bettors=[bettors(*range(-100, 0), shape=wave(k)) for k in range(1, 13)])),
        "peaks": ([opening(TIMED), *[view(cells(), until=5)] * 9], ORDERED),
    },
}


@pytest.mark.parametrize(("cause", "name"), [(cause, name) for cause in FORGERIES for name in FORGERIES[cause]])
def test_a_forged_witness_is_refused(cause, name):
    forgery = FORGERIES[cause][name]
    game, terms = forgery if isinstance(forgery, tuple) else (forgery, {})
    with pytest.raises(BadInput, match=cause):
        w.checked(game, {}, **terms)


@pytest.mark.parametrize(
    ("key", "value"),
    [("log10_e", "99"), ("log10_e_max", "99"), ("first_crossing", 2), ("findings", []), ("is_refuted", True)],
)
def test_a_wrong_claim_is_refused(key, value):
    claims = copy.deepcopy(dict(w.claims_of(alone(cells()))))
    claims["forecasters"][0][key] = value
    with pytest.raises(FalseRecord, match="is claimed to be"):
        w.checked(alone(cells()), claims)


def test_format_1_has_no_tallies():
    with pytest.raises(BadInput, match="not part of format 1"):
        w.checked(alone(cells()), w.claims_of(alone(cells())), version=1)


def test_counting_refuses_labels_that_were_not_paid_for():
    with pytest.raises(FalseRecord, match="do not tell"):
        cells(rule(labelled("a", 2)), [*ROWS, Row(F(1, 2), 1, g=TWIN)])
    with pytest.raises(FalseRecord, match="has no level"):
        cells({"column": 1, "levels": {"a": 1}})


@pytest.mark.parametrize("cell", [0, CELLS - 1])
def test_the_largest_stakes_on_the_most_trials_do_not_overflow(cell):
    listed = [bettors(-160, 51, shape={"centre": 11, "negative": False}, sign=sign) for sign in (1, -1)]
    count = [1, cell, 10**18, str(10**18 * GRID * bool(cell)), "0" if cell else str(10**18), str(10**18 * bool(cell))]
    assert F(first(alone(cells(bettors=listed, cells=[count])))["log10_e"]) > 10**22

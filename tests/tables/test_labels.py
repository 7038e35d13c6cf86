"""Columns are matched with outcomes by name, and a table that would be misread is refused."""

import pytest
from gmpy2 import mpq
from tables.table_helpers import given, happened, rows, seconds

from verify.kernel.errors import BadInput
from verify.tables.labels import match_labels


@pytest.mark.parametrize(
    ("labels", "outcomes", "expected"),
    [
        ("win,draw,loss", "draw,loss,win", [2, 0, 1]),
        ("win,tie,loss", "draw,loss,win", [2, 0, 1]),
        ("p_home,p_draw,p_away", "A,D,H", [2, 1, 0]),
        ("p_home,p_tie,p_away", "A,D,H", [2, 1, 0]),
        ("PSH,PSD,PSA", "away,draw,home", [2, 1, 0]),
        ("B365H,B365D,B365A", "A,D,H", [2, 1, 0]),
        ("phome,pdraw,paway", "Away win,Draw,Home win", [2, 1, 0]),
        ("P(Rain),P(Dry)", "dry,rain", [1, 0]),
        ("p_rain,p_no_rain", "no rain,rain", [1, 0]),
        ("prob_yes,prob_no", "0,1", [1, 0]),
        ("True,False", "no,yes", [1, 0]),
        ("prob_1,prob_-1", "-1,1", [1, 0]),
        ("prob1,probtie,prob2", "2,X,1", [2, 1, 0]),
        ("c0,c1,c2", "2,1,0", [2, 1, 0]),
        ("1,0", "dry,rain", [1, 0]),
        ("p1,p2,p3", "0,1,2", None),
        ("0,1,2", "3,1,2", None),
        ("a,b,c", "cat,dog,ant", None),
        ("left,right", "0,1", None),
    ],
)
def test_labels_find_their_outcomes(labels, outcomes, expected):
    assert match_labels(labels.split(","), outcomes.split(",")) == expected


@pytest.mark.parametrize(
    ("labels", "outcomes"),
    [("win,x,y", "draw,loss,win"), ("p_home,p_visitor", "A,H"), ("p_1,p_0", "dry,rain"), ("0,1,2", "2,1,0")],
)
def test_labels_that_leave_doubt_are_refused(labels, outcomes):
    with pytest.raises(BadInput, match="order"):
        match_labels(labels.split(","), outcomes.split(","))


@pytest.mark.parametrize(
    ("table", "options"),
    [
        ("prob_yes,prob_no,y / .9,.1,yes", {"forecast": "prob_yes,prob_no"}),
        ("prob_0,y / .1,1", {"forecast": "prob_0"}),
        ("prob_0,y / .1,1", {"forecast": "prob_0", "outcomes": "1,0"}),
        ("prob_1,y / .9,1", {"forecast": "prob_1", "outcomes": "1,0"}),
        ("P(y=0),y / .1,1", {"forecast": "P(y=0)"}),
        ("prob_no,y / .1,yes", {"forecast": "prob_no"}),
        ("prob_-1,y / .1,1", {"forecast": "prob_-1", "outcomes": "-1,1"}),
        ("nn_0,nn_1,y / .1,.9,1", {"forecast": "nn_0"}),
        ("p0,p1,y / .9,.8,1", {"forecast": "p0"}),
        ("model_0,y / .9,1", {"forecast": "model_0"}),
        ("p_dry,y / .1,rain", {"forecast": "p_dry", "outcomes": "dry,rain"}),
        ("p_not_rain,y / .1,rain", {"forecast": "p_not_rain", "outcomes": "dry,rain"}),
        ("p_home,y / .9,H", {"forecast": "p_home", "outcomes": "H,A"}),
        ("p_no_rain,rain / .1,1", {"forecast": "p_no_rain", "outcome": "rain"}),
        ("p_no_show,no_show / .9,1", {"forecast": "p_no_show", "outcome": "no_show"}),
        ("p_no_show,y / .9,1", {"forecast": "p_no_show"}),
        ("p_no_show,p_show,no_show / .9,.1,1", {"forecast": "p_no_show,p_show", "outcome": "no_show"}),
        ("p_rain,p_dry,rain_won / .9,.1,1", {"forecast": "p_rain,p_dry", "outcome": "rain_won"}),
        ("p_rain,p_dry,dry_won,rain_won / .9,.1,0,1", {"forecast": "p_rain,p_dry", "outcome": "dry_won,rain_won"}),
        ("p_dry,dry_won,rain_won / .1,0,1", {"forecast": "p_dry", "outcome": "dry_won,rain_won"}),
        ("p,rain_won,dry_won / .9,1,0", {"forecast": "p", "outcome": "rain_won,dry_won", "outcomes": "dry,rain"}),
        ("p_rain,p_dry,y / .9,.1,rain", {"forecast": "p_rain,p_dry"}),
        (".pred_low,.pred_mid,.pred_high,y / 0,.1,.9,high", {"forecast": ".pred_low,.pred_mid,.pred_high"}),
        ("p_home,p_draw,p_away,y / .9,.1,0,H", {"forecast": "p_home,p_draw,p_away"}),
        ("p_home,p_draw,p_away,y / .9,.1,0,H", {"forecast": "p_home,p_draw,p_away", "outcomes": "A,D,H"}),
        ("c0,c1,c2,y / 0,.1,.9,2", {"forecast": "c0,c1,c2"}),
        ("p_EU,p_NA,p_AS,y / .1,.9,0,NA", {"forecast": "p_EU,p_NA,p_AS"}),
        ("None,Mild,Bad,y / .9,.1,0,None", {"forecast": "None,Mild,Bad"}),
        ("a_dry,a_wet,b_wet,b_dry,y / .5,.5,.9,.1,1", {"forecast": ["a_dry,a_wet", "b_wet,b_dry"]}),
        ("p,y / [0.1 0.9],1", {"forecast": "p"}),
        ("prob_0,y / [0.1],1", {"forecast": "prob_0"}),
        ("prob_0,y / .1,1 / [see note],0", {"forecast": "prob_0", "skip_bad_rows": True}),
        ('p,y / "{""rain"": 0.9, ""dry"": 0.1}",rain', {"forecast": "p"}),
    ],
)
def test_what_happened_was_given_nine_tenths(read, table, options):
    table = read(table, **options)
    assert given(table, -1)[0][happened(table)[0]] == mpq(9, 10)


@pytest.mark.parametrize(
    ("options", "sentence"),
    [
        ({"forecast": "prob_0"}, "prob_0 is read as the probability that y is 0."),
        ({"forecast": "p"}, "p is read as the probability that y is 1."),
        ({"forecast": "p", "outcome": "y > 0"}, "p is read as the probability that y > 0 is true."),
        ({"forecast": "prob_0,p"}, "prob_0, p are read as the probabilities of 0, 1."),
        ({"forecast": "prob_0,prob_1"}, ""),
    ],
)
def test_a_lone_forecast_says_which_outcome_it_is_for(read, options, sentence):
    assert read("prob_0,prob_1,p,y / .3,.7,.7,1", **options).forecast_sentence == sentence


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        ("p,y / .9,1", {"outcomes": "1,0"}, "list the outcomes as '0,1'"),
        ("p,y / .9,1", {"outcomes": "1,-1"}, "list the outcomes as '-1,1'"),
        ("p,y / .9,yes", {"outcomes": "yes,no"}, "list the outcomes as 'no,yes'"),
        ("elo_home,y / .9,home", {"forecast": "elo_home", "outcomes": "home,away"}, "named after the first"),
        ("p_win,p_loss,y / .9,.1,1", {"forecast": "p_win,p_loss"}, "write 'p_loss,p_win'"),
        ("p,y / 1,.8 / 0,.3", {}, "all 0 or 1, and no outcome is"),
        ("p,y / 1,.8 / 0,.3 / 1,1", {}, "look swapped"),
        ("p,y / 70,1 / 30,0 / 1,0", {"skip_bad_rows": True}, "--scale percent"),
        ("p,y / .2,0 / .5,0 / .7,0 / .4,0 / 1.5,1 / 3,0 / 2,0", {"skip_bad_rows": True}, "--scale percent"),
        ("p,y / .8,1 / .3,-1 / .2,-1", {"skip_bad_rows": True}, "'-1' in 2 rows and the outcome '0' in none"),
        ("p,y / .8,EU / .3,", {"outcomes": "EU,NA"}, "'NA' never occurs"),
        ("a,b,c,y / 1.9,3.8,3.8,a", {"forecast": "a,b,c"}, "decimal odds, not probabilities; use --scale odds"),
        ("a,b,c,y / 70,20,10,a", {"forecast": "a,b,c"}, "percentages, not probabilities; use --scale percent"),
        ("a,b,y / 5/2,7/4,a", {"forecast": "a,b", "scale": "odds"}, "not decimal odds"),
        ("a,b,y / .5,.5,a", {"forecast": "a,b", "scale": "odds"}, "not decimal odds"),
        ("p,y / 101,1", {"scale": "percent"}, "not a percentage"),
        ("p,y / 1.0001,1", {}, "not a probability"),
    ],
)
def test_a_table_that_would_be_misread_is_refused(read, table, options, message):
    with pytest.raises(BadInput, match=message):
        read(table, **{"forecast": "p"} | options)


def test_certain_forecasts_may_meet_ties(read):
    assert happened(read("p,y / 1,1 / 0,.5 / 0,0", forecast="p")) == [1, mpq(1, 2), 0]


def test_a_stray_large_number_can_be_skipped(read):
    assert seconds(read("p,y / .5,1 / 70,1 / .2,0", forecast="p", skip_bad_rows=True)) == ["1/2", "1/5"]
    assert seconds(read("p,y / 70,1 / 30,0 / 1,0", forecast="p", skip_bad_rows=True, scale="probability")) == ["1"]


def test_percentages(read):
    assert seconds(read("p,y / 70,1 / 1,0 / 25%,0 / 0.5,0", forecast="p", scale="percent")) == [
        *("7/10", "1/100", "1/4", "1/200")
    ]
    assert given(read("a,b,c,y / 33,33,33,a", forecast="a,b,c", scale="percent")) == [(mpq(1, 3),) * 3]


def test_odds_lose_their_margin(read):
    table = read("oH,oD,oA,y / 1.9,3.8,3.8,H / ,,,D", forecast="oH,oD,oA", scale="odds")
    assert given(table) == [(mpq(1, 2), mpq(1, 4), mpq(1, 4)), None]
    assert (table.margins, table.rescaled) == ({"oH,oD,oA": pytest.approx(1 / 19)}, 0)


def test_float_rounding_is_clipped_and_counted(read):
    table = read("p,y / 1.0000001,1 / -1e-17,0 / 1e-300,0 / 1.0000001,1 / 1.0000001,2", forecast="p", where="y < 2")
    assert (seconds(table), table.clipped) == (["1", "0", f"1/{10**300}", "1"], 3)
    table = read("a,b,c,y / 1.0000002,-1e-9,0,a", forecast="a,b,c")
    assert (given(table), table.clipped) == ([(1, 0, 0)], 2)


def test_the_tolerance_follows_from_the_decimals_and_the_columns(read):
    assert read("a,b,c,d,e,f,g,y / .15,.15,.15,.15,.15,.15,.13,a", forecast="a,b,c,d,e,f,g").worst_miss == mpq(3, 100)
    assert given(read("a,b,c,y / .3,.3,.3,a", forecast="a,b,c")) == [(mpq(1, 3),) * 3]
    for body in (".3,.3,.3,a / .25,.25,.5,a", ".30,.30,.30,a", "1,1,0,a", ".3,.3,.2,a"):
        with pytest.raises(BadInput, match=r"line 2: .* sum to"):
            read(f"a,b,c,y / {body}", forecast="a,b,c")


def test_a_missing_value_is_a_group(read):
    table = read("g,y / NA,1 / ZA,0 / ,1 / None,0", group="g")
    assert [facts.groups for _, facts, _ in rows(table)] == [("NA",), ("ZA",), ("(blank)",), ("None",)]


def test_many_bad_rows_of_one_kind_give_one_short_message(read):
    with pytest.raises(BadInput) as refusal:
        read("p,y\n" + "".join(f"{2 + i / 10},1\n" for i in range(500)) + "0.5,x", forecast="p")
    message = str(refusal.value)
    assert message.count("not a probability") == 1
    assert "line 3, line 4, line 5, line 6, line 7 and 494 more" in message
    assert "line 502: column 'y'" in message

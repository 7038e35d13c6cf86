"""The types of a result's keys, for type checkers and editors. `verb_results.py` says which verb has which.

`X | Any` is a key that is usually an X, and something else in the case that its comment names.
"""

from typing import Any, NotRequired, TypedDict


class ComparedPair(TypedDict):
    a: str
    b: str
    difference: float | Any  # with the log score: "inf", "-inf", or None if both scores are infinite
    interval: list[float | Any]  # ["-inf", "inf"] if it is unbounded
    better: str | None


class Comparison(TypedDict):
    rows: int
    brier: NotRequired[float | None]
    brier_given: NotRequired[float | None]
    mean_squared_error: NotRequired[float | None]
    mean_squared_error_given: NotRequired[float | None]
    regret_bound: float | None
    log_loss: NotRequired[float | str | None]
    log_loss_given: NotRequired[float | str | None]
    log_regret_bound: NotRequired[float | None]


class Finding(TypedDict):
    rule: str
    direction: str
    p_value: float
    outcome: NotRequired[str]
    p_range: NotRequired[list[float]]
    group: NotRequired[dict[str, str] | None]
    period: NotRequired[list[str | int]]
    rows: NotRequired[int]
    said: NotRequired[float]
    happened: NotRequired[float]
    levels: NotRequired[list[float]]
    intervals: NotRequired[list[float]]


class AuditedForecaster(TypedDict):
    rows: int
    times: int
    brier: NotRequired[float | None]
    mean_squared_error: NotRequired[float | None]
    capital: str | None
    log10_e: float | str  # "inf" or "-inf", which JSON has no number for
    log10_e_max: float | str
    p_value: float
    first_crossing: int | str | None
    impossible: list[int | str]
    open: NotRequired[int]
    cancelled: NotRequired[int]
    first_crossing_time: NotRequired[str | None]
    trials: NotRequired[int]
    clusters: NotRequired[list[dict[str, Any]]]
    hidden_error: NotRequired[float]
    log_loss: NotRequired[float | str | None]
    mcb: NotRequired[float | None]
    dsc: NotRequired[float | None]
    unc: NotRequired[float | None]
    findings: NotRequired[list[Finding]]
    wis: NotRequired[float | None]
    coverage: NotRequired[dict[str, float]]
    more_needed: NotRequired[dict[str, Any]]


class OpenGoal(TypedDict):
    assume: list[str]
    claim: str


class Tightest(TypedDict):
    point: dict[str, float]
    margin: float


class Obligation(TypedDict):
    name: str
    verdict: str
    grade: str | None
    spec: NotRequired[str]
    witness: NotRequired[dict[str, str | dict[str, Any]]]
    sizes: NotRequired[dict[str, int]]
    play: NotRequired[list[dict[str, str | dict[str, Any]]]]
    state: NotRequired[dict[str, str | dict[str, Any]]]
    separation: NotRequired[dict[str, str | list[str]]]
    goal: NotRequired[OpenGoal]
    tightest: NotRequired[Tightest]
    advice: NotRequired[str]


class BestValues(TypedDict):
    proved: str | None
    refuted: str | None


class ExportedTheorem(TypedDict):
    name: str
    spec: str | None  # None for a general theorem
    file: str | None
    status: str
    reason: NotRequired[str]


class SkippedRow(TypedDict):
    line: int
    cause: str


class ProvedSpec(TypedDict):
    spec: str
    verdict: str
    holds: bool
    summary: str
    best: NotRequired[BestValues]
    invariants: NotRequired[list[str]]


class ShippedSpec(TypedDict):
    name: str
    kind: str
    title: str


class ReportedCertificate(TypedDict):
    certificate: str
    claim: str
    summary: str


class FileKeys:
    """Of a run that was given a folder to write in."""

    certificate: str
    files: list[str]


class RejectionKeys:
    """Of a certificate that is not valid."""

    message: str
    is_false: bool


class TableKeys:
    """How a table was read."""

    ordering: str
    skipped: list[SkippedRow]
    warnings: list[str]
    rescaled: int
    clipped: int
    margin: dict[str, float]
    worst_miss: str


class ForecastingKeys:
    """Of a game in which we make the forecasts."""

    outcomes: list[str]
    range: list[str]
    rows: int
    unscored: int
    brier: float | Any  # None with no rows
    brier_given: dict[str, float | None]
    mean_squared_error: float | Any  # None with no rows
    mean_squared_error_given: dict[str, float | None]
    comparisons: dict[str, Comparison]
    regret_bound: float | Any  # None if the Sceptic gives no bound; of the kind regret: exact, as text
    log_loss: float | str | None
    log_loss_given: dict[str, float | str | None]
    log_regret_bound: float | None
    epsilon: str
    max_open: int
    capital: str
    max_capital: str
    slack_used: str
    side_capital: str
    max_side_capital: str
    side_capital_nonnegative: bool
    reserve: int
    working_capital: str
    reported: dict[str, str]
    witness: dict[str, Any]


class OtherGameKeys:
    """Of the other kinds of spec that `certify` plays."""

    # decision
    loss: float
    regrets: dict[str, dict[str, float]] | Any  # of the kind regret: a list of exact values
    lipschitz_bounds: dict[str, float]
    cells: int

    # matrix
    value: str
    row: list[str]
    column: list[str]

    # approach and regret
    rounds: int
    distance_squared: str
    bound_squared: str
    average: list[str]
    regret: str

    # experts
    minimax_regret: str
    rademacher: str
    first_prediction: str
    strategy: dict[str, str]
    predictions: list[str]
    lower_bound: str
    lower_bound_is_exact: bool
    upper_bound: str
    ratio: str
    class_known: str
    best_class: list[str]
    advice_online: str

    # predictor
    errors: list[str]
    grades: list[str]
    circuits: list[dict[str, Any]]
    inequalities: list[dict[str, str]]


class ClaimKeys:
    """The terms of a statistical claim."""

    assumption: str
    alpha: str
    lag: int | Any  # None for a Monitor


class AuditKeys(ClaimKeys):
    outcomes: list[str]
    range: list[str]
    forecasters: dict[str, AuditedForecaster]


class TableAuditKeys(AuditKeys):
    side: str | None
    levels: list[float]


class MonitorKeys(AuditKeys):
    independent: bool
    rounded_to: str
    run: int
    earlier_runs: list[dict[str, Any]]
    alpha_all_runs: str


class RankingKeys(ClaimKeys):
    score: str
    rows: int
    blank: int
    ranking: list[str]
    scores: dict[str, float | Any]  # "inf" for an infinite log score
    pairs: list[ComparedPair]
    groups: list[dict[str, Any]]
    clusters: list[dict[str, Any]]

    # with two forecasters
    difference: float
    interval: list[float]
    better: str | None


class ProofKeys:
    obligations: list[Obligation]
    best: BestValues
    invariants: list[str]

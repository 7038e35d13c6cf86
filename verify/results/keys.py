"""The types of a result's keys, for type checkers and editors. Which keys a result has depends on its verb.

`X | Any` is a key that is usually an X, and something else for some verb or kind.
"""

from typing import TYPE_CHECKING, Any, NotRequired, TypedDict

if TYPE_CHECKING:
    from verify.results.exact_forecast import ExactForecast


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
    outcome: str
    p_range: list[float]
    group: dict[str, str] | None
    period: list[str | int]
    rows: int
    said: float
    happened: float
    levels: NotRequired[list[float]]
    intervals: NotRequired[list[float]]


class AuditedForecaster(TypedDict):
    rows: int
    times: int
    brier: float | None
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


class ResultKeys:
    message: str
    claim: str
    is_false: bool
    certificate: str
    files: list[str]
    unchanged: list[str]
    specs: list[dict[str, str | Any]]
    witness: dict[str, Any]

    # tables
    outcomes: list[str]
    ordering: str
    skipped: list[SkippedRow]
    warnings: list[str]
    rescaled: int
    clipped: int
    margin: dict[str, float]
    worst_miss: str

    # forecasting games
    rows: int | Any  # fuzz: the rows of the failing play
    unscored: int
    brier: float | Any  # None with no rows; compare: by column
    brier_given: dict[str, float | None]
    mean_squared_error: float | Any
    mean_squared_error_given: dict[str, float | None]
    range: list[str]
    comparisons: dict[str, Comparison]
    regret_bound: float | Any  # None if the Sceptic gives no bound; kind regret: exact, as text
    log_loss: float | str | None
    log_loss_given: dict[str, float | str | None]
    log_regret_bound: float | None
    covers_predict_proba: bool
    not_as_served: int
    epsilon: str
    capital: str
    max_capital: str
    slack_used: str
    side_capital: str
    max_side_capital: str
    side_capital_nonnegative: bool
    reported: dict[str, str]
    loss: float
    lipschitz_bounds: dict[str, float]
    cells: int

    # the other kinds
    value: str
    row: list[str]
    column: list[str]
    rounds: int
    distance_squared: str
    bound_squared: str
    average: list[str]
    regret: str
    minimax_regret: str
    first_prediction: str
    lower_bound: str
    upper_bound: str
    errors: list[str]
    grades: list[str]

    # audit and compare
    assumption: str
    alpha: str
    lag: int | None
    side: str | None
    levels: list[float]
    forecasters: dict[str, AuditedForecaster]
    difference: float
    interval: list[float]
    better: str | None
    clusters: list[dict[str, Any]]
    blank: int
    score: str
    ranking: list[str]
    scores: dict[str, float | str]  # "inf" for an infinite log score
    pairs: list[ComparedPair]
    left_out: list[str]
    groups: list[dict[str, Any]]

    # Monitor
    log10_e: float | str
    log10_e_max: float | str
    p_value: float
    first_crossing: int | str | None
    open: int
    cancelled: int
    independent: bool
    rounded_to: str
    run: int
    earlier_runs: list[dict[str, Any]]
    alpha_all_runs: str

    # prove
    obligations: list[Obligation]
    best: BestValues
    invariants: list[str]

    # export
    theorems: list[ExportedTheorem]
    axioms: list[str]

    # fuzz
    examples: int
    reproducer: str | None
    seed: int

    if TYPE_CHECKING:

        @property
        def forecasts(self) -> list[ExactForecast | Any | None]: ...

"""The type of each verb's result. A key is declared if the verb can give it; a result has those that apply to it."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

from verify.results import frames, keys
from verify.results.exact_forecast import Forecasts
from verify.results.result import Result


class TabularResult(Result):
    """A result that can be a data frame, in the manner of the table that the caller gave."""

    frame_style = frames.FrameStyle()


class CertifyResult(TabularResult, keys.ForecastingKeys, keys.OtherGameKeys, keys.TableKeys, keys.FileKeys):
    """What `certify` returns. Its keys depend on the kind of spec; these are the main ones of a forecasting game.

    Attributes
    ----------
    forecasts : list of ExactForecast
        One for each row of the input, in its order. `numpy.asarray` makes floats of it, a column for each outcome.
    brier, log_loss : float
        The scores of those forecasts.
    brier_given, log_loss_given : dict
        The scores of the given forecasts, by column.
    regret_bound : float or None
        How far the total Brier loss can be above that of any given column.
    max_capital : str
        The most that the Sceptic ever had, exactly.
    actions : list
        Of a decision problem: the action that was drawn for each row.

    Examples
    --------
    >>> result = verify.certify(forecast=[0.7, 0.2, 0.9], outcome=[1, 0, 1])
    >>> result.rows, numpy.asarray(result.forecasts).shape
    (3, (3, 2))
    """

    __module__ = "verify"

    reality: str
    seed: int
    actions: Sequence[Any]
    _read_forecasts: Callable[[], Forecasts] | None = None

    def offer_forecasts(self, read: Callable[[], Forecasts]) -> None:
        """For the game that made them. There may be millions, so they are read only if they are wanted."""
        self._read_forecasts = read

    @cached_property
    def forecasts(self) -> Forecasts:
        """One for each row of the input, in the input's order; None for a row that was not played."""
        if self._read_forecasts is None:
            raise AttributeError("this result has no 'forecasts': only a forecasting game that was played has them")
        return self._read_forecasts()

    def to_frame(self) -> Any:
        """Give the forecasts as a data frame, with a row for each row of the input, and the input's index.

        Returns
        -------
        pandas.DataFrame or polars.DataFrame
            Floats under `p_NAME` for each outcome, or under `mean`; and `action` for a decision problem.

        Raises
        ------
        ValueError
            If the game has no rows, as a matrix game has none.

        Examples
        --------
        >>> days = pandas.DataFrame({"p": [0.7, 0.2], "y": [1, 0]}, index=["Mon", "Tue"])
        >>> frame = verify.certify(days, forecast="p", outcome="y").to_frame()
        >>> list(frame.index), list(frame.columns)
        (['Mon', 'Tue'], ['p_0', 'p_1'])
        """
        columns: dict[str, Sequence[Any]] = self.forecasts.float_columns() if hasattr(self, "forecasts") else {}
        if hasattr(self, "actions"):
            columns["action"] = [float(x) if hasattr(x, "denominator") else x for x in self.actions]
        if not columns:
            raise ValueError("this result has no forecasts or actions to put in a frame; to_dict() has its figures")
        return frames.frame_of_columns(columns, self.frame_style)

    def __getstate__(self) -> dict[str, Any]:
        """A pickle holds the forecasts, and not the table from which they would be read."""
        forecasts = {"forecasts": self.forecasts} if hasattr(self, "forecasts") else {}
        return super().__getstate__() | forecasts | {"_read_forecasts": None}


class _Audited(TabularResult, keys.AuditKeys):
    def to_frame(self) -> Any:
        """Give a data frame with a row for each forecaster.

        Returns
        -------
        pandas.DataFrame or polars.DataFrame
            By `forecaster`: `rows`, `p_value`, `log10_e`, `log10_e_max`, the scores, and the `rule` and `direction`
            of the strongest finding.

        Examples
        --------
        >>> result = verify.audit(forecast={"bold": [0.9] * 100, "fair": [0.5] * 100}, outcome=[0, 1, 1, 0] * 25)
        >>> result.to_frame()[["rows", "brier"]].round(2)
                    rows  brier
        forecaster
        bold         100   0.41
        fair         100   0.25
        """
        rows = [frames.audited_row(name, figures) for name, figures in self.forecasters.items()]
        return frames.frame_of_rows(rows, self.frame_style, "forecaster")


class AuditResult(_Audited, keys.TableAuditKeys, keys.TableKeys, keys.FileKeys):
    """What `audit` returns. Its verdict is "evidence", "no-evidence" or "unknown".

    Attributes
    ----------
    forecasters : dict
        The figures of each forecaster, by name: `p_value`, `findings`, `brier`, `log_loss` and more.
    p_value : float
        That of the only forecaster.
    findings : list of dict
        Those of the only forecaster.
    assumption : str
        What was tested.

    Examples
    --------
    >>> result = verify.audit(forecast=[0.9] * 100, outcome=[0, 1, 1, 0] * 25, dependence="named")
    >>> result.p_value < 0.001, result.findings[0]["direction"]
    (True, 'too high')
    """

    __module__ = "verify"

    @property
    def p_value(self) -> float:
        """That of the only forecaster. With several, use `forecasters` or `to_frame()`."""
        return self._only_forecaster("p_value")["p_value"]

    @property
    def findings(self) -> list[keys.Finding]:
        """Where the only forecaster is too low or too high, strongest first. With several, use `forecasters`."""
        return self._only_forecaster("findings").get("findings", [])

    def _only_forecaster(self, key: str) -> keys.AuditedForecaster:
        first, *others = self.forecasters
        if others:
            raise AttributeError(
                f"this audit has {len(self.forecasters)} forecasters, each with its own {key}; "
                f"choose one, as in result.forecasters[{first!r}][{key!r}], or use result.to_frame()"
            )
        return self.forecasters[first]


class CompareResult(TabularResult, keys.RankingKeys, keys.TableKeys, keys.FileKeys):
    """What `compare` returns.

    Attributes
    ----------
    ranking : list of str
        The forecasters, best first. Only `pairs` says which differences are shown to be real.
    scores : dict
        Each one's score on the common rows. Lower is better.
    pairs : list of dict
        For each pair: `a`, `b`, `difference`, `interval` and `better`. The intervals hold all at once.
    difference, interval, better
        With two forecasters, those of their pair. `better` is None unless the whole interval favours one.

    Examples
    --------
    >>> result = verify.compare(forecast={"a": [0.5, 0.5], "b": [0.2, 0.9]}, outcome=[0, 1])
    >>> result.ranking, result.better
    (['b', 'a'], None)
    """

    __module__ = "verify"

    brier: dict[str, float]
    left_out: list[str]

    def to_frame(self) -> Any:
        """Give the leaderboard as a data frame, with a row for each forecaster, best first.

        Returns
        -------
        pandas.DataFrame or polars.DataFrame
            By `forecaster`: `rank`, `score`, the `difference` from the leader's score with the `low` and `high` ends
            of its interval, and `beats`, the number of others than which it is shown to be better.

        Examples
        --------
        >>> result = verify.compare(forecast={"a": [0.5, 0.5], "b": [0.2, 0.9]}, outcome=[0, 1])
        >>> result.to_frame()[["rank", "score", "difference", "beats"]]
                    rank  score  difference  beats
        forecaster
        b              1  0.025       0.000      0
        a              2  0.250       0.225      0
        """
        rows = frames.ranked_rows(self.ranking, self.scores, self.pairs)
        return frames.frame_of_rows(rows, self.frame_style, "forecaster")


class ProveResult(TabularResult, keys.ProofKeys, keys.FileKeys):
    """What `prove` returns. Its verdict is "proved", "refuted" or "unknown".

    Attributes
    ----------
    obligations : list of dict
        Each has a `name`, a `verdict` and a `grade`. One that is refuted has a `witness`.
    best : dict
        For a best constant: a value at which the claim is `proved`, and one at which it is `refuted`.
    specs : list of dict
        With several specs: the `verdict` and `summary` of each.

    Examples
    --------
    >>> result = verify.prove({"kind": "lemma", "variables": ["x"], "claim": "x**2 > 0"})
    >>> result.verdict, result.obligations[-1]["witness"]
    ('refuted', {'x': '0'})
    """

    __module__ = "verify"

    specs: list[keys.ProvedSpec]
    message: str
    conditions: dict[str, bool | None]
    separation: dict[str, str | list[str]] | None

    def to_frame(self) -> Any:
        """Give a data frame with a row for each obligation.

        Returns
        -------
        pandas.DataFrame or polars.DataFrame
            `obligation`, `verdict` and `grade`; and `spec` if there are several. A spec that has an error, or whose
            time ran out before it was read, has one row with no obligation.

        Examples
        --------
        >>> result = verify.prove({"kind": "lemma", "variables": ["x"], "claim": "x**2 > 0"})
        >>> result.to_frame()["verdict"].tolist()
        ['proved', 'proved', 'refuted']
        """
        rows = list(map(frames.obligation_row, self.obligations))
        listed = {row.get("spec") for row in rows}
        for spec in self.keys.get("specs", []):
            if spec["verdict"] == "error" or spec["spec"] not in listed:
                rows.append({"spec": spec["spec"], "obligation": None, "verdict": spec["verdict"], "grade": None})
        rows = rows or [{"obligation": None, "verdict": self.verdict, "grade": None}]
        return frames.frame_of_rows(rows, self.frame_style)


class CheckResult(
    Result,
    keys.ForecastingKeys,
    keys.OtherGameKeys,
    keys.TableAuditKeys,
    keys.MonitorKeys,
    keys.RankingKeys,
    keys.ProofKeys,
    keys.RejectionKeys,
):
    """What `check` returns. A valid certificate also gives the figures of the verb that made it.

    Attributes
    ----------
    claim : str
        What the certificate establishes, such as "proved" or "evidence". A refutation has a certificate too.
    message : str
        If it is not valid: why.
    is_false : bool
        If it is not valid: whether it breaks a rule, as opposed to being malformed or about something else.

    Examples
    --------
    >>> made = verify.certify(outcome=[1, 0, 1], out="run")
    >>> result = verify.check(made.certificate)
    >>> result.verdict, result.claim, result.rows
    ('valid', 'certified', 3)
    """

    __module__ = "verify"

    claim: str


class FuzzResult(Result):
    """What `fuzz` returns. Its verdict is "passed", which is no proof, or "failed", or "unknown".

    Attributes
    ----------
    examples : int
        How many were tried. `tried` counts them by kind.
    spec, rows
        If it failed: the spec and the rows of the smallest failure.
    reproducer, replay : str
        If it failed and had a folder to write in: the file that holds the failure, and the command that replays it.

    Examples
    --------
    >>> result = verify.fuzz({"kind": "lemma", "variables": ["x"], "claim": "x**2 >= 0"}, examples=10)
    >>> result.verdict, result.reproducer
    ('passed', None)
    """

    __module__ = "verify"

    examples: int
    tried: dict[str, int]
    seed: int
    reproducer: str | None
    replay: str
    spec: dict[str, Any]
    rounds: int
    rows: list[dict[str, Any]]
    files: list[str]


class ReportResult(Result, keys.RejectionKeys):
    """What `report` returns. A notebook shows the report of each certificate.

    Attributes
    ----------
    certificates : list of dict
        For each: the path of the `certificate`, its `claim` and its `summary`.
    files : list of str
        What was written.

    Examples
    --------
    >>> made = verify.certify(outcome=[1, 0, 1], out="run")
    >>> verify.report(made.certificate).certificates[0]["claim"]
    'certified'
    """

    __module__ = "verify"

    certificates: list[keys.ReportedCertificate]
    files: list[str]
    parts: Sequence[Result] = ()

    def _repr_html_(self) -> str:
        return "".join(part._repr_html_() for part in self.parts) or super()._repr_html_()


class ExportResult(Result, keys.RejectionKeys):
    """What `export` returns. Its verdict is "exported" only if Coq has checked every theorem.

    Attributes
    ----------
    theorems : list of dict
        Each has a `name`, a `file` and a `status`: "checked", "unchecked" or "unsupported".
    axioms : list of str
        Those on which Coq's proofs rest.
    files : list of str
        What was written.

    Examples
    --------
    >>> made = verify.prove({"kind": "lemma", "variables": ["x"], "claim": "x**2 >= 0"}, out="run")
    >>> result = verify.export(made.certificate, out="coq")
    >>> pathlib.Path("coq", result.theorems[0]["file"]).exists()
    True
    """

    __module__ = "verify"

    theorems: list[keys.ExportedTheorem]
    axioms: list[str]
    files: list[str]


class SpecsResult(Result):
    """What `shipped_specs` returns.

    Attributes
    ----------
    specs : list of dict
        The `name`, `kind` and `title` of each.
    files, unchanged : list of str
        If they were copied: the files that were written, and those that were there already.

    Examples
    --------
    >>> verify.shipped_specs("kelly").specs[0]["name"]
    'sceptics/kelly'
    """

    __module__ = "verify"

    specs: list[keys.ShippedSpec]
    files: list[str]
    unchanged: list[str]


class ForecasterResult(Result, keys.ForecastingKeys):
    """The verdict on the play of a `Forecaster`, or of a wrapper, so far. It has the scores that `certify` gives.

    Attributes
    ----------
    rows, unscored : int
        How many forecasts have an outcome, and how many have none.
    not_as_served : int
        Of a wrapper: the rows for which the probabilities played were not those that it had predicted.
    covers_predict_proba : bool
        Of `Calibrated`: always False.

    Examples
    --------
    >>> forecaster = verify.Forecaster()
    >>> p = forecaster.forecast()
    >>> forecaster.observe(1)
    >>> forecaster.result().brier
    0.25
    """

    __module__ = "verify"

    not_as_served: int
    covers_predict_proba: bool


class MonitorResult(_Audited, keys.MonitorKeys):
    """The verdict of a `Monitor` on its current run.

    Attributes
    ----------
    p_value : float
        It is valid however often you look.
    first_crossing : int, str or None
        The id of the forecast at which there first was evidence.
    rows, open, cancelled : int
        How many forecasts have an outcome, are waiting for one, and were cancelled.

    Examples
    --------
    >>> monitor = verify.Monitor()
    >>> monitor.observe(0.7, 1)
    >>> result = monitor.result()
    >>> result.rows, result.first_crossing
    (1, None)
    """

    __module__ = "verify"

    rows: int
    times: int
    brier: float | Any  # None with no rows
    mean_squared_error: float | Any  # None with no rows
    capital: str | Any  # None if it is too long to write out
    log10_e: float | str
    log10_e_max: float | str
    p_value: float
    first_crossing: int | str | None
    impossible: list[int | str]
    open: int
    cancelled: int

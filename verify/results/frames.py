"""Results as data frames: polars' if the table was, or if pandas is not installed, and else pandas'."""

from collections.abc import Mapping, Sequence
from importlib import import_module
from importlib.util import find_spec
from typing import Any, NamedTuple

from verify.results.keys import AuditedForecaster, ComparedPair, Obligation

Row = dict[str, Any]
_SCORES = ("brier", "mean_squared_error", "log_loss", "wis", "mcb", "dsc", "unc", "hidden_error")


class FrameStyle(NamedTuple):
    """What a frame takes from the table that the caller gave."""

    is_polars: bool = False
    row_labels: Any = None  # pandas' index


def frame_of_columns(columns: Mapping[str, Sequence[Any]], style: FrameStyle) -> Any:
    """The columns have an entry for each row of the input, and take its index."""
    if _uses_polars(style):
        import polars

        return polars.DataFrame(columns, strict=False).fill_nan(None)
    return import_module("pandas").DataFrame(columns, index=style.row_labels)


def frame_of_rows(rows: Sequence[Row], style: FrameStyle, index: str | None = None) -> Any:
    """In pandas, the column `index` becomes the index."""
    titles = dict.fromkeys(title for row in rows for title in row)
    frame = frame_of_columns({x: [row.get(x) for row in rows] for x in titles}, FrameStyle(style.is_polars))
    return frame if index is None or _uses_polars(style) else frame.set_index(index)


def _uses_polars(style: FrameStyle) -> bool:
    return style.is_polars or find_spec("pandas") is None


def _number(value: Any) -> float:
    """JSON spells infinity as text, and an undefined value as null."""
    return float("nan" if value is None else value)


def audited_row(name: str, figures: AuditedForecaster) -> Row:
    plain: Row = dict(figures)
    findings = figures.get("findings", [])
    return {
        "forecaster": name,
        "rows": figures["rows"],
        **{key: _number(plain[key]) for key in ("p_value", "log10_e", "log10_e_max", *_SCORES) if key in plain},
        **{f"coverage_{width}": share for width, share in figures.get("coverage", {}).items()},
        **{key: dict(findings[0]).get(key) if findings else None for key in ("rule", "direction")},
    }


def ranked_rows(ranking: Sequence[str], scores: Mapping[str, Any], pairs: Sequence[ComparedPair]) -> list[Row]:
    leader = ranking[0]
    behind = {leader: [0.0, 0.0, 0.0]}  # the difference from the leader, and the ends of its interval
    for pair in pairs:
        difference, low, high = map(_number, [pair["difference"], *pair["interval"]])
        if pair["b"] == leader:
            behind[pair["a"]] = [difference, low, high]
        elif pair["a"] == leader:
            behind[pair["b"]] = [-difference, -high, -low]
    return [
        {"forecaster": name, "rank": rank, "score": _number(scores[name])}
        | dict(zip(("difference", "low", "high"), behind[name], strict=True))
        | {"beats": sum(pair["better"] == name for pair in pairs)}
        for rank, name in enumerate(ranking, 1)
    ]


def obligation_row(obligation: Obligation) -> Row:
    spec = {"spec": obligation["spec"]} if "spec" in obligation else {}
    return spec | {"obligation": obligation["name"], "verdict": obligation["verdict"], "grade": obligation["grade"]}

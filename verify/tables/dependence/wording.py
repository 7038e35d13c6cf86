"""What a clustering's recipe means, in words."""

from verify.kernel.audit.replay import MAX_LAG
from verify.kernel.errors import quoted
from verify.tables.dependence.clusterings import Recipe

_OVERRULE = "If they are independent, say so with --dependence named."


def is_guess(recipe: Recipe) -> bool:
    return recipe["by"] not in ("time", "event")


def described(recipe: Recipe) -> str:
    """The rows that are held dependent, as a plural noun phrase."""
    match recipe["by"]:
        case "time":
            return "rows that share a time"
        case "event":
            return "rows that share an event"
        case "task":
            return "the levels of one task"
        case "column" | "steps":
            return f"rows that share a value of {quoted(recipe['column'])}"
        case "columns":
            shared = "their values" if recipe["forecaster"] is None else "a forecast and their values"
            return f"rows that share {shared} of {' and '.join(map(quoted, recipe['columns']))}"
        case "forecast":
            return f"rows with the same {'or the opposite ' if recipe['mirrored'] else ''}forecast"
        case "copies":
            return (
                f"sets of {recipe['copies']:,} rows that {'mirror or ' if recipe['mirrored'] else ''}repeat each other"
            )
        case "quantiles":
            return "tasks with the same quantiles"
        case "task copies":
            return f"sets of {recipe['copies']:,} tasks that repeat each other"
        case "period":
            return f"rows that are {recipe['rows']:,} apart in the file"
        case "blocks":
            return (
                f"blocks of {recipe['rows']:,} neighbouring rows{' of the file' if recipe['order'] == 'file' else ''}"
            )
    size, of = recipe["clusters"], recipe["of"]
    if not is_guess(of):
        return f"blocks of {size:,} neighbouring {of['by']}s"
    return f"blocks of {size:,} neighbouring clusters of {described(of)}"


def remedy(recipe: Recipe) -> str:
    """How to confirm the clustering, and how to overrule it."""
    match recipe["by"]:
        case "time":
            return "If they are independent, say so with --same-time independent."
        case "event":
            return "If they are independent, leave out --event."
        case "column":
            return f"If they depend on each other, say so with --event {quoted(recipe['column'])}. {_OVERRULE}"
        case "blocks" if recipe["order"] == "play":
            return _by_lag(recipe["rows"], "rows")
        case "stretches" if recipe["of"]["by"] == "time":
            return _by_lag(recipe["clusters"], "times")
        case "blocks" | "stretches":
            return f"If they depend on each other, name a column that keeps them together with --event. {_OVERRULE}"
    return f"If they are about one event, keep one row for each, or name its column with --event. {_OVERRULE}"


def _by_lag(size: int, units: str) -> str:
    return (
        f"If they depend on each other, say over how many {units} with --lag, such as --lag {min(size, MAX_LAG)}, "
        f"or name what they share with --event. {_OVERRULE}"
    )

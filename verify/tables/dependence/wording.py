"""What a clustering's recipe means, in words."""

from collections.abc import Mapping


def is_guess(recipe: Mapping[str, object]) -> bool:
    return recipe["by"] not in ("time", "event")


def described(recipe: Mapping[str, object]) -> str:
    return "rows that share a time" if recipe["by"] == "time" else "rows that share an event"


def remedy(recipe: Mapping[str, object]) -> str:
    if recipe["by"] == "time":
        return "If such rows are independent, say so with --same-time independent."
    return "If such rows are independent, leave out --event."

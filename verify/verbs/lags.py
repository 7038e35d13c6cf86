"""The option --lag, as Python callers give it."""

from numbers import Integral
from typing import cast

from verify.kernel import fields
from verify.kernel.audit.replay import MAX_LAG
from verify.kernel.errors import at


def steps_ahead(lag: object) -> int:
    with at("--lag"):
        is_whole = isinstance(lag, Integral) and not isinstance(lag, bool)  # NumPy's too
        return fields.whole(int(cast(int, lag)) if is_whole else 1 if lag is None else lag, 1, MAX_LAG)

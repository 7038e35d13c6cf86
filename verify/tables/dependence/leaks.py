"""Whether the order of play gives the outcomes away."""

from verify.tables.table import Table


def order_leak(table: Table) -> str | None:
    """No kind of leak is detected yet."""
    return None

"""The money of some accounts, in one slot for each bet that may be open.

A bet takes a free slot with it, and what comes back is shared among the free slots, so no account overdraws.
If none is free, the bet takes a new slot, which holds the opening shares. With the current ones, it would be given
winnings that it never made, and the bounds would fail.
"""

from verify.kernel.betting.snapshots import in_snapshots

MONEY = 2**80  # the units in a slot's capital of 1


@in_snapshots
class Slots:
    """Accounts that always bet together. `wealth` is what each has in the slot that the next bet will take."""

    __slots__ = ("free", "opening", "wealth")

    def __init__(self, opening: list[int], free: int) -> None:
        self.opening = self.wealth = opening
        self.free = free

    def take(self) -> list[int]:
        taken = self.wealth
        if self.free > 1:
            self.free -= 1
        else:
            self.free, self.wealth = 0, self.opening
        return taken

    def repay(self, money: list[int]) -> None:
        """Each account's mean over the free slots is rounded up."""
        if free := self.free:
            money = [(back + held * free + free) // (free + 1) for back, held in zip(money, self.wealth, strict=True)]
        self.free, self.wealth = free + 1, money

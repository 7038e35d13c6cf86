"""Which rows of a table may depend on each other: what its options name, and what its rows show."""

from verify.tables.dependence.clusterings import Clustering, clustering_of, named_clusterings
from verify.tables.dependence.guesses import guessed_clusterings
from verify.tables.dependence.leaks import order_leak
from verify.tables.dependence.wording import described, is_guess, remedy

__all__ = [
    "Clustering",
    "clustering_of",
    "described",
    "guessed_clusterings",
    "is_guess",
    "named_clusterings",
    "order_leak",
    "remedy",
]

"""The games that `verify fuzz` generates for our own solvers, with no stop at the first failure."""

from collections import Counter
from collections.abc import Iterator

from timing import Run, paragraph, table

from verify.fuzzing import game_trials
from verify.fuzzing.hunting import hunt
from verify.fuzzing.shards import OUR_TRIALS

_SHARDS, _EXAMPLES = 410, 250


def section(run: Run) -> Iterator[str]:
    # Proofs have sections of their own, and would take most of the time.
    trials = [game_trials.matrix_game if x is game_trials.matrix_game_or_proof else x for x in OUR_TRIALS]
    tried, causes = Counter[str](), Counter[str]()
    for number in range(run.scaled(_SHARDS)):
        shard = hunt(trials[number % len(trials)], _EXAMPLES, f"{run.seed} {number}")
        tried += shard.tried
        causes.update([shard.finding.cause] if shard.finding else [])
    yield paragraph(f"""{tried.total():,} games are generated as by [`verify fuzz`](fuzzing.md), and played against the
        worst outcomes. Each figure is counted again in plain fractions. {causes.total()} fail.""")
    if causes:
        yield table(["failure", "games"], causes.most_common())

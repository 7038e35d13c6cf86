"""Which outcome a label stands for. A label is a column's name, a dictionary's key or an entry of an index."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from operator import eq
from os.path import commonprefix
from string import ascii_lowercase

from verify.kernel.errors import BadInput, quoted
from verify.kernel.exact.numbers import Rational
from verify.tables.cells import folded, number_if_any

# A sign belongs to a number only where it cannot be a hyphen.
_WORD = re.compile(r"(?:(?<![^\W_])-)?\d+(?:\.\d+)?|[A-Z]?[^\W\d_A-Z]+|[A-Z]+(?![a-z])")
_PROBABILITY_WORDS = frozenset(
    """p pr prob probs proba probability probabilities pred predict predicted prediction forecast chance score
    pct percent odds class label y hat of is""".split()  # noqa: SIM905
)
_NEGATIONS = frozenset(("no", "not", "non"))
_HAPPENED = frozenset(("y", "t", "pos", "positive", "win", "won", "success"))
_DID_NOT = frozenset(("n", "f", "neg", "negative", "loss", "lose", "lost", "failure", "fail"))

Pairs = dict[int, int]  # a label's position -> its outcome's position


def positions(size: int) -> tuple[str, ...]:
    """The labels of something that has none of its own, such as an array."""
    return tuple(map(str, range(size)))


def words(name: str) -> list[str]:
    return [word.casefold() for word in _WORD.findall(name)]


def stems(labels: Sequence[str]) -> list[str]:
    """What tells the labels apart: dry and rain in p_dry and p_rain; H, D and A in PSH, PSD and PSA."""
    found = [list(_WORD.finditer(label)) for label in labels]
    if len(labels) < 2 or not all(found):
        return list(labels)
    for end in (0, -1):
        while all(own[1:] for own in found) and len({own[end][0].casefold() for own in found}) == 1:
            for own in found:
                del own[end]
    cut = [label[own[0].start() : own[-1].end()] for label, own in zip(labels, found, strict=True)]
    shared = commonprefix(cut)  # noqa: RUF071 (these are not paths)
    rests = [label[len(shared) :] for label in cut]
    is_prefix = shared.casefold() in _PROBABILITY_WORDS or (shared.isalpha() and set(map(len, rests)) == {1})
    if is_prefix and all(rests):
        cut = rests
    return cut if len(set(cut)) == len(cut) else list(labels)


def _meaning(name: str) -> str | Rational:
    """What stays the same in Home win and home_win, or in 1, 1.0, true and yes."""
    number = number_if_any(name)
    return " ".join(folded(name).replace("_", " ").split()) if number is None else number


def _meaning_as_text(name: str) -> str:
    """Texts compare many times as fast as fractions, and a thousand labels meet a thousand outcomes."""
    return repr(_meaning(name))


def _are_same(label: str, outcome: str) -> bool:
    return _meaning(label) == _meaning(outcome)


def _one_abbreviates(label: str, outcome: str) -> bool:
    """As H does home, and home does home win."""
    short, long = sorted((folded(label), folded(outcome)), key=len)
    if number_if_any(short) is not None or _NEGATIONS & {*words(long)} != _NEGATIONS & {*words(short)}:
        return False
    return bool(words(short)) and (long.startswith(short) or set(words(short)) <= set(words(long)))


def _add_pairs(pairs: Pairs, labels: Sequence[str], outcomes: Sequence[str], fits: Callable[[str, str], bool]) -> None:
    """Of the labels and outcomes still free, pairs those that fit each other and nothing else."""
    free = sorted(set(range(len(outcomes))) - set(pairs.values()))
    fitting = {i: [w for w in free if fits(label, outcomes[w])] for i, label in enumerate(labels) if i not in pairs}
    wanted = Counter(w for candidates in fitting.values() for w in candidates)
    pairs |= {i: own[0] for i, own in fitting.items() if len(own) == 1 and wanted[own[0]] == 1}


def match_labels(labels: Sequence[str], outcomes: Sequence[str]) -> list[int] | None:
    """The position of each label's outcome, or None if the labels say nothing against the outcomes' order.

    Labels that contradict that order, and do not settle another, are refused.
    """
    listed, in_order = quoted(",".join(labels)), list(range(len(outcomes)))
    if len(labels) != len(outcomes):
        raise BadInput(f"{listed} is not one column for each of the outcomes ({', '.join(outcomes)})")
    ours, theirs = stems(labels), stems(outcomes)
    pairs: Pairs = {}
    _add_pairs(pairs, labels, outcomes, eq)
    for left, right in ((labels, outcomes), (ours, outcomes), (labels, theirs), (ours, theirs)):
        _add_pairs(pairs, list(map(_meaning_as_text, left)), list(map(_meaning_as_text, right)), eq)
    named = len(pairs)
    if named < len(labels):
        if sorted(labels) == sorted(positions(len(labels))):  # an array's positions, perhaps shuffled
            return None if tuple(labels) == positions(len(labels)) else list(map(int, labels))
        if _only_count(ours):
            return None
        _add_pairs(pairs, ours, theirs, _one_abbreviates)
    elif tuple(labels) == positions(len(labels)) and any(i != w for i, w in pairs.items()):
        raise BadInput(
            f"the labels {listed} may be positions or the outcomes' names, which are in another order "
            f"({', '.join(outcomes)}); list the outcomes as {listed}"
        )
    is_numbered = all(number_if_any(stem) is not None for stem in ours)
    if len(pairs) == len(labels) - 1 and (named or len(pairs) > 1) and not is_numbered:
        _add_pairs(pairs, labels, outcomes, lambda _label, _outcome: True)  # the one that is left
    if len(pairs) == len(labels):
        return [pairs[i] for i in in_order]
    is_shuffled = is_numbered and sorted(ours) == sorted(positions(len(labels)))
    if is_shuffled or any(i != w for i, w in pairs.items()):
        raise BadInput(
            f"{listed} does not look to be in the outcomes' order ({', '.join(outcomes)}); "
            "put it in that order, or name each after its outcome"
        )
    return None


def _only_count(labels: Sequence[str]) -> bool:
    """1, 2, 3 or a, b, c: such labels number the columns, unless every one of them is an outcome."""
    numbers = [number for number in map(number_if_any, labels) if number is not None]
    is_rising = len(numbers) == len(labels) and numbers == sorted(numbers)
    return is_rising or list(map(folded, labels)) == list(ascii_lowercase[: len(labels)])


def event_comes_first(pair: Sequence[str]) -> bool:
    """As in 1,0 or yes,no or win,loss or rain,no rain: the reverse of the usual order."""
    first, second = stems(pair)
    if (number_if_any(first), number_if_any(second)) in ((1, 0), (1, -1)):
        return True
    if folded(first) in _HAPPENED and folded(second) in _DID_NOT:
        return True
    return not _NEGATIONS & {*words(first)} and set(words(second)) - _NEGATIONS == set(words(first)) != {*words(second)}


def mentioned(name: str, pair: Sequence[str]) -> int | None:
    """Which of two labels occurs in a name, as rain does in rain_won. In no_rain it is the other one."""
    present, labels = set(words(name)), [set(words(stem)) for stem in stems(pair)]
    found = [w for w, own in enumerate(labels) if own and own <= present]
    found = [w for w in found if not (1 - w in found and labels[w] <= labels[1 - w])]
    if len(found) != 1:
        return None
    return 1 - found[0] if _NEGATIONS & (present - labels[found[0]]) else found[0]


def named_outcome(label: str, pair: Sequence[str], event: str = "") -> int | None:
    """Which of two outcomes a lone forecast is for, if its label says so and nothing else, as prob_0 and p_dry do.

    `event` is the name of the outcome's column, as rain is for p_no_rain.
    """
    outcomes = stems(pair)
    padding = (_PROBABILITY_WORDS | set(words(event))) - {word for name in outcomes for word in words(name)}
    rest = " ".join(word for word in words(label) if word not in padding)
    if not rest or (label.isdigit() and tuple(pair) == positions(2)):  # a bare 0 is a column's position
        return None
    negation, _, negated = rest.partition(" ")
    if rest in _NEGATIONS and tuple(pair) == positions(2):
        return 0
    for fits in (_are_same, _one_abbreviates):
        for text, is_negated in [(rest, False), *[(negated, True)] * (negation in _NEGATIONS)]:
            found = [w for w in (0, 1) if fits(text, outcomes[w]) or fits(text, pair[w])]
            if len(found) == 1 and (fits is _are_same or " " not in text):
                return found[0] ^ is_negated
    return None


def lone_outcome(label: str, pair: Sequence[str], event: str = "") -> int:
    """The outcome that a lone probability is for: the one that its label names, or else the second."""
    if (named := named_outcome(label, pair, event)) is not None:
        return named
    first, second = map(quoted, pair)
    hinted = None if number_if_any(pair[0]) is not None else mentioned(label, pair)
    if hinted == 0:
        raise BadInput(
            f"a single column is the probability of the second outcome, {second}, but "
            f"{quoted(label)} is named after the first; swap the outcomes, or give one column for each"
        )
    if hinted is None and event_comes_first(pair):
        raise BadInput(
            f"a lone probability could be for {first}, as is usual, or for the second outcome, {second}; "
            f"list the outcomes as {quoted(f'{pair[1]},{pair[0]}')} if it is for {first}, "
            "or label it with its outcome's name"
        )
    return 1

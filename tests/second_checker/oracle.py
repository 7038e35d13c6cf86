"""Judges the claims of a proof certificate by what its statements mean, and reads no step of a proof.

What is claimed as proved is tried at many points, or in short plays. A witness is replayed.
"""

import json
import random
from fractions import Fraction
from functools import lru_cache
from itertools import product

from second_checker.naive_approach import VectorGame, mixed
from second_checker.naive_numbers import NoOpinion, dot, need, setting, whole
from second_checker.oracle_lemmas import Lemma
from second_checker.oracle_plays import Algorithm, Sceptic
from second_checker.oracle_points import Sampler, as_list, read_point

OPEN_SIZES = [1, 2, 3]
EXISTENCE = ("hypotheses can be met", "a first round can be played", "the target is not empty")


class Target:
    """Whether every mixed action of the opponent's has a reply. That is tried only where we have two actions."""

    def __init__(self, body, sizes):
        self.game = VectorGame(body)

    def has_reply(self, q):
        low, high = 0, 1
        first, second = (mixed(q, row) for row in self.game.payoff)
        for normal, bound in zip(self.game.normals, self.game.bounds, strict=True):
            slope, room = dot(normal, second) - dot(normal, first), bound - dot(normal, first)
            if slope > 0:
                high = min(high, room / slope)
            elif slope < 0:
                low = max(low, room / slope)
            elif room < 0:
                return False
        return low <= high

    def failures(self, sampler):
        if self.game.actions != 2:
            raise NoOpinion("more than two actions")
        for _ in range(20):
            weights = [Fraction(sampler.rng.randint(0, 4)) for _ in range(self.game.replies)]
            if any(weights) and not self.has_reply(q := [x / sum(weights) for x in weights]):
                yield "approachable", q

    def refuted_by(self, witness):
        counts = {"q": self.game.replies, "multiplier": len(self.game.bounds)}
        q, multipliers = ([witness["point"].get(f"{x}[{i}]", 0) for i in range(n)] for x, n in counts.items())
        self.game.separation({"q": q, "multipliers": multipliers})
        return {"approachable"}

    def is_met_by(self, witness):
        point = read_point(witness["point"])
        total = [point.get(f"total[{i}]", 0) for i in range(len(self.game.normals[0]))]
        return all(dot(row, total) <= bound for row, bound in zip(self.game.normals, self.game.bounds, strict=True))


THEOREMS = {"lemma": Lemma, "algorithm": Algorithm, "continuous": Sceptic, "randomized": Sceptic}
THEOREMS |= {"approach": Target, "regret": Target}


def instances(body, open_sizes=None):
    """The theorem at each choice of its sizes, with what its obligations' names then start with."""
    sizes = body.get("sizes", {}) | body.get("sceptic", {}).get("sizes", {})
    choices = {name: OPEN_SIZES if value == "any" else as_list(value) for name, value in sizes.items()}
    if body.get("outcomes") == "any":
        choices["M"] = [size + 1 for size in OPEN_SIZES[:2]]
    listed = [name for name in sizes if sizes[name] != "any"]
    if open_sizes is not None:
        choices |= {name: [whole(open_sizes[name], min(choices[name]))] for name in choices if name not in listed}
    for values in product(*choices.values()):
        chosen = dict(zip(choices, map(setting, values), strict=True))
        yield "".join(f"{name} = {chosen[name]}: " for name in listed), THEOREMS[body["kind"]](body, chosen)


@lru_cache(maxsize=1000)
def false_obligations(body_text):
    sampler, found = Sampler(random.Random(0), body_text), {}
    for prefix, theorem in instances(json.loads(body_text)):
        for name, where in theorem.failures(sampler):
            found.setdefault(prefix + name, str(where))
    return found


def replay(body, name, witness):
    if "using " in name.split(": ")[0] or ": using " in name or "referee: " in name:
        return replay_used(body, name, witness)
    for prefix, theorem in instances(body, witness.get("sizes", {})):
        if name.removeprefix(prefix) in EXISTENCE and name.startswith(prefix):
            return need(theorem.is_met_by(witness), f"{name}: the witness does not meet them")
        if name.startswith(prefix) and not name.endswith(EXISTENCE):
            return need(
                name.removeprefix(prefix) in theorem.refuted_by(witness), f"{name}: the witness refutes nothing"
            )
    return need(False, f"{name}: no such obligation")


def replay_used(body, name, witness):
    """Only for a lemma that is used directly, and has no sizes."""
    for position, use in enumerate(body.get("using", []), 1):
        _, is_it, rest = name.partition(f"using {position} ({use['name']}): ")
        if is_it and "lemma" in use and not use["lemma"].get("sizes"):
            return replay(use["lemma"], rest, witness)
    raise NoOpinion("a witness against the referee, or against a lemma with sizes that is used")


def require_grounds(claim, obligations, record):
    """A proof rests on proved obligations, and has the grade `smt` if anything that it rests on has."""
    need(record, f"{claim['name']} has no record")
    grounds = [obligations[name] for name in record.get("assuming", [])]
    need(all(each["verdict"] == "proved" for each in grounds), f"{claim['name']} assumes what is not proved")
    asks_z3 = {"rule": "smt"} in record.get("steps", []) or any(each["grade"] == "smt" for each in grounds)
    need(claim["grade"] == "smt" or not asks_z3, f"{claim['name']} rests on z3")


def check_spec(body, records, claims):
    obligations = {each["name"]: each for each in claims["obligations"]}
    verdicts = {each["verdict"] for each in claims["obligations"]}
    need(claims["verdict"] != "proved" or verdicts == {"proved"}, "proved, though an obligation is not")
    need(claims["verdict"] != "refuted" or "refuted" in verdicts, "refuted, though no obligation is")
    for name, each in obligations.items():
        if each["verdict"] == "proved":
            require_grounds(each, obligations, records.get(name))
        if each["verdict"] == "refuted" or (each["verdict"] == "proved" and name.endswith(EXISTENCE)):
            need("witness" in records.get(name, {}), f"{name} has no witness")
            replay(body, name, records[name]["witness"])
    if "proved" in verdicts:
        for name, where in false_obligations(json.dumps(body)).items():
            need(name in obligations, f"{name} is false at {where}, and is no obligation")
            need(obligations[name]["verdict"] != "proved", f"{name} is claimed as proved, and is false at {where}")


def check(statement, records, claims):
    """Raises Invalid at a claim that is shown to be false. The certificate is taken to be well formed."""
    need(
        claims["verdict"] != "proved" or all(x["verdict"] == "proved" for x in claims["specs"]), "a spec is not proved"
    )
    for position, (spec, claimed) in enumerate(zip(statement["specs"], claims["specs"], strict=True)):
        own = sorted((x for x in records if x["spec"] == position), key=lambda x: "witness" in x)  # a witness prevails
        check_spec(spec["body"], {x["obligation"]: x for x in own}, claimed)

"""Steps from papers on online learning and concentration, with no hints. They are model-written, from memory."""

import statistics
import time
from collections.abc import Iterator

from timing import Run, paragraph, table

import verify

_SECONDS = 20
_UNIT, _OPEN_UNIT = "0 <= {0} <= 1", "0 < {0} < 1"
P, Q = _OPEN_UNIT.format("p"), _OPEN_UNIT.format("q")
KL = "(p*log(p/q) + (1 - p)*log((1 - p)/(1 - q)))"
SIMPLEX = ["all(v > 0 for v in w)", "sum(w) == 1"]

# name: variables, hypotheses, claim
LEMMAS = {
    "upper Chernoff exponent": ("d", ["d >= 0"], "(1 + d)*log(1 + d) - d >= d**2/(2 + d)"),
    "Topsøe's bound on log": ("x", ["x >= 0"], "log(1 + x) <= x*(6 + x)/(6 + 4*x)"),
    "exp below a quadratic": ("x", ["x <= 1.79"], "exp(x) <= 1 + x + x**2"),
    "exp and the exp of a square": ("x", [], "exp(x) <= x + exp(x**2)"),
    "entropy above a parabola": ("p", [P], "-p*log(p) - (1 - p)*log(1 - p) >= 4*log(2)*p*(1 - p)"),
    "entropy below a root": ("p", [P], "-p*log(p) - (1 - p)*log(1 - p) <= 2*log(2)*sqrt(p*(1 - p))"),
    "the sub-gamma inverse": ("u", ["u >= 0"], "1 + u - sqrt(1 + 2*u) >= u**2/(2*(1 + u))"),
    "a chi-square moment": ("t", ["0 <= t < 1/2"], "-t - log(1 - 2*t)/2 <= t**2/(1 - 2*t)"),
    "log cosh from below": ("x", [], "log(cosh(x)) >= x**2/2 - x**4/12"),
    "Bennett's h above a log": ("u", ["u >= 0"], "(1 + u)*log(1 + u) - u >= u*log(1 + u)/2"),
    "softplus below a parabola": ("z", [], "log(1 + exp(z)) <= log(2) + z/2 + z**2/8"),
    "Squint's step": ("x", ["x >= -1/2"], "exp(x - x**2) <= 1 + x"),
    "KL below chi-square": ("p q", [P, Q], f"{KL} <= (p - q)**2/(q*(1 - q))"),
    "KL below the log of chi-square": ("p q", [P, Q], f"{KL} <= log(p**2/q + (1 - p)**2/(1 - q))"),
    "KL and a rare event": ("p q", [P, Q], f"{KL} >= p*log(1/q) - log(2)"),
    "KL above a Poisson's": ("p q", [P, Q], f"{KL} >= p*log(p/q) + q - p"),
    "Fenchel-Young for exp": ("x y", ["y > 0"], "x*y <= exp(x) + y*log(y) - y"),
    "the logarithmic mean": ("a b", ["0 < a < b"], "sqrt(a*b) <= (b - a)/(log(b) - log(a)) <= (a + b)/2"),
    "Bernoulli's inequality": ("x r", ["x > -1", _UNIT.format("r")], "(1 + x)**r <= 1 + r*x"),
    "a power below exp": ("x n", ["n > 0", "x > -n"], "(1 + x/n)**n <= exp(x)"),
    "a log-determinant step": ("s a", ["s > 0", "a >= 0"], "a/(s + a) <= log(s + a) - log(s)"),
    "Exp3's step": ("e x", ["e > 0", "x >= 0"], "exp(-e*x) <= 1 - e*x + e**2*x**2/2"),
    "implicit exploration": ("z", ["z >= 0"], "z/(1 + z/2) <= log(1 + z)"),
    "the logistic loss is smooth": (
        "x y",
        [],
        "log(1 + exp(y)) <= log(1 + exp(x)) + (y - x)/(1 + exp(-x)) + (y - x)**2/8",
    ),
    "the square loss is exp-concave": (
        "a b",
        [_UNIT.format("a"), _UNIT.format("b")],
        "exp(-b**2/2) <= exp(-a**2/2)*(1 - a*(b - a))",
    ),
    "a sub-Bernoulli step": (
        "x m t",
        [_UNIT.format("x"), _OPEN_UNIT.format("m")],
        "exp(t*x)/(1 - m + m*exp(t)) <= 1 + (x - m)*(exp(t) - 1)/(1 - m + m*exp(t))",
    ),
    "weighted means": ("a b r", ["a > 0", "b > 0", _UNIT.format("r")], "a**r*b**(1 - r) <= r*a + (1 - r)*b"),
    "entropy of three outcomes": ("w[3]", SIMPLEX, "-sum(v*log(v) for v in w) <= log(3)"),
    "Gibbs' variational principle": (
        "w[3] x[3]",
        SIMPLEX,
        "sum(w[i]*(x[i] - log(w[i])) for i in range(3)) <= log(sum(exp(v) for v in x))",
    ),
    "Hedge's second-order step": (
        "e w[2] x[2]",
        ["e > 0", *SIMPLEX, "all(v >= 0 for v in x)"],
        "log(sum(w[i]*exp(-e*x[i]) for i in range(2))) <= sum(w[i]*(e**2*x[i]**2/2 - e*x[i]) for i in range(2))",
    ),
}


def section(run: Run) -> Iterator[str]:
    seconds, unproved = [], []
    for name, (variables, assume, claim) in list(LEMMAS.items())[: run.scaled(len(LEMMAS))]:
        spec = {"kind": "lemma", "variables": variables.split(), "assume": assume, "claim": claim}
        start, result = time.perf_counter(), verify.prove(spec, timeout=_SECONDS, report=False)
        if result.verdict == "proved":
            seconds.append((time.perf_counter() - start, all(x["grade"] == "kernel" for x in result.obligations)))
        else:
            unproved.append(f"{name} ({result.verdict})")
    yield paragraph(f"""The lemmas of `benchmarks/field_lemmas.py`, through `verify.prove` with no hints and
        {_SECONDS} s each. Not proved: {"; ".join(unproved) or "none"}.""")
    times, is_kernel = zip(*seconds, strict=True)
    row = [len(seconds) + len(unproved), len(seconds), sum(is_kernel), statistics.median(times), max(times)]
    yield table(["lemmas", "proved", "with grade `kernel`", "median s", "slowest s"], [row])

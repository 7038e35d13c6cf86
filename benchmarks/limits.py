"""Inputs just past each limit of docs/limits.md."""

import gzip
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import polars
from capped import Case

import verify

COLUMNS = "--forecast p --outcome y"
PLAY = "certify spec.toml --rounds 99"
ROWS = 10**7


def staking(stake: str, epsilon: object = "1e-9", **sceptic: Any) -> dict[str, Any]:
    """The file of a Sceptic that stakes so much on the second outcome."""
    return {"spec.toml": {"kind": "continuous", "epsilon": epsilon, "sceptic": {"move": f"{stake}*(y-p)", **sceptic}}}


def grouped(groups: int, repeats: int = 1) -> str:
    """Only the last row has the last group."""
    return "p,y,g\n" + "".join(f"0.5,{g % 2},{g}\n" for g in range(groups - 1)) * repeats + "0.5,1,last\n"


def with_forecasters(count: int) -> tuple[str, dict[str, str]]:
    """The options, and the file."""
    names = [f"p{i}" for i in range(count)]
    table = ",".join(["y", *names]) + "\n" + "".join(f"{y}{',0.5' * count}\n" for y in (0, 1) * 10)
    return "t.csv --outcome y --forecast " + " --forecast ".join(names), {"t.csv": table}


def with_outcomes(count: int) -> tuple[str, dict[str, str]]:
    """The options, and the file."""
    names = ",".join(f"o{i}" for i in range(count))
    table = f"y,{names}\n" + "".join(f"o{i}{f',1/{count}' * count}\n" for i in range(count))
    return f"t.csv --outcome y --forecast {names}", {"t.csv": table}


def _certificate(old: str, new: str) -> dict[str, str]:
    """Of one round, with a part of its text replaced."""
    with tempfile.TemporaryDirectory() as out:
        verify.certify(staking("(1/2-p)")["spec.toml"], rounds=1, out=out, report=False)
        return {"c.jsonl": Path(out, "certificate.jsonl").read_text().replace(old, new, 1)}


def _formulas_and_numbers() -> Iterator[Case]:
    unrolled = "sum(p*i*j for i in range(999) for j in range(10**9))"
    for what, stake, message in [
        ("a formula of 10,001 characters", "p".ljust(10_001 - len("*(y-p)")), "10,000 characters"),
        ("a formula 161 deep", "abs(" * 161 + "p" + ")" * 161, "160 levels"),
        ("a formula 4,000 deep", "(" * 4_000 + "p" + ")" * 4_000, "160 levels"),
        ("an exponent of 65", "p**65", "limit of 64"),
        ("a formula of degree 4,096", "(p**64)**64", "limit of 1,024"),
        ("10¹² nodes unrolled", unrolled, "300,000 nodes"),
        ("a literal of 1,001 digits", "1" * 1_001, "1,000 digits"),
        ("a literal of 5,000 digits", "1" * 5_000, "1,000 digits"),
        ("a literal of 1e401", "1e401", "±400"),
        ("a constant past 65,536 bits", "((9**64)**64)**64", "65,536 bits"),
    ]:
        yield Case(what, PLAY, message, staking(stake))
    small = {"t.csv": grouped(30)}
    for verb in ("prove spec.toml", "fuzz spec.toml", f"audit spec.toml t.csv {COLUMNS}"):
        yield Case(f"10¹² nodes: {verb.split()[0]}", verb, "300,000 nodes", staking(unrolled) | small)
    yield Case("10¹² nodes in --where", f"audit t.csv {COLUMNS} --where '{unrolled}'", "300,000 nodes", small)
    squaring = staking("0", state={"m": 3}, update={"m": "m*m"}) | small
    for verb in (PLAY, f"audit spec.toml t.csv {COLUMNS}"):
        message = "m has grown past the limit of 65,536 bits; round it in its update, as in cut"
        yield Case(f"a state past 65,536 bits: {verb.split()[0]}", verb, message, squaring)
    roots = staking("(m-p*p)", 0, state={"m": "1/2"}, update={"m": "p"})
    yield Case("an algebraic forecast of degree 128", PLAY, "degree 64", roots)
    halving = {"spec.toml": {"kind": "randomized", "schedule": "halving"}}
    yield Case("32,769 rounds of halving", "certify spec.toml --rounds 32769", "limit of 32,768", halving)
    yield Case("1,001 groups", f"certify t.csv {COLUMNS} --group g", "1,000 groups", {"t.csv": grouped(1_001)})
    options, files = with_forecasters(101)
    yield Case("101 forecasters", f"audit {options}", "limit of 100", files)
    options, files = with_outcomes(13)
    yield Case("13 outcomes with no slack", f"certify {options} --epsilon 0", "limit of 12", files)
    options, files = with_outcomes(101)
    yield Case("101 outcomes", f"certify {options}", "limit of 100", files)
    for what, cell, message in [
        ("1,001 digits", "0." + "1" * 1_001, "1,000 digits"),
        ("a million digits", "0." + "1" * 10**6, "131,072 characters"),
        ("1e-401", "1e-401", "±400"),
    ]:
        yield Case(f"a cell of {what}", f"audit t.csv {COLUMNS}", message, {"t.csv": f"p,y\n{cell},1\n"})
    for command in ("certify --rounds 1 --epsilon", "check t.csv --epsilon", f"audit t.csv {COLUMNS} --alpha"):
        yield Case(f"an option of 1e-999999999: {command.split()[0]}", f"{command} 1e-999999999", "±400", small)
    for verb, what, old, new, message in [
        ("check", "1e-999999999", '"0.5"', '"1e-999999999"', "±400"),
        ("check", "a million digits", '"0.5"', f'"0.{"5" * 10**6}"', "20,000 digits"),
        ("report", "10¹² nodes", "(1/2-p)", unrolled, "300,000 nodes"),
    ]:
        yield Case(f"a certificate with {what}: {verb}", f"{verb} c.jsonl", message, _certificate(old, new), "invalid")


def _wide_table(count: int) -> dict[str, str]:
    """With so many further columns, x0, x1 and so on."""
    header = ",".join(["p,y", *(f"x{i}" for i in range(count))])
    return {"t.csv": header + "\n" + "".join(f"0.5,{y}{f',{y + 2}' * count}\n" for y in (0, 1, 1, 0))}


def _repeated(flag: str, count: int) -> str:
    return " ".join(f"{flag} x{i}" for i in range(count))


def _long_table(header: str, rows: Iterator[str]) -> dict[str, str]:
    return {"t.csv": "\n".join([header, *rows]) + "\n"}


def _tables() -> Iterator[Case]:
    audit, small = f"audit t.csv {COLUMNS}", {"t.csv": grouped(30)}
    yield Case("21 group columns", f"{audit} {_repeated('--group', 21)}", "limit of 20", _wide_table(21))
    yield Case("201 features", f"{audit} {_repeated('--feature', 201)}", "limit of 200", _wide_table(201))
    labels = _long_table("p,y,x", (f"0.5,{i % 2},label {i}" for i in range(1_001)))
    yield Case("a feature with 1,001 labels", f"{audit} --feature x", "limit of 1,000", labels)
    options, files = with_outcomes(1_001)
    yield Case("1,001 outcomes in an audit", f"audit {options}", "limit of 1,000", files)
    yield Case("a count of 10⁹ + 1", f"{audit} --count n", "to 1,000,000,000", {"t.csv": "p,y,n\n0.5,1,1000000001\n"})
    yield Case("a lag of 1,001", f"{audit} --lag 1001", "to 1,000", small)
    models = _long_table("task,model,p,y", (f"{task},m{i},0.5,{task}" for task in (0, 1) for i in range(101)))
    yield Case("101 models in a long table", f"compare t.csv {COLUMNS} --model model", "limit of 100", models)
    levels = _long_table("task,level,p,y", (f"0,{i / 2_000},{i},5" for i in range(1, 1_002)))
    yield Case("1,001 levels", f"{audit} --level level", "limit of 1,000", levels)
    sparse = _long_table("task,model,level,p,y", (f"{i},m{i % 100},{(i % 999 + 1) / 1_000},1,5" for i in range(999)))
    yield Case("10⁸ cells in a long table", f"{audit} --level level --model model", "limit of 50,000,000", sparse)
    huge = _long_table("task,model,level,p,y", (f"0,{model},0.5,1e19,5" for model in "ab"))
    yield Case("a quantile of 10¹⁹", f"compare t.csv {COLUMNS} --level level --model model", "10^18", huge)
    groups = _long_table("task,g,model,p,y", (f"{g},{g},m{i},0.5,{g % 2}" for g in range(10) for i in range(100)))
    yield Case("54,450 intervals", f"compare t.csv {COLUMNS} --model model --group g", "limit of 50,000", groups)


def _games() -> Iterator[Case]:
    def inputs(count: int) -> dict[str, list[int]]:
        return {f"x{i}": [0, 1] for i in range(count)}

    def kernel(**settings: Any) -> dict[str, Any]:
        return {"kind": "continuous", "sceptic": {"use": "kernel", "inputs": inputs(1), **settings}}

    in_range = {"kind": "decision", "outcomes": {"range": [0, 1]}, "loss": "square"}
    named = {"kind": "decision", "outcomes": ["a", "b"], "inputs": inputs(1)}
    predictor = {"kind": "predictor", "bits": 3, "language": "x[0] == 1", "size": 4}
    corner = {"normals": [[1] * 51], "bounds": [1]}
    nested = "[" * 9 + "0" + "]" * 9
    for what, spec, message in [
        ("100,001 numbers of state", staking("0", state={"m": [0] * 100_001})["spec.toml"], "limit of 100,000"),
        ("a state nested 9 deep", staking("0", state={"m": nested})["spec.toml"], "limit of 8"),
        ("a kernel of too many features", kernel(inputs=inputs(20), degree=6, products=True), "limit of 2,000"),
        ("11 grids", kernel(grids=11), "to 10"),
        ("a memory of 2,001", kernel(kernel="1 + p * p2", memory=2_001), "to 2,000"),
        ("13 named actions", named | {"actions": list("abcdefghijklm"), "loss": [[0, 1]] * 13}, "limit of 12"),
        ("21 inputs to a decision", in_range | {"inputs": inputs(21)}, "limit of 20"),
        ("101 listed actions", in_range | {"actions": [f"{i}/100" for i in range(101)]}, "limit of 100"),
        ("51 rules", in_range | {"rules": {f"r{i}": "0" for i in range(51)}}, "limit of 50"),
        ("21 Lipschitz constants", in_range | {"lipschitz": list(range(1, 22))}, "limit of 20"),
        (
            "260,100 payoffs",
            {"kind": "approach", "payoff": [[[0] * 51] * 51] * 100, "target": corner},
            "limit of 250,000",
        ),
        (
            "swap regret of 100 actions",
            {"kind": "regret", "regret": "swap", "loss": [[0] * 100] * 100},
            "limit of 250,000",
        ),
    ]:
        yield Case(what, PLAY, message, {"spec.toml": spec})
    for what, spec, message in [
        ("a predictor on 7 bits", predictor | {"bits": 7}, "to 6"),
        ("a predictor of 31 gates", predictor | {"size": 31}, "to 30"),
        ("a matrix of 1,001 rows", {"kind": "matrix", "loss": [[0]] * 1_001}, "limit of 1,000"),
        ("experts for 50,001 rounds", {"kind": "experts", "rounds": 50_001, "count": 2}, "to 50,000"),
        ("3⁹⁹⁹⁹ experts", {"kind": "experts", "rounds": 10, "count": "3**9999"}, 'to "2**10000"'),
        ("a class of experts for 23 rounds", {"kind": "experts", "rounds": 23, "experts": [0, 1]}, "to 22"),
    ]:
        yield Case(what, "certify spec.toml", message, {"spec.toml": spec})


def _lemmas() -> Iterator[Case]:
    def lemma(variable: str, claim: str, **keys: Any) -> dict[str, Any]:
        return {"kind": "lemma", "variables": [variable], "claim": claim, **keys}

    def nested_sums(depth: int, term: str) -> str:
        return "sum(" * depth + term + "".join(f" for i{level} in range(N))" for level in range(depth)) + " >= 0"

    any_size = {"sizes": {"N": "any"}}
    eight_factors = "*".join(f"x[i{level}]" for level in range(8))
    for what, spec, message in [
        ("a vector of 1,001", lemma("x[1001]", "x[0] >= 0"), "to 1,000"),
        ("a table of 10⁶ entries", lemma("x[1000][1000]", "x[0][0] >= 0"), "or of 100,000"),
        ("101 choices of sizes", lemma("x[N]", "x[0] >= 0", sizes={"N": list(range(1, 102))}), "limit of 100"),
        ("5 indices on a variable", lemma("x" + "[N]" * 5, "1 >= 0", **any_size), "limit of 4"),
        ("sums nested 33 deep", lemma("x[N]", nested_sums(33, "x[i0]"), **any_size), "limit of 32"),
        ("a sum that reads 7 outer indices", lemma("x[N]", nested_sums(8, eight_factors), **any_size), "limit of 6"),
    ]:
        yield Case(what, "prove spec.toml", message, {"spec.toml": spec})
    chain = {f"{i}.toml": lemma("x", "x*x >= 0", using=[{"lemma": f"{i + 1}.toml"}]) for i in range(10)}
    yield Case("`using` 10 deep", "prove 0.toml", "limit of 8", chain | {"10.toml": lemma("x", "x*x >= 0")})
    squares = lemma("x[N]", "sum((x[i] - x[j])**2 for i in range(N) for j in range(N)) >= 0", **any_size)
    user = lemma("x[1000]", "x[0] >= 0", using=[{"lemma": "squares.toml", "with": {"N": 1_000}}])
    yield Case(
        "a used sum of 10⁶ terms", "prove spec.toml", "limit of 300,000", {"spec.toml": user, "squares.toml": squares}
    )


def small_cases() -> Iterator[Case]:
    for cases in (_formulas_and_numbers, _tables, _games, _lemmas):
        yield from cases()


def _write_long_table(path: Path, header: str, row: str) -> None:
    with gzip.open(path, "wt", compresslevel=1) if path.suffix == ".gz" else path.open("w") as file:
        file.write(header + row)
        file.writelines([row * 10_000] * (ROWS // 10_000))


def long_tables(folder: Path) -> Iterator[Case]:
    """Each has one row too many."""
    _write_long_table(folder / "long.csv", "p,q,y\n", "0.5,0.5,1\n")
    _write_long_table(folder / "long.csv.gz", "p,q,y\n", "0.5,0.5,1\n")
    polars.select(p=polars.repeat(0.5, ROWS + 1), y=polars.repeat(1, ROWS + 1)).write_parquet(folder / "long.parquet")
    verify.certify(None, {"p": [0.5], "y": [1]}, forecast="p", outcome="y", out=folder / "earlier", report=False)
    for what, command in [
        ("CSV", f"certify long.csv {COLUMNS}"),
        ("gzip", f"compare long.csv.gz {COLUMNS} --forecast q"),
        ("Parquet", f"audit long.parquet {COLUMNS}"),
        ("standard input", f"audit - {COLUMNS} < long.csv"),
        ("CSV", "check earlier/certificate.jsonl long.csv"),
        ("CSV", "fuzz --forecaster verify:Forecaster --data long.csv"),
    ]:
        yield Case(f"10⁷ + 1 rows, {what}: {command.split()[0]}", command, "10,000,000 rows", {})


def slow_cases(folder: Path) -> Iterator[Case]:
    _write_long_table(folder / "wide.csv.gz", "p,y" + ",x" * 10 + "\n", "0.5,1" + ',"0.12345678"' * 10 + "\n")
    yield Case("10⁷ + 1 rows, 1.4 GB of quoted cells, gzip", f"audit wide.csv.gz {COLUMNS}", "10,000,000 rows", {})
    late = {"t.csv": grouped(1_001, ROWS // 1_000 - 1)}
    yield Case("the 1,001st group in the last of 10⁷ rows", f"audit t.csv {COLUMNS} --group g", "1,000 groups", late)
    yield Case("a spec of 17 MiB", PLAY, "16,777,216 bytes", {"spec.toml": "#" * 17 * 2**20})
    long_line = _certificate('"0.5"', f'"0.5"{" " * 65 * 2**20}')
    yield Case("a certificate's line of 65 MiB", "check c.jsonl", "67,108,864", long_line, "invalid")

"""Mutation testing of the kernel, aimed at changes that could make it accept something false.

    python tools/mutate_kernel.py [file under verify/kernel ...]

Mutants are made in a scratch copy and run against tests/kernel. Survivors are printed, to be judged by
reading: some are equivalent, since a second guard refuses the same input. Size limits are not mutated.
"""

import ast
import compileall
import os
import resource
import shutil
import signal
import sys
import tempfile
from collections import Counter
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
SECONDS, MEMORY = 20, 2**31
TESTS = {  # the first prefix that fits a file picks its tests, under tests/kernel
    ("audit/", "families/auditor", "families/bettors"): ["audit"],
    ("theorems/", "approach/obligations", "proof/obligations", "proof/germs"): ["theorems"],
    tuple(f"forecasting/{name}" for name in ("obligations", "plays", "rule_lemmas", "semicontinuity")): ["theorems"],
    ("approach/", "solved/", "matrices"): ["approach", "solved"],
    ("rounds/",): ["theorems"],
    ("decisions/",): ["decisions"],
    ("proof/", "algebraic/roots"): ["proof/test_steps.py"],
    ("forecasting/rules", "betting/"): ["forecasting/test_rounds.py", "audit"],
    ("forecasting/", "families/"): ["forecasting/test_rounds.py"],
    ("",): ["test_reading.py"],
}
# These only choose stakes, and the referees test whatever bet comes of them.
STAKES = tuple(f"families/{name}.py" for name in ("accounts", "pooling", "recalibration", "auditor", "bettors"))
RULES = ("CONTINUOUS", "AUDIT", "RANDOMIZED", "APPROACH")
CASES = {  # the functions whose lists and disjunctions are goals, cells or cases
    *("by_cases", "by_disjuncts", "by_mean_value", "halves", "bisected", "split", "sign_samples", "drops"),
    *("_in_closure", "_all", "_by_induction", "in_every_round", "contradiction", "open_goals", "Lemma"),
}
DECISIONS = {  # the functions whose every condition bears on a sign, a domain or a verdict
    *("require_combination", "_nonnegative_part", "is_semidefinite", "_cleared", "_atom", "is_closed", "goal_of"),
    *("_exp", "_log", "_sqrt", "_defined_here", "_either", "domain", "selection", "grades", "_end_batch", "defence"),
}
SYMBOLS = {ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">=", ast.Eq: "==", ast.NotEq: "!="}
RARER = {"<": ["< -1 +"], ">": ["> 1 +"], "<=": ["<"], ">=": [">"], "!=": ["<", ">"]}
OFTENER = {"<": ["<="], ">": [">="], "<=": ["<= 1 +"], ">=": [">= -1 +"], "==": ["<=", ">="]}
text = ast.unparse


def tilted(node, toward):
    """(node, new text) for each way to make a condition come out as `toward` more often."""
    yield node, str(toward)
    match node:
        case ast.UnaryOp(op=ast.Not()):
            yield from list(tilted(node.operand, not toward))[1:]
        case ast.BoolOp():
            for clause in node.values:
                yield from list(tilted(clause, toward))[isinstance(node.op, ast.And) != toward :]
        case ast.Call(func=ast.Name(id="all" | "any" as name), args=[ast.GeneratorExp() as items]):
            if (name == "all") == toward:
                yield node.func, "any" if toward else "all"
            yield from list(tilted(items.elt, toward))[1:]
        case ast.Compare() if all(type(op) in SYMBOLS for op in node.ops):
            sides = [f"({text(side)})" for side in (node.left, *node.comparators)]
            links = [(a, SYMBOLS[type(op)], b) for a, op, b in zip(sides, node.ops, sides[1:], strict=False)]
            for i, (a, symbol, b) in enumerate(links):
                others = [" ".join(link) for link in links[:i] + links[i + 1 :]]
                for new in (OFTENER if toward else RARER).get(symbol, []):
                    yield node, " and ".join([f"{a} {new} {b}", *others])


def replaced(source, node, new):
    lines = source.encode().splitlines(keepends=True)
    before = b"".join(lines[: node.lineno - 1]) + lines[node.lineno - 1][: node.col_offset]
    after = lines[node.end_lineno - 1][node.end_col_offset :] + b"".join(lines[node.end_lineno :])
    return f"{before.decode()}({new}){after.decode()}"


def formula_changes(formula, is_axiom):
    """A rule is made easier to meet. An axiom is made to say more."""
    source = f"({formula})"
    tree = ast.parse(source, mode="eval").body
    changes = list(tilted(tree, not is_axiom))[1:]
    for node in ast.walk(tree):
        match node:
            case ast.Call(func=ast.Name(id="floor"), args=[x]):
                changes.append((node, f"-floor(-({text(x)}))"))
            case ast.Name(id="min" | "max"):
                yield (
                    replaced(source, node, {"min": "max", "max": "min"}[node.id])
                    .replace("(max)", "max")
                    .replace("(min)", "min")
                )
    for node, new in changes:
        yield replaced(source, node, new).replace("(any)", "any")


def changes(tree, name):
    """(class, node, new text) for each mutant of a module."""
    for node in ast.walk(tree):
        match node:
            case ast.If(body=[*_, ast.Raise() | ast.Return(value=ast.Constant(value=False)) as last]):
                if "limit" not in text(last):
                    yield from (("guard", *change) for change in tilted(node.test, False))
            case ast.Expr(value=ast.Call() as call) if "require" in text(call.func) or "_hold" in text(call.func):
                yield "guard", call, "None"
            case ast.Attribute(attr="RoundUp" | "RoundDown") if name not in STAKES:
                yield "rounding", node, "gmpy2.RoundDown" if node.attr == "RoundUp" else "gmpy2.RoundUp"
            case ast.BinOp(op=ast.FloorDiv() | ast.RShift()) if name not in STAKES:
                symbol = "//" if isinstance(node.op, ast.FloorDiv) else ">>"
                yield "rounding", node, f"-(-({text(node.left)}) {symbol} ({text(node.right)}))"
            case ast.Assign(targets=[ast.Name(id=table)]) if table in (*RULES, "AXIOMS"):
                for value in (x for d in ast.walk(node) if isinstance(d, ast.Dict) for x in d.values):
                    yield from (("formula", value, repr(x)) for x in formula_changes(value.value, table == "AXIOMS"))
            case ast.FunctionDef() | ast.ClassDef() if node.name in CASES:
                yield from (("case", *change) for inner in ast.walk(node) for change in dropped(inner))
            case ast.FunctionDef() if node.name in DECISIONS:
                for condition in (x for inner in ast.walk(node) for x in conditions(inner)):
                    yield from (("decision", condition, forced) for forced in ("True", "False"))
            case ast.Call(func=ast.Attribute(attr="literal"), args=[_, ast.Constant(), *_]):
                for relation in {">=", ">", "==", "!="} - {x.value for x in node.args[1:]}:
                    yield "guard", node, f"{text(node)[:-1]}, {relation!r})"


def conditions(node):
    match node:
        case ast.BoolOp():
            return node.values
        case ast.If(body=[ast.Raise()]):
            return []
        case ast.If() | ast.IfExp() if not isinstance(node.test, ast.BoolOp):
            return [node.test]
    return []


def dropped(node):
    match node:
        case ast.List(ctx=ast.Load(), elts=[_, _, *_] as items):
            for item in items:
                yield node, text(ast.List([x for x in items if x is not item]))
        case ast.Call(args=items) if text(node.func).endswith("or_"):
            for item in items:
                if isinstance(item, ast.Starred):
                    yield from ((item.value, f"list({text(item.value)})[{cut}]") for cut in ("1:", ":-1"))
                else:
                    yield item, "terms.FALSE"
        case ast.Return(value=ast.ListComp() as items) | ast.For(iter=ast.Tuple() as items):
            yield from ((items, f"{text(items)}[{cut}]") for cut in ("1:", ":-1"))


def passes(name):
    """Run a file's tests in a fork, which has pytest loaded and the kernel not yet."""
    if child := os.fork():
        return os.waitpid(child, 0)[1] == 0
    try:
        signal.alarm(SECONDS)
        resource.setrlimit(resource.RLIMIT_AS, (MEMORY, MEMORY))
        for stream in (1, 2):
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
        groups = next(groups for prefixes, groups in TESTS.items() if name.startswith(prefixes))
        options = ["-x", "--noconftest", "--assert=plain", "--tb=no", "--import-mode=importlib", "-pno:cacheprovider"]
        os._exit(pytest.main([*options, *(f"tests/kernel/{group}" for group in groups)]))
    finally:
        os._exit(1)


def mutate(path, name, counts):
    source = path.read_text()
    mutants = list(changes(ast.parse(source), name))
    if mutants and not passes(name):
        sys.exit(f"the tests of {name} fail with no mutation")
    for kind, node, new in mutants:
        mutant = replaced(source, node, new)
        compile(mutant, name, "exec")  # a syntax error must not count as a kill
        path.write_text(mutant)
        survived = passes(name)
        counts[kind, "survived" if survived else "killed"] += 1
        if survived:
            print(f"{name}:{node.lineno} {kind}: {text(node)[:90]}  ->  {new[:140]}", flush=True)
    path.write_text(source)


def main(names):
    os.nice(10)
    os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    for module in ("flint", "gmpy2", *(f"_pytest.{x}" for x in sys.modules["_pytest.config"].default_plugins)):
        __import__(module)  # once, not in every fork
    counts = Counter()
    with tempfile.TemporaryDirectory() as scratch:
        for folder in ("verify", "tests/kernel"):
            shutil.copytree(ROOT / folder, Path(scratch, folder), ignore=shutil.ignore_patterns("__pycache__"))
        os.chdir(scratch)
        compileall.compile_dir(".", quiet=1)
        sys.dont_write_bytecode = True
        sys.path.insert(0, scratch)
        kernel = Path("verify/kernel")
        for name in names or sorted(path.relative_to(kernel).as_posix() for path in kernel.rglob("*.py")):
            mutate(kernel / name, name, counts)
    print(f"{counts.total()} mutants:", ", ".join(f"{' '.join(key)} {n}" for key, n in sorted(counts.items())))


if __name__ == "__main__":
    main(sys.argv[1:])

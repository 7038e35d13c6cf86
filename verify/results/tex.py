"""proof.tex: the written proofs as a LaTeX document that needs only amsmath and amssymb."""

from collections.abc import Iterator, Sequence

from verify.results.prose import Line, Math, WrittenProof, lines_for_each, punctuated
from verify.results.section import Theorem
from verify.results.tex_formulas import tex_formula, tex_text
from verify.results.wording import plural

_PREAMBLE = r"""% Written by verify, from the steps that its kernel checked.
\documentclass{article}
\usepackage{amsmath,amssymb}
\setlength{\parindent}{0pt}
\setlength{\parskip}{1ex}
\addtolength{\textwidth}{3cm}
\addtolength{\oddsidemargin}{-1.5cm}
% A displayed formula that may break across lines.
\newcommand{\shown}[1]{\par{\leftskip=2em\lineskip=1ex\lineskiplimit=1ex$\displaystyle #1$\par}}
\begin{document}
\raggedright"""
_LONGEST_FORMULA = 2_000
_SCOPE = {"source": "Source", "finite_form": "Checked", "limit": "Not checked"}


def document(theorems: Sequence[Theorem]) -> str:
    room = lines_for_each(len(theorems))
    paragraphs = [paragraph for theorem in theorems for paragraph in _section(theorem, room)]
    return "\n\n".join([_PREAMBLE, *paragraphs, "\\end{document}\n"])


def _section(theorem: Theorem, room: int) -> Iterator[str]:
    yield rf"\section*{{{tex_text(theorem.about.get('title', theorem.name))}}}"
    yield tex_text(theorem.about.get("statement", ""))
    for label, text in theorem.extent.items():
        yield rf"\textbf{{{tex_text(label)}:}} {tex_text(text)}"
    for role, stated in theorem.formulas:
        is_shown = len(str(stated)) <= _LONGEST_FORMULA
        formula = f"${tex_formula(stated)}$" if is_shown else "too long; see the certificate"
        yield rf"\textbf{{{tex_text(role)}}}\quad {formula}"
    yield rf"\textbf{{Verdict: {theorem.verdict}.}} {tex_text(' '.join(theorem.conditions))}"
    if theorem.test:
        yield rf"\textbf{{Test.}} {tex_text(theorem.test)}"
    if by_z3 := sum(entry["grade"] == "smt" for entry in theorem.obligations):
        yield f"For {plural(by_z3, 'obligation')}, the proof rests on the word of the solver z3 (grade smt)."
    for key, label in _SCOPE.items():
        if key in theorem.about:
            yield rf"\textbf{{{label}:}} {tex_text(theorem.about[key])}"
    for verdict in ("refuted", "unknown"):
        if names := [entry["name"] for entry in theorem.obligations if entry["verdict"] == verdict]:
            yield f"Obligations that are {verdict}: {tex_text('; '.join(names))}."
    if theorem.verdict == "error":
        yield "Nothing meets its hypotheses, so it says nothing."
        return
    proofs, left_out = theorem.written(room)
    for proof in proofs:
        yield from _proof(proof)
    if left_out:
        yield f"Proved in the certificate, and not written out here: {plural(left_out, 'obligation')}."


def _proof(proof: WrittenProof) -> Iterator[str]:
    yield rf"\subsection*{{Proof of ``{tex_text(proof.obligation)}''}}"
    for number, part in enumerate(proof.parts, 1):
        yield (rf"\textbf{{Part {number}.}} " if number > 1 else "") + _line(part.opening)
        if part.steps:
            items = (rf"\item{{}} {_line(step)}" for step in part.steps)
            yield "\n".join([r"\begin{enumerate}", *items, r"\end{enumerate}"])
    if proof.is_cut_short:
        yield "The rest of this proof is in the certificate."


def _line(line: Line) -> str:
    return "".join(_piece(piece, mark) for piece, mark in punctuated(line))


def _piece(piece: str | Math, mark: str) -> str:
    if isinstance(piece, str):
        return tex_text(piece)
    formula = tex_formula(piece.formula)
    return f"\n\\shown{{{formula}{mark}}}\n" if piece.is_displayed else f"${formula}$"

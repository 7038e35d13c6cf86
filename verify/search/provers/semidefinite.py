"""Gram matrices in floats from Clarabel, and their rounding to exact ones."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import clarabel
import numpy as np
from flint import fmpq, fmpq_mat, fmpq_mpoly
from scipy import linalg, sparse

from verify.kernel.algebraic.roots import from_flint, to_flint
from verify.kernel.proof.contradictions import is_semidefinite
from verify.search.counterexamples.witnesses import nearest_fraction
from verify.search.provers.effort import Effort

_ROUNDING = 2**40


@dataclass
class Block:
    """multiplier · zᵀQz for the basis z, with Q semidefinite; or, for an equality, multiplier · Σ qᵢzᵢ."""

    factors: tuple[int, ...]
    multiplier: fmpq_mpoly
    basis: list[fmpq_mpoly]
    is_equality: bool = False

    def polynomials(self) -> list[fmpq_mpoly]:
        """One for each unknown: the lower triangle by rows, which is Clarabel's upper triangle by columns."""
        scaled = [self.multiplier * z for z in self.basis]
        if self.is_equality:
            return scaled
        return [a * z * (1 if i == j else 2) for i, a in enumerate(scaled) for j, z in enumerate(self.basis[: i + 1])]


def triangle(values: Sequence[Any], size: int) -> list[list[Any]]:
    return [list(values[i * (i + 1) // 2 : (i + 1) * (i + 2) // 2]) for i in range(size)]


class Matching:
    """The linear equations which say that the blocks sum to the target."""

    def __init__(self, target: fmpq_mpoly, blocks: Sequence[Block]) -> None:
        self.target, self.blocks = target, blocks
        per_block = [block.polynomials() for block in blocks]
        self.columns = [polynomial for polynomials in per_block for polynomial in polynomials]
        ends = np.cumsum([0, *map(len, per_block)])
        self.spans = [slice(ends[k], ends[k + 1]) for k in range(len(blocks))]
        self.rows: dict[tuple[int, ...], int] = {}
        entries = [
            (float(from_flint(value)), self.rows.setdefault(powers, len(self.rows)), j)
            for j, polynomial in enumerate([*self.columns, target])
            for powers, value in polynomial.terms()
        ]
        values, rows, columns = zip(*entries, strict=True)
        whole = sparse.csc_matrix((values, (rows, columns)))
        self.whole = whole = sparse.diags(1 / abs(whole).max(axis=1).toarray().ravel()).dot(whole).tocsc()
        # Equations that follow from the others would make the solver's linear systems singular.
        self.kept = sorted(_independent((whole[:, :-1] @ whole[:, :-1].T).toarray()))
        self.matrix, self.goal = whole[self.kept, :-1], whole[self.kept, -1].toarray().ravel()

    def solve(self, effort: Effort) -> tuple[float, np.ndarray]:
        """Maximise the least eigenvalue of all Gram matrices. Returns it, and the unknowns."""
        count, cones, scales, shifts, positions = len(self.columns), [], [], [], list[int]()
        for block, span in zip(self.blocks, self.spans, strict=True):
            if not block.is_equality:
                diagonal = [i == j for i in range(len(block.basis)) for j in range(i + 1)]
                cones.append(clarabel.PSDTriangleConeT(len(block.basis)))
                scales += [-1.0 if on else -(2**0.5) for on in diagonal]
                shifts += diagonal
                positions += range(span.start, span.stop)
        inside = sparse.csc_matrix((scales, (range(len(scales)), positions)), shape=(len(scales), count))
        least = sparse.csc_matrix(np.array([[0.0] * len(self.goal) + [1.0] + shifts]).T)
        matrix = sparse.hstack([sparse.vstack([self.matrix, sparse.csc_matrix((1, count)), inside]), least], "csc")
        settings = clarabel.DefaultSettings()
        settings.verbose, settings.time_limit, settings.max_threads = False, max(0.05, effort.left()), 1
        settings.tol_gap_abs = settings.tol_gap_rel = settings.tol_feas = 1e-11
        settings.chordal_decomposition_enable, settings.max_iter = False, 60
        solution = clarabel.DefaultSolver(
            sparse.csc_matrix((count + 1, count + 1)),
            np.array([0.0] * count + [-1.0]),
            matrix,
            np.concatenate([self.goal, [1.0], np.zeros(len(scales))]),
            [clarabel.ZeroConeT(len(self.goal)), clarabel.NonnegativeConeT(1), *cones],
            settings,
        ).solve()
        x = np.array(solution.x)
        is_usable = np.isfinite(x).all() and np.abs(self.whole @ np.append(x[:-1], -1)).max() < 1e-5
        return (x[-1] if is_usable else -1.0), x[:-1]

    def exact(self, x: np.ndarray) -> list[list[fmpq]] | None:
        """Round, and put the error into a well-conditioned set of unknowns. By block; None if one is indefinite."""
        values = [fmpq(round(value * _ROUNDING), _ROUNDING) for value in x]
        error = self.target - sum((v * c for v, c in zip(values, self.columns, strict=True)), 0 * self.target)
        dense = self.matrix.toarray()
        favouring_short = dense / np.array([len(c) ** 2 or 1 for c in self.columns])
        columns = _independent(favouring_short, len(dense))
        rows = {row: i for i, row in enumerate(self.kept)}
        system = fmpq_mat(len(rows), len(columns)), fmpq_mat(len(rows), 1)
        for matrix, polynomials in zip(system, ([self.columns[j] for j in columns], [error]), strict=True):
            for j, polynomial in enumerate(polynomials):
                for powers, value in polynomial.terms():
                    if self.rows[powers] in rows:
                        matrix[rows[self.rows[powers]], j] = value
        try:
            corrections = system[0].solve(system[1]).entries()
        except ZeroDivisionError:
            return None
        for j, correction in zip(columns, corrections, strict=True):
            values[j] += correction
            error -= correction * self.columns[j]
        found = [values[span] for span in self.spans]
        grams = (triangle(q, len(b.basis)) for q, b in zip(found, self.blocks, strict=True) if not b.is_equality)
        return found if error.is_zero() and all(map(is_semidefinite, grams)) else None


def _independent(matrix: np.ndarray, count: int | None = None) -> list[int]:
    upper, order = linalg.qr(matrix, mode="r", pivoting=True)
    diagonal = np.abs(np.diag(upper))
    return [int(j) for j in order[: int((diagonal > 1e-11 * diagonal[0]).sum()) if count is None else count]]


def rational_kernel(values: np.ndarray, size: int, tolerance: float) -> list[list[fmpq]] | None:
    """Simple rational vectors that span the near-kernel of a Gram matrix; None if there seem to be none."""
    gram = np.zeros((size, size))
    gram[np.tril_indices(size)] = values
    eigenvalues, vectors = np.linalg.eigh(gram, UPLO="L")
    kernel = vectors[:, eigenvalues < tolerance].T
    if not len(kernel):
        return []
    echelon = np.linalg.solve(kernel[:, _independent(kernel, len(kernel))], kernel)
    for denominator in (1, 2, 6, 12, 60, 400):
        rounded = [[nearest_fraction(value, denominator) for value in row] for row in echelon]
        if np.abs(np.array(rounded, dtype=float) - echelon).max() < min(0.02, 0.1 / denominator**2):
            return [list(map(to_flint, row)) for row in rounded]
    return None

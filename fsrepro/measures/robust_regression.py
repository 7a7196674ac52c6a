"""Minimise ‖XW - Y‖₂,₁ + γ‖W‖₂,₁ by reweighted least squares (Nie et al., 2010)."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg.lapack import dposv

from fsrepro.measures.design import Design
from fsrepro.table import Table
from fsrepro.threads import spans, thread_map

# Norms are smoothed to sqrt(norm² + this). A column that the penalty removes keeps a tiny norm,
# which says how near it came to entering, so those columns are ordered too.
_SMOOTHING = 1e-10
_TOLERANCE = 1e-7
_MAX_STEPS = 300


@dataclass(frozen=True)
class RobustFit:
    """The norm of each table column's weights, and the objective that they reach."""

    norms: np.ndarray
    objective: float
    n_steps: int


def robust_regression(
    table: Table, labels: np.ndarray, gamma: float, n_jobs: int | None = None
) -> RobustFit:
    """Regress ±1 class indicators on standardised columns.

    A nominal column's indicators have a variance of 1 between them, and share one norm.
    """
    design = Design(table)
    X = design.matrix(n_jobs)
    X -= X.mean(axis=0)
    variance = design.per_column(np.einsum("ij,ij->j", X, X)) / table.n_rows
    X /= np.repeat(np.sqrt(variance), design.widths)
    Y = np.where(labels[:, None] == np.arange(labels.max() + 1), 1.0, -1.0)
    if Y.shape[1] == 2:  # The second column mirrors the first.
        Y = Y[:, :1] * np.sqrt(2)
    solve = _solve_by_columns if design.width <= table.n_rows else _solve_by_rows
    n = table.n_rows

    def step(scales: np.ndarray) -> tuple[np.ndarray, float]:
        """From a scale per row and column to the squared norms of the residuals and weights."""
        W = solve(X, Y, scales[:n], np.repeat(scales[n:], design.widths) / gamma, n_jobs)
        residuals = X @ W - Y
        squares = np.concatenate(
            [
                np.einsum("ij,ij->i", residuals, residuals),
                design.per_column(np.einsum("ij,ij->i", W, W)),
            ]
        )
        norms = np.sqrt(squares + _SMOOTHING)
        return squares, norms[:n].sum() + gamma * norms[n:].sum()

    # The plain iteration creeps. Momentum on the logarithms of the scales speeds it up, and is
    # dropped whenever it overshoots, so the objective never rises.
    scales = np.ones(n + table.n_columns)
    squares, objective = step(scales)
    run, n_steps = 0, 1
    while n_steps < _MAX_STEPS:
        previous, scales = scales, np.sqrt(squares + _SMOOTHING)
        push = np.clip(scales / previous, 0.1, 10) ** (run / (run + 3))
        trial, reached = step(np.maximum(scales * push, _SMOOTHING**0.5))
        n_steps += 1
        if reached > objective and run > 0:
            run = 0
            continue
        gain, squares, objective, run = objective - reached, trial, reached, run + 1
        if gain < _TOLERANCE * objective:
            break
    norms = np.sqrt(squares)
    return RobustFit(norms[n:], float(norms[:n].sum() + gamma * norms[n:].sum()), n_steps)


def _solve_by_columns(
    X: np.ndarray, Y: np.ndarray, rows: np.ndarray, columns: np.ndarray, n_jobs: int | None
) -> np.ndarray:
    system = _weighted_gram(X, 1 / rows, n_jobs)
    system.flat[:: len(system) + 1] += 1 / columns
    return _solve(system, X.T @ (Y / rows[:, None]))


def _solve_by_rows(
    X: np.ndarray, Y: np.ndarray, rows: np.ndarray, columns: np.ndarray, n_jobs: int | None
) -> np.ndarray:
    system = _weighted_gram(X.T, columns, n_jobs)
    system.flat[:: len(system) + 1] += rows
    return columns[:, None] * (X.T @ _solve(system, Y))


def _weighted_gram(A: np.ndarray, weights: np.ndarray, n_jobs: int | None) -> np.ndarray:
    roots = np.sqrt(weights)[:, None]

    def part(span: slice) -> np.ndarray:
        block = A[span] * roots[span]
        return block.T @ block

    parts = thread_map(part, spans(len(A), max(512, 131_072 // A.shape[1])), n_jobs)
    gram = next(parts)
    for more in parts:
        gram += more
    return gram


def _solve(system: np.ndarray, right: np.ndarray) -> np.ndarray:
    _, solution, failed = dposv(system.T, right, lower=True, overwrite_a=True)
    if failed:
        raise ValueError("RFS's equations are singular at this gamma. Choose a larger one.")
    return solution

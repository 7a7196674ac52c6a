"""Robust feature selection by joint ℓ2,1-norm minimisation."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg.lapack import dposv

from fsrepro.measures.design import Design
from fsrepro.selectors.base import Ranker, check_design_size
from fsrepro.tabular.options import TooLargeError, number, with_options
from fsrepro.tabular.table import Table
from fsrepro.tabular.target import REGRESSION, Target
from fsrepro.threads import Team, spans, thread_team

MAX_SYSTEM = 4000  # The lesser of the rows and the design columns.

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


@with_options
class RFS(Ranker):
    """Robust feature selection.

    Minimises ‖XW - Y‖₂,₁ + `gamma`‖W‖₂,₁ on standardised columns, and ranks each column by the norm
    of its weights. Y holds ±1 for each class, or the numeric target.

    Parameters
    ----------
    n_features_to_select : int or float, optional
        A count, or a share of the columns up to 1.0. By default half of them.
    gamma : float, default=1.0
        The weight of the penalty.
    clip_outliers : bool, default=True
        Move values that lie far from all the others next to the rest, so that one wrong cell
        cannot hide a column. False gives the textbook method.
    task : {"auto", "classification", "regression"}, default="auto"
        Whether `y` holds classes or quantities. Quantities are made normal by rank, so that
        skew and wild values do not matter.
    categorical_features : list or mask, optional
        The nominal columns, by name or position. By default those of text, booleans or categories.
    n_jobs : int, optional
        Threads to use; -1 for all. The result does not depend on it.

    Attributes
    ----------
    support_ : ndarray of bool
        The kept columns.
    ranking_ : ndarray of int
        Each column's rank. 1 is best.
    scores_ : ndarray of float
        The norm of each column's weights.
    objective_ : float
        The value reached.
    n_steps_ : int
        The systems of equations solved.
    task_ : str
        "classification" or "regression".

    References
    ----------
    F. Nie, H. Huang, X. Cai and C. Ding. Efficient and Robust Feature Selection via Joint
    ℓ2,1-Norms Minimization. NIPS, 2010.

    Examples
    --------
    >>> from fsrepro import RFS, load_dataset
    >>> X, y = load_dataset("wine")
    >>> RFS(n_features_to_select=3).fit(X, y).get_feature_names_out().tolist()
    ['Alcohol', 'Flavanoids', 'Proline']
    """

    gamma: float = number(1.0, 1e-6)
    clip_outliers: bool = True
    task: str = "auto"

    def _labels_from(self, target: Target) -> np.ndarray:
        return target.normal_scores if target.is_numeric else target.codes

    def _score(self, table: Table, labels: np.ndarray) -> np.ndarray:
        if (size := min(table.n_rows, check_design_size(table, "RFS"))) > MAX_SYSTEM:
            raise TooLargeError(
                f"RFS solves {size:,} equations at each step here, and takes at most "
                f"{MAX_SYSTEM:,}. Shortlist the columns with FisherScore, or sample the rows."
            )
        if self.task_ == REGRESSION:
            Y = (labels[:, None] - labels.mean()) / labels.std()
        else:
            Y = np.where(labels[:, None] == np.arange(labels.max() + 1), 1.0, -1.0)
            if Y.shape[1] == 2:  # The second column mirrors the first.
                Y = Y[:, :1] * np.sqrt(2)
        fit = robust_regression(table, Y, self.gamma, self.n_jobs)
        self.objective_, self.n_steps_ = fit.objective, fit.n_steps
        # The iteration is good to a few digits, and the rest must not break a tie.
        digits, exponents = np.frexp(fit.norms)
        return np.ldexp(digits.round(4), exponents)

    def _detail(self, column: int) -> str:
        return f"its regression weights have norm {self._usable_scores[column]:.3g}"


def robust_regression(
    table: Table, Y: np.ndarray, gamma: float, n_jobs: int | None = None
) -> RobustFit:
    """Regress `Y`, of shape (rows, outputs), on standardised columns.

    A nominal column's indicators have a variance of 1 between them, and share one norm.
    """
    design = Design(table)
    X = design.matrix(n_jobs)
    X -= X.mean(axis=0)
    variance = design.per_column(np.einsum("ij,ij->j", X, X)) / table.n_rows
    X /= np.repeat(np.sqrt(variance), design.widths)
    with thread_team(n_jobs) as team:
        return _minimise(design, X, Y, gamma, team)


def _minimise(design: Design, X: np.ndarray, Y: np.ndarray, gamma: float, team: Team) -> RobustFit:
    n = len(X)
    solve = _solve_by_columns if design.width <= n else _solve_by_rows

    def step(scales: np.ndarray) -> tuple[np.ndarray, float]:
        """From a scale per row and column to the squared norms of the residuals and weights."""
        W = solve(X, Y, scales[:n], np.repeat(scales[n:], design.widths) / gamma, team)
        residuals = team(lambda span: _squares(np.dot(X[span], W) - Y[span]), _blocks(X))
        squares = np.concatenate([*residuals, design.per_column(_squares(W))])
        norms = np.sqrt(squares + _SMOOTHING)
        return squares, norms[:n].sum() + gamma * norms[n:].sum()

    # The plain iteration creeps. Momentum on the logarithms of the scales speeds it up, and is
    # dropped whenever it overshoots, so the objective never rises.
    scales = np.ones(n + design.table.n_columns)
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
    X: np.ndarray, Y: np.ndarray, rows: np.ndarray, columns: np.ndarray, team: Team
) -> np.ndarray:
    system, right = _weighted_products(X, Y, 1 / rows, team)
    system.flat[:: len(system) + 1] += 1 / columns
    return _solve(system, right)


def _solve_by_rows(
    X: np.ndarray, Y: np.ndarray, rows: np.ndarray, columns: np.ndarray, team: Team
) -> np.ndarray:
    system, _ = _weighted_products(X.T, np.empty((len(columns), 0)), columns, team)
    system.flat[:: len(system) + 1] += rows
    return columns[:, None] * (X.T @ _solve(system, Y))


def _weighted_products(
    A: np.ndarray, B: np.ndarray, weights: np.ndarray, team: Team
) -> tuple[np.ndarray, np.ndarray]:
    """AᵀDA and AᵀDB, where D has the weights on its diagonal, in one pass over A."""

    def part(span: slice) -> tuple[np.ndarray, np.ndarray]:
        roots = np.sqrt(weights[span])[:, None]
        block = A[span] * roots
        return block.T @ block, np.dot(block.T, B[span] * roots)  # `@` holds the GIL if small.

    parts = team(part, _blocks(A))
    gram, cross = next(parts)
    for more_gram, more_cross in parts:
        gram += more_gram
        cross += more_cross
    return gram, cross


def _blocks(A: np.ndarray) -> list[slice]:
    return spans(len(A), max(512, 131_072 // A.shape[1]))


def _squares(A: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->i", A, A)


def _solve(system: np.ndarray, right: np.ndarray) -> np.ndarray:
    _, solution, failed = dposv(system.T, right, lower=True, overwrite_a=True)
    if failed:
        raise ValueError("RFS's equations are singular at this gamma. Choose a larger one.")
    return solution

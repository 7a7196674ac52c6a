"""Which columns are linked to the target, with a p-value and a q-value for each."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import expit
from scipy.stats import false_discovery_control

from fsrepro.search.score_tests import PAIR, SHAPE, ScoreTests
from fsrepro.tabular.table import Table
from fsrepro.tabular.target import Target

# How Bonferroni's correction is first shared among a trend, a curve, any shape, and a pair. A
# tenth of the level is held back, because the p-values are approximate.
_SHARES = np.array([0.5, 0.14, 0.08, 0.18])
_MOST_CLASSES = 40  # Smaller classes than these count as one.
_MOST_ADJUSTED_FOR = 20
_CERTAIN = 1e-10  # Such a p-value needs no second test.
_WORDS = ("by a trend", "by a curve", "through some of its values", "together with {}")


@dataclass(frozen=True)
class Links:
    """The evidence for each usable column, and the kind of link for which it is strongest."""

    p_values: np.ndarray
    kinds: np.ndarray
    partners: np.ndarray  # The other column of the strongest pair.

    @cached_property
    def q_values(self) -> np.ndarray:
        """Benjamini and Hochberg's q-values. The first find must pass a third of the level.

        Without that, one table of pure noise in ten would yield a column.
        """
        adjusted = false_discovery_control(self.p_values)
        return np.maximum(adjusted, min(1, 3 * adjusted.min()))

    def describe(self, fdr: float, name_of: Callable[[int], str]) -> list[str]:
        """Each column's evidence, in words."""
        return [
            f"linked to the target {_WORDS[kind].format(name_of(partner) if kind == PAIR else '')} "
            + ("(q < 0.001)" if q < 0.001 else f"(q = {q:.2g})")
            if q <= fdr
            else f"no clear link with the target (q = {q:.2g})"
            for q, kind, partner in zip(self.q_values, self.kinds, self.partners, strict=True)
        ]


def find_links(
    table: Table, target: Target, groups: np.ndarray | None = None, n_jobs: int | None = None
) -> Links:
    """Test each column against the target, and against what the clearest columns leave of it.

    Taking the clear links out lowers the noise against which weak ones must show.
    """
    tests, responses = ScoreTests(table, groups, n_jobs), responses_of(target)
    everything = np.arange(table.n_columns)
    promising = everything

    def test(columns: np.ndarray, response: np.ndarray, kinds_seen: np.ndarray) -> Links:
        nonlocal promising
        p_values = np.ones((len(columns), 4))
        partners = columns.copy()
        if (response := orthonormal(response)).shape[1]:
            p_values[:, :PAIR] = tests.alone(columns, response)
            if promising is everything:
                promising = np.argsort(p_values.min(axis=1).astype(np.float32), kind="stable")
            unsure = p_values.min(axis=1) > _CERTAIN
            partners[unsure], p_values[unsure, PAIR] = tests.in_pairs(
                columns[unsure], response, promising
            )
        # The kinds of link that the table has shown get more of the level.
        shares = 8 * _SHARES + np.bincount(kinds_seen, minlength=4)
        shares *= _SHARES.sum() / shares.sum()
        nominal = table.nominal[columns]  # Such a column has only its shape to test.
        p_values[nominal, :SHAPE] = 1
        p_values[nominal, SHAPE] *= shares[SHAPE] / shares[:PAIR].sum()
        p_values /= shares
        kinds = p_values.astype(np.float32).argmin(axis=1)
        return Links(np.minimum(p_values.min(axis=1), 1), kinds, partners)

    links = first = test(everything, responses, everything[:0])
    unsure = np.flatnonzero(first.p_values > _CERTAIN)
    clear: list[int] = []
    for _ in range(2):
        order = np.argsort(links.p_values.astype(np.float32), kind="stable")
        found = order[links.q_values[order] <= 0.1][: min(_MOST_ADJUSTED_FOR, table.n_rows // 15)]
        if set(found) == set(clear) or not (len(found) and len(unsure)):
            break
        clear, kinds = found.tolist(), links.kinds[found]
        residuals = _Residuals(tests, links, clear, responses, target.is_numeric)
        # A column that resembles the clear ones has little to show beside them, so its first
        # test keeps half of the level. Any other spends nearly all of it on the second.
        first_share = np.where(residuals.resembles, 0.5, 0.1)
        links = Links(
            np.minimum(first.p_values / first_share, 1), first.kinds.copy(), first.partners.copy()
        )
        # A column is never tested on residuals that it helped to make.
        members = np.intersect1d(unsure, residuals.sources)
        for columns in np.setdiff1d(unsure, members), *members[:, None]:
            if len(columns):
                second = test(columns, residuals.without(columns), kinds[~np.isin(found, columns)])
                p_values = second.p_values / (1 - first_share[columns])
                better = p_values < links.p_values[columns]
                links.p_values[columns[better]] = p_values[better]
                links.kinds[columns[better]] = second.kinds[better]
                links.partners[columns[better]] = second.partners[better]
    return links


class _Residuals:
    """A least-squares fit of the responses on the terms of some columns."""

    def __init__(
        self,
        tests: ScoreTests,
        links: Links,
        columns: list[int],
        responses: np.ndarray,
        numeric: bool,
    ) -> None:
        blocks = [tests.terms(j, links.kinds[j], links.partners[j]) for j in columns]
        pairs = [(j, links.partners[j] if links.kinds[j] == PAIR else j) for j in columns]
        self.sources = np.repeat(pairs, [len(block) for block in blocks], axis=0)
        self.terms, self.responses, self.numeric = np.vstack(blocks), responses, numeric
        self.terms -= self.terms.mean(axis=1, keepdims=True)
        self.gram = self.terms @ self.terms.T + 1e-3 * np.eye(len(self.terms))
        self.products = self.terms @ responses
        correlations = (
            np.abs(self.terms @ tests.scores.T)
            / np.sqrt(self.gram.diagonal() * tests.n_rows)[:, None]
        )
        correlations[np.arange(len(self.terms))[:, None], self.sources] = 0
        self.resembles = correlations.max(axis=0) > min(0.3, 4 / np.sqrt(tests.n_rows))

    def without(self, columns: np.ndarray) -> np.ndarray:
        """What is left of the responses, when no term made from `columns` is used."""
        used = ~np.isin(self.sources, columns).any(axis=1)
        weights = np.zeros_like(self.products)
        weights[used] = np.linalg.solve(self.gram[np.ix_(used, used)], self.products[used])
        fitted = self.terms.T @ weights
        return self.responses - (fitted if self.numeric else _as_chances(fitted, self.responses))


def _as_chances(fitted: np.ndarray, members: np.ndarray) -> np.ndarray:
    """Bend each class's linear fit into a logistic curve, by Newton's method with a small ridge."""
    design = np.stack([np.ones_like(fitted), fitted / (fitted.std(axis=0) + 1e-9)], axis=2)
    weights = np.zeros((fitted.shape[1], 2))
    for _ in range(6):
        chances = expit(np.einsum("ick,ck->ic", design, weights))
        slope = np.einsum("ick,ic->ck", design, members - chances) - weights * [0, 1]
        curvature = np.einsum("ick,icl->ckl", design * (chances * (1 - chances))[..., None], design)
        weights += np.linalg.solve(curvature + np.eye(2), slope[..., None])[..., 0]
    return expit(np.einsum("ick,ck->ic", design, weights))


def responses_of(target: Target) -> np.ndarray:
    """The normal scores, or an indicator of each class but the largest, from the smallest up."""
    if target.is_numeric:
        return target.normal_scores[:, None]
    by_size = np.argsort(np.bincount(target.codes), kind="stable")
    return (target.codes[:, None] == by_size[-_MOST_CLASSES:-1]).astype(float)


def orthonormal(responses: np.ndarray) -> np.ndarray:
    """Uncorrelated, with mean 0 and variance 1. One that is fully explained is left out."""
    basis, triangle = np.linalg.qr(responses - responses.mean(axis=0))
    return np.ascontiguousarray(basis[:, np.abs(triangle.diagonal()) > 0.01]) * np.sqrt(len(basis))

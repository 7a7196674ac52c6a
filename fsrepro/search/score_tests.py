"""Score tests of each column against a response: a trend, a curve, any shape, or a pair's product.

Every statistic is a correlation. Its mean, variance and skew under permutation have closed forms,
which give p-values far smaller than shuffling could reach.
"""

import numpy as np
from scipy.sparse import csr_array
from scipy.special import chdtrc, ndtri

from fsrepro.jit import kernel
from fsrepro.measures.binning import bin_columns
from fsrepro.tabular.table import Table
from fsrepro.threads import spans

KINDS = TREND, CURVE, SHAPE, PAIR = range(4)
_SHAPE_BINS = 7
_PAIRED_RESPONSES = 3
_MOST_PAIRS, _MOST_PRODUCTS = 4e6, 1e9  # Past either, only the most promising columns are paired.
_CELLS_AT_ONCE = 1_000_000


class ScoreTests:
    """The terms of a table's columns, ready to be tested against any response.

    Rows that share one of `groups` count for as little as their likeness warrants.
    """

    def __init__(self, table: Table, groups: np.ndarray | None, n_jobs: int | None) -> None:
        self.codes, n_levels = bin_columns(table, 32, "quantile", n_jobs)
        self.nominal, self.n_rows = table.nominal, table.n_rows
        everything = np.arange(table.n_columns)
        counts = _sum_by_level(self.codes, everything, np.ones((self.n_rows, 1)), n_levels.max())
        self.shares = shares = counts[..., 0] / self.n_rows
        missing = table.has_missing[:, None] & (np.arange(shares.shape[1]) == n_levels[:, None] - 1)
        known = np.where(missing, 0, shares)
        ranks = (known.cumsum(axis=1) - known / 2) / known.sum(axis=1, keepdims=True)
        for j in np.flatnonzero(table.nominal):  # Levels have no order but that of their counts.
            order = np.argsort(shares[j], kind="stable")
            ranks[j, order] = shares[j, order].cumsum() - shares[j, order] / 2
        # A trend shows best in normal scores, and a square or a product in plain, bounded ranks.
        ranks = np.where(missing | (shares == 0), 0.5, ranks)
        self.trend, plain = _standardised(ndtri(ranks), shares), _standardised(ranks, shares)
        slopes = (shares * plain * plain * plain).sum(axis=1, keepdims=True)
        self.curve = _standardised(plain * plain - slopes * plain, shares)
        coarse = np.where(missing, _SHAPE_BINS, (ranks * _SHAPE_BINS - 1e-9).astype(np.intp))
        few = table.nominal | (n_levels <= _SHAPE_BINS)
        self.bins = np.where(few[:, None], np.arange(shares.shape[1]), coarse).astype(np.uint8)
        # On a binary grid, so that sums of products are exact with any BLAS.
        self.scores = _look_up(np.round(plain * 256) / 256, self.codes)
        self._members = None
        if groups is not None:
            self._members = csr_array((np.ones(self.n_rows), (groups, np.arange(self.n_rows))))
            excess = ((self._members @ self.scores.T) ** 2).sum(axis=0) - self.n_rows
            sizes = np.bincount(groups)
            self._likeness = np.clip(excess / max(sizes @ (sizes - 1), 1), 0, 1)

    def terms(self, column: int, kind: int, partner: int) -> np.ndarray:
        """The (terms, rows) with which a regression takes up that kind of link."""
        if kind == SHAPE:
            bins = self.bins[column, self.codes[column]]
            return (bins == np.argsort(-np.bincount(bins), kind="stable")[:8, None]).astype(float)
        if kind == PAIR:
            return self.scores[column] * np.stack([np.ones(self.n_rows), self.scores[partner]])
        return np.stack([self.trend[column], self.curve[column]])[: kind + 1, self.codes[column]]

    def alone(self, columns: np.ndarray, responses: np.ndarray) -> np.ndarray:
        """P-values (columns, 3) of a trend, a curve and any shape. `responses` are orthonormal."""
        n_responses, width = responses.shape[1], self.shares.shape[1]
        skews, found = _skew(responses.T), np.empty((len(columns), 3))
        n_rows = self._effective_rows(columns, responses)
        for span in spans(len(columns), _CELLS_AT_ONCE // (width * n_responses)):
            part, n = columns[span], n_rows[span, None]
            means = _sum_by_level(self.codes, part, responses, width) / self.n_rows
            for kind, term in (TREND, self.trend[part]), (CURVE, self.curve[part]):
                skew = (self.shares[part] * term * term * term).sum(axis=1, keepdims=True)
                squares = _squared_z(np.einsum("jl,jlr->jr", term, means), skew * skews, n)
                found[span, kind] = chdtrc(n_responses, squares.sum(axis=1))
            # Pearson's chi-squared, from an indicator of each bin.
            n_bins = int(self.bins[part].max()) + 1
            places = (self.bins[part] + n_bins * np.arange(len(part))[:, None]).ravel()
            both = np.dstack([self.shares[part], means]).reshape(len(places), -1)
            sums = np.stack([np.bincount(places, each, len(part) * n_bins) for each in both.T], 1)
            filled = np.flatnonzero(sums[:, 0] > 0)
            share, owner = sums[filled, :1], filled // n_bins
            spread = np.sqrt(np.maximum(share * (1 - share), 1e-12))
            squares = _squared_z(
                sums[filled, 1:] / spread, (1 - 2 * share) / spread * skews, n[owner]
            )
            statistic = np.bincount(owner, ((1 - share) * squares).sum(axis=1))
            found[span, SHAPE] = chdtrc(
                np.maximum(np.bincount(owner) - 1, 1) * n_responses, statistic
            )
        return found

    def in_pairs(
        self, columns: np.ndarray, responses: np.ndarray, promising: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Each column's best partner, and that pair's p-value times the number of pairs tried.

        `promising` orders all columns, for tables too wide to try every pair.
        """
        m, n_rows = len(self.scores), self._effective_rows(columns, responses)
        count = max(10, int(min(_MOST_PAIRS, _MOST_PRODUCTS / self.n_rows) / m))
        anchors = np.sort(promising[:count])
        is_anchor = np.isin(columns, anchors)
        best, partners = np.ones(len(columns)), columns.copy()
        responses = np.round(responses[:, -_PAIRED_RESPONSES:] * 256) / 256
        for chosen, others in (is_anchor, np.arange(m)), (~is_anchor, anchors):
            places = np.flatnonzero(chosen)
            candidates = self.scores if len(others) == m else self.scores[others]
            for span in spans(len(places), _CELLS_AT_ONCE // max(self.n_rows, len(others))):
                at = places[span]
                own = self.scores[columns[at]]
                for response in responses.T:
                    products = np.abs((own * response) @ candidates.T)
                    products[columns[at, None] == others] = -1
                    partner = others[products.argmax(axis=1)]
                    p = _pair_p_values(own, self.scores[partner], response, n_rows[at])
                    p = np.where(m > 1, p * (len(others) * responses.shape[1]), 1)
                    partners[at] = np.where(p < best[at], partner, partners[at])
                    best[at] = np.minimum(p, best[at])
        return partners, best

    def _effective_rows(self, columns: np.ndarray, responses: np.ndarray) -> np.ndarray:
        """The number of rows, divided by each column's design effect."""
        if self._members is None:
            return np.full(len(columns), float(self.n_rows))
        excess = max(0, ((self._members @ responses) ** 2).sum(axis=0).max() / self.n_rows - 1)
        return self.n_rows / (1 + excess * self._likeness[columns])


def _standardised(terms: np.ndarray, shares: np.ndarray) -> np.ndarray:
    terms = terms - (shares * terms).sum(axis=1, keepdims=True)
    spread = np.sqrt((shares * terms**2).sum(axis=1, keepdims=True))
    return terms / np.where(spread > 1e-6, spread, np.inf)


def _skew(standardised: np.ndarray) -> np.ndarray:
    return (
        np.einsum("ij,ij,ij->i", standardised, standardised, standardised) / standardised.shape[1]
    )


def _squared_z(correlation: np.ndarray, skews: np.ndarray, n_rows: np.ndarray) -> np.ndarray:
    """A correlation as a squared normal deviate. `skews` is the product of the two sides' skews."""
    z = np.abs(correlation) * np.sqrt(np.maximum(n_rows - 1, 0))
    # A rare value meets a rare class by chance more often than a normal curve allows. In that
    # tail, correct for continuity and take the gamma curve, by Wilson and Hilferty's cube root.
    skew = np.maximum(np.sign(correlation) * skews / np.sqrt(n_rows), 1e-6)
    corrected = 6 / skew * (np.cbrt(1 + skew * np.maximum(z - skew / 2, 0) / 2) - 1) + skew / 6
    explained = np.minimum(np.minimum(z, corrected) ** 2 / np.maximum(n_rows - 1, 1), 1 - 1e-9)
    return -np.maximum(n_rows - 2.5, 0) * np.log1p(-explained)  # Student's t, on the normal scale.


def _pair_p_values(
    own: np.ndarray, partner: np.ndarray, response: np.ndarray, n_rows: np.ndarray
) -> np.ndarray:
    """The larger p-value of two: with the column shuffled, and with the response shuffled.

    The first is wrong when the two columns are correlated, the second when the partner matters.
    """
    squares = []
    for single, product in (own, partner * response), (response[None], own * partner):
        product -= product.mean(axis=1, keepdims=True)
        product /= np.sqrt(np.einsum("ij,ij->i", product, product) / len(response))[:, None] + 1e-9
        correlation = np.einsum("ij,ij->i", product, np.broadcast_to(single, product.shape))
        squares.append(
            _squared_z(correlation / len(response), _skew(single) * _skew(product), n_rows)
        )
    return chdtrc(1, np.minimum(*squares))


@kernel
def _sum_by_level(
    codes: np.ndarray, columns: np.ndarray, responses: np.ndarray, width: int
) -> np.ndarray:
    sums = np.zeros((len(columns), width, responses.shape[1]))
    for place, j in enumerate(columns):
        for i in range(len(responses)):
            for r in range(responses.shape[1]):
                sums[place, codes[j, i], r] += responses[i, r]
    return sums


@kernel
def _look_up(values: np.ndarray, codes: np.ndarray) -> np.ndarray:
    found = np.empty(codes.shape)
    for j in range(len(codes)):
        for i in range(codes.shape[1]):
            found[j, i] = values[j, codes[j, i]]
    return found

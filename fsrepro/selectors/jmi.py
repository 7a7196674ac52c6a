"""JMI, CMIM and DISR: three uses of I(j, s; y), what a column and a pick tell together."""

from functools import partial
from typing import ClassVar

import numpy as np

from fsrepro.jit import kernel
from fsrepro.measures.information import Information, bins_for
from fsrepro.measures.ties import TOLERANCE, first_best
from fsrepro.selectors.counting import CountingRanker
from fsrepro.tabular.table import Table
from fsrepro.threads import spans, thread_team

_JMI, _CMIM, _DISR = range(3)


class _JointInformation(CountingRanker):
    _rule: ClassVar[int]

    def _score(self, table: Table, labels: np.ndarray) -> np.ndarray:
        auto = self.n_bins == "auto"
        n_bins = bins_for(table.n_rows, root=4) if auto else self.n_bins
        information = Information(table, labels, n_bins, self.binning, self.n_jobs, keep=10 * auto)
        size = min(self._size, table.n_columns)
        picks, criterion, redundancy = _pick(information, labels, self._rule, size)
        return self._note_picks(picks, information.relevance, criterion, redundancy)

    def _detail(self, column: int) -> str:
        detail = f"{self._relevance[column]:.3f} bits about the target"
        redundancy = self.redundancy_[self._usable[column]]
        if abs(redundancy) > 0:
            detail += f", and {self._relevance[column] - redundancy:.3f} given an earlier pick"
        return detail


class JMI(_JointInformation):
    """Joint mutual information.

    Each pick j maximises the sum of I(j, s; y) over the earlier picks s. So it finds columns that
    matter only together with one already picked.

    Parameters
    ----------
    n_features_to_select : int or float, optional
        A count, or a share of the columns up to 1.0. By default half of them.
    task : {"auto", "classification", "regression"}, default="auto"
        Whether `y` holds classes or quantities. Quantities are cut into bins of equal counts.
    categorical_features : list or mask, optional
        The nominal columns, by name or position. By default those of text, booleans or categories.
    n_bins : int or "auto", default="auto"
        Bins for each numeric column. "auto" takes the fourth root of the rows, from 3 to 10, and
        leaves a column with at most ten distinct values as it is.
    binning : {"quantile", "uniform"}, default="quantile"
        Bins of equal counts, or of equal width.
    n_jobs : int, optional
        Threads to use; -1 for all. The result does not depend on it.

    Attributes
    ----------
    support_ : ndarray of bool
        The kept columns.
    ranking_ : ndarray of int
        Each column's rank. 1 is best.
    scores_ : ndarray of float
        The order of the picks, falling evenly from 1. Columns never picked follow by relevance.
    relevance_ : ndarray of float
        Each column's information about the target, in bits.
    criterion_ : ndarray of float
        That sum, when the column was picked. NaN for a column never picked.
    redundancy_ : ndarray of float
        The mean of I(j; y) - I(j; y | s) over the earlier picks s. Below 0 they work together.
    task_ : str
        "classification" or "regression".

    References
    ----------
    H. H. Yang and J. Moody. Data Visualization and Feature Selection: New Algorithms for
    Nongaussian Data. NIPS, 1999.

    G. Brown, A. Pocock, M.-J. Zhao and M. Luján. Conditional Likelihood Maximisation: A Unifying
    Framework for Information Theoretic Feature Selection. JMLR 13, 2012.

    Examples
    --------
    >>> from fsrepro import JMI, load_dataset
    >>> X, y = load_dataset("wine")
    >>> JMI(n_features_to_select=3).fit(X, y).get_feature_names_out().tolist()
    ['Flavanoids', 'Color_intensity', 'Proline']
    """

    _rule = _JMI


class CMIM(_JointInformation):
    """Conditional mutual information maximisation.

    Each pick j maximises the least of I(j; y) and of I(j; y | s) over the earlier picks s. Once
    that is 0 for every column, the rest follow by relevance.

    Parameters
    ----------
    n_features_to_select : int or float, optional
        A count, or a share of the columns up to 1.0. By default half of them.
    task : {"auto", "classification", "regression"}, default="auto"
        Whether `y` holds classes or quantities. Quantities are cut into bins of equal counts.
    categorical_features : list or mask, optional
        The nominal columns, by name or position. By default those of text, booleans or categories.
    n_bins : int or "auto", default="auto"
        Bins for each numeric column. "auto" takes the fourth root of the rows, from 3 to 10, and
        leaves a column with at most ten distinct values as it is.
    binning : {"quantile", "uniform"}, default="quantile"
        Bins of equal counts, or of equal width.
    n_jobs : int, optional
        Threads to use; -1 for all. The result does not depend on it.

    Attributes
    ----------
    support_ : ndarray of bool
        The kept columns.
    ranking_ : ndarray of int
        Each column's rank. 1 is best.
    scores_ : ndarray of float
        The order of the picks, falling evenly from 1. Columns never picked follow by relevance.
    relevance_ : ndarray of float
        Each column's information about the target, in bits.
    criterion_ : ndarray of float
        That least value, when the column was picked. NaN for a column never picked.
    redundancy_ : ndarray of float
        The mean of I(j; y) - I(j; y | s) over the earlier picks s. Below 0 they work together.
    task_ : str
        "classification" or "regression".

    References
    ----------
    F. Fleuret. Fast Binary Feature Selection with Conditional Mutual Information. JMLR 5, 2004.

    G. Brown, A. Pocock, M.-J. Zhao and M. Luján. Conditional Likelihood Maximisation: A Unifying
    Framework for Information Theoretic Feature Selection. JMLR 13, 2012.

    Examples
    --------
    >>> from fsrepro import CMIM, load_dataset
    >>> X, y = load_dataset("wine")
    >>> CMIM(n_features_to_select=3).fit(X, y).get_feature_names_out().tolist()
    ['Flavanoids', 'Color_intensity', 'Proline']
    """

    _rule = _CMIM


class DISR(_JointInformation):
    """Double input symmetrical relevance.

    Each pick j maximises the sum of I(j, s; y) / H(j, s, y) over the earlier picks s. That is JMI,
    with less favour for columns of many levels.

    Parameters
    ----------
    n_features_to_select : int or float, optional
        A count, or a share of the columns up to 1.0. By default half of them.
    task : {"auto", "classification", "regression"}, default="auto"
        Whether `y` holds classes or quantities. Quantities are cut into bins of equal counts.
    categorical_features : list or mask, optional
        The nominal columns, by name or position. By default those of text, booleans or categories.
    n_bins : int or "auto", default="auto"
        Bins for each numeric column. "auto" takes the fourth root of the rows, from 3 to 10, and
        leaves a column with at most ten distinct values as it is.
    binning : {"quantile", "uniform"}, default="quantile"
        Bins of equal counts, or of equal width.
    n_jobs : int, optional
        Threads to use; -1 for all. The result does not depend on it.

    Attributes
    ----------
    support_ : ndarray of bool
        The kept columns.
    ranking_ : ndarray of int
        Each column's rank. 1 is best.
    scores_ : ndarray of float
        The order of the picks, falling evenly from 1. Columns never picked follow by relevance.
    relevance_ : ndarray of float
        Each column's information about the target, in bits.
    criterion_ : ndarray of float
        That sum, when the column was picked. NaN for a column never picked.
    redundancy_ : ndarray of float
        The mean of I(j; y) - I(j; y | s) over the earlier picks s. Below 0 they work together.
    task_ : str
        "classification" or "regression".

    References
    ----------
    P. E. Meyer and G. Bontempi. On the Use of Variable Complementarity for Feature Selection in
    Cancer Classification. EvoWorkshops, 2006.

    G. Brown, A. Pocock, M.-J. Zhao and M. Luján. Conditional Likelihood Maximisation: A Unifying
    Framework for Information Theoretic Feature Selection. JMLR 13, 2012.

    Examples
    --------
    >>> from fsrepro import DISR, load_dataset
    >>> X, y = load_dataset("wine")
    >>> DISR(n_features_to_select=3).fit(X, y).get_feature_names_out().tolist()
    ['Flavanoids', 'Color_intensity', 'Proline']
    """

    _rule = _DISR


def _pick(
    information: Information, labels: np.ndarray, rule: int, size: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The picks, with the criterion and the redundancy of each."""
    relevance, m = information.relevance, information.n_columns
    picks, criterion = np.full(size, first_best(relevance)), np.full(size, relevance.max())
    scores = relevance.copy() if rule == _CMIM else np.zeros(m)
    conditional, n_counted = np.zeros(m), np.zeros(m, dtype=np.intp)
    facts = (labels.astype(np.uint16), int(labels.max()) + 1, information.class_entropy, relevance)

    def catch_up(step: int, to_beat: float, span: slice) -> None:
        _catch_up(
            *information.counted, information.bit, *facts, rule, picks[:step],
            span.start, span.stop, to_beat, scores, conditional, n_counted,
        )  # fmt: skip

    pieces = spans(m, information.piece_size)
    with thread_team(information.n_jobs) as team:
        for step in range(1, size):
            scores[picks[step - 1]], to_beat = -np.inf, -np.inf
            if rule == _CMIM:
                favourite = int(scores.argmax())
                catch_up(step, to_beat, slice(favourite, favourite + 1))
                to_beat = scores[favourite]
            list(team(partial(catch_up, step, to_beat), pieces))
            picks[step] = first_best(scores)
            criterion[step] = scores[picks[step]]
            if rule == _CMIM and criterion[step] < TOLERANCE:
                picks, criterion = picks[:step], criterion[:step]
                break
    redundancy = relevance[picks] - conditional[picks] / np.maximum(np.arange(len(picks)), 1)
    redundancy[0] = 0
    return picks, criterion, redundancy


@kernel
def _catch_up(
    codes: np.ndarray,
    n_levels: np.ndarray,
    k_log_k: np.ndarray,
    bit: float,
    labels: np.ndarray,
    n_classes: int,
    class_entropy: float,
    relevance: np.ndarray,
    rule: int,
    picks: np.ndarray,
    start: int,
    stop: int,
    to_beat: float,
    scores: np.ndarray,
    conditional: np.ndarray,
    n_counted: np.ndarray,
) -> None:
    """Count columns against the picks that they have not met. CMIM's score only falls, so there a
    column waits while it cannot win (Fleuret, 2004).
    """
    n_pairs = n_levels[start:stop].max() * n_levels[picks].max()
    pairs, triples = np.zeros(n_pairs, np.uint32), np.zeros(n_pairs * n_classes, np.uint32)
    for j in range(start, stop):
        while n_counted[j] < len(picks) and scores[j] > to_beat - 10 * TOLERANCE:
            s = picks[n_counted[j]]
            pair, triple = _count(
                codes[j], codes[s], labels, n_levels[j], n_levels[s], n_classes,
                k_log_k, pairs, triples,
            )  # fmt: skip
            joint = class_entropy + (pair - triple) / bit
            conditional[j] += joint - relevance[s]
            n_counted[j] += 1
            if rule == _CMIM:
                scores[j] = min(scores[j], joint - relevance[s])
            else:
                scores[j] += joint if rule == _JMI else joint / (triple / bit)
        if rule == _CMIM:
            to_beat = max(to_beat, scores[j])


@kernel
def _count(
    a: np.ndarray,
    b: np.ndarray,
    y: np.ndarray,
    a_levels: int,
    b_levels: int,
    n_classes: int,
    k_log_k: np.ndarray,
    pairs: np.ndarray,
    triples: np.ndarray,
) -> tuple[int, int]:
    """n H(a, b) and n H(a, b, y) in the units of `k_log_k`. The tables are left all zero."""
    n_rows, width, depth = len(y), np.uint64(b_levels), np.uint64(n_classes)
    for i in range(n_rows):
        triples[(a[i] * width + b[i]) * depth + y[i]] += np.uint32(1)
    pair = triple = k_log_k[n_rows]
    if a_levels * b_levels * n_classes <= 3 * n_rows:
        for cell in range(np.uint64(a_levels * b_levels)):
            total = np.uint64(0)
            for place in range(cell * depth, cell * depth + depth):
                total += triples[place]
                triple -= k_log_k[triples[place]]
                triples[place] = 0
            pair -= k_log_k[total]
        return pair, triple
    for i in range(n_rows):  # Most cells are empty: visit those that the rows fill.
        cell = a[i] * width + b[i]
        pairs[cell] += triples[cell * depth + y[i]]
        triple -= k_log_k[triples[cell * depth + y[i]]]
        triples[cell * depth + y[i]] = 0
    for i in range(n_rows):
        pair -= k_log_k[pairs[a[i] * width + b[i]]]
        pairs[a[i] * width + b[i]] = 0
    return pair, triple

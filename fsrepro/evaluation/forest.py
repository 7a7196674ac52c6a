"""The quick forest that scores subsets of columns, unless the user brings a model."""

from dataclasses import dataclass
from math import isqrt
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from fsrepro.evaluation import trees
from fsrepro.jit import kernel
from fsrepro.tabular.options import with_options
from fsrepro.tabular.target import CLASSIFICATION, REGRESSION

_SMOOTHING = 5  # Rows added to each class, so that a class of two does not win on one stray vote.
_UNIT = 2.0**32  # Quantities are counted in this many steps of their range.


@dataclass(frozen=True)
class Forest:
    """Extra trees on byte codes of shape (columns, rows). Rare classes weigh more in splits."""

    fitted: trees.Trees
    class_sizes: np.ndarray  # Among the rows of one tree. Empty for a numeric target.
    low: float = 0.0
    step: float = 1.0

    @classmethod
    def grow(
        cls,
        codes: np.ndarray,
        nominal: np.ndarray,
        y: np.ndarray,
        seed: int,
        n_trees: int = 50,
        n_tried: int | None = None,
        tree_rows: int = 20_000,
        leaf_rows: int = 3,
    ) -> Forest:
        """`y` holds class codes, or floats. Each tree sees about `tree_rows` rows at most."""
        numeric = y.dtype.kind == "f"
        # A mean moves smoothly, so more tries at each node pay.
        n_tried = n_tried or (isqrt(len(codes) - 1) + 1) * (1 + numeric)
        classes = np.zeros(len(y), dtype=np.intp) if numeric else y.astype(np.intp)
        rng = np.random.default_rng(seed)
        samples, sizes = _samples(classes, n_trees, tree_rows, rng)
        amounts, low, step = np.zeros(0, dtype=np.int64), 0.0, 1.0
        if numeric:
            low, step = float(y.min()), float(np.ptp(y)) / _UNIT or 1.0
            amounts = np.round((y - low) / step).astype(np.int64)
        fitted = trees.grow(
            np.ascontiguousarray(codes), nominal, samples, classes, amounts,
            1 / np.sqrt(np.maximum(sizes, 1)), n_tried, leaf_rows, rng.integers(2**62),
        )  # fmt: skip
        return cls(fitted, sizes[: 0 if numeric else None], low, step)

    def predict(self, codes: np.ndarray) -> np.ndarray:
        """The quantities, or each class's chance if all classes were equally common.

        Class weights alone do less the purer the leaves are. With a rare class, a weighted forest
        would score worse for each column it gets, useful or not, and so favour tiny subsets.
        """
        n_classes = len(self.class_sizes)
        means = trees.predict(self.fitted, np.ascontiguousarray(codes), max(n_classes, 1))
        if n_classes == 0:
            return self.low + self.step * means[:, 0]
        means /= self.class_sizes + _SMOOTHING
        return means / means.sum(axis=1, keepdims=True)


def _samples(
    classes: np.ndarray, n_trees: int, tree_rows: int, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Each tree's rows in order of class, and how many of each class. Small classes are spared."""
    sizes = np.bincount(classes)
    if len(classes) <= tree_rows:
        return np.tile(np.argsort(classes, kind="stable").astype(np.uint32), (n_trees, 1)), sizes
    quotas = np.maximum(sizes * tree_rows // len(classes), max(2, tree_rows // (2 * len(sizes))))
    quotas = np.minimum(quotas, sizes)
    shuffled = rng.permutation(len(classes)).astype(np.uint32)
    members = shuffled[np.argsort(classes[shuffled].astype(np.uint16), kind="stable")]
    # Each tree takes the next rows of each class, round and round.
    owner = np.repeat(np.arange(len(sizes)), quotas)
    places = np.arange(len(owner)) + np.arange(n_trees)[:, None] * quotas[owner]
    return members[(sizes.cumsum() - sizes)[owner] + places % sizes[owner]], quotas


@with_options
class _ForestEstimator(BaseEstimator):
    """`Forest` for finite float arrays, which it cuts at the training rows' quantiles."""

    random_state: Any = None

    def _grow(self, X: np.ndarray, y: np.ndarray) -> Self:
        places = np.linspace(0, len(X) - 1, min(len(X), 256)).round().astype(int)
        quantiles = np.sort(X.T)[:, places]
        self.edges_ = np.ascontiguousarray(quantiles[:, 1:] / 2 + quantiles[:, :-1] / 2)
        seed = check_random_state(self.random_state).randint(2**31 - 1)
        self.forest_ = Forest.grow(_cut(X, self.edges_), np.zeros(X.shape[1], bool), y, seed)
        return self

    def _predict(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        return self.forest_.predict(
            _cut(validate_data(self, X, dtype=float, order="F", reset=False), self.edges_)
        )


@with_options
class ForestClassifier(ClassifierMixin, _ForestEstimator):
    """Fifty extra trees. `balanced` takes all classes to be equally common."""

    balanced: bool = True

    def fit(self, X: Any, y: Any) -> Self:
        X, y = validate_data(self, X, y, dtype=float, order="F")
        self.classes_, codes, self.class_sizes_ = np.unique(
            y, return_inverse=True, return_counts=True
        )
        return self._grow(X, codes)

    def predict_proba(self, X: Any) -> np.ndarray:
        chances = self._predict(X)
        if self.balanced:
            return chances
        chances = (chances + 1e-3 / len(self.classes_)) * (self.class_sizes_ + _SMOOTHING)
        return chances / chances.sum(axis=1, keepdims=True)

    def predict(self, X: Any) -> np.ndarray:
        winners = self.predict_proba(X).argmax(axis=1)
        return self.classes_[winners]


class ForestRegressor(RegressorMixin, _ForestEstimator):
    """Fifty extra trees for a numeric target."""

    def fit(self, X: Any, y: Any) -> Self:
        X, y = validate_data(self, X, y, dtype=float, order="F", y_numeric=True)
        return self._grow(X, y.astype(float))

    def predict(self, X: Any) -> np.ndarray:
        return self._predict(X)


def default_estimator(
    task: str = CLASSIFICATION, random_state: int | None = 0, scoring: Any = None
) -> Any:
    """Return a quick forest that sees interactions, ignores scale, and suits the `scoring`."""
    if task == REGRESSION:
        return ForestRegressor(random_state=random_state)
    balanced = scoring in (None, "balanced_accuracy", "recall_macro")
    return ForestClassifier(random_state=random_state, balanced=balanced)


@kernel
def _cut(X: np.ndarray, edges: np.ndarray) -> np.ndarray:
    codes = np.empty((X.shape[1], len(X)), np.uint8)
    for j in range(len(codes)):
        codes[j] = np.searchsorted(edges[j], X[:, j])
    return codes

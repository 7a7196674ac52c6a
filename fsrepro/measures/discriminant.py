"""Fisher's linear discriminant, the yardstick of FS-CSH's Figure 5 and Table 5."""

import numpy as np
from numpy.typing import ArrayLike, NDArray


def fisher_discriminant(X: ArrayLike, y: ArrayLike) -> NDArray[np.float64]:
    """Return the unit vector along S_W⁻¹ (mean of the second class − mean of the first).

    `X` is (n_rows, n_columns), classes are taken in sorted order, and S_W is the pooled
    within-class scatter (its pseudo-inverse is used if it is singular).
    """
    X = np.asarray(X, dtype=np.float64)
    classes, labels = np.unique(np.asarray(y), return_inverse=True)
    if len(classes) != 2:
        raise ValueError(f"Fisher's discriminant needs two classes, but y has {len(classes)}")
    means = np.stack([X[labels == label].mean(axis=0) for label in (0, 1)])
    centred = X - means[labels]
    direction = np.linalg.lstsq(centred.T @ centred, means[1] - means[0])[0]
    if not direction.any():
        raise ValueError("no discriminant exists: the class means agree wherever the rows vary")
    return direction / np.linalg.norm(direction)

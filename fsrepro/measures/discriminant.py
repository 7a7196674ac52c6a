"""Fisher's linear discriminant, the yardstick of FS-CSH's Figure 5 and Table 5."""

import numpy as np
from numpy.typing import ArrayLike
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis


def fisher_discriminant(X: ArrayLike, y: ArrayLike) -> np.ndarray:
    """Return the direction that best separates two classes.

    Parameters
    ----------
    X : array of shape (rows, columns)
        Numbers.
    y : array of shape (rows,)
        Two classes, which are taken in sorted order.

    Returns
    -------
    ndarray of shape (columns,)
        The unit vector along S_W⁻¹ (second mean − first mean), where S_W is the pooled scatter
        within the classes.

    Examples
    --------
    >>> fisher_discriminant([[0], [1], [4], [5]], ["b", "b", "a", "a"])
    array([-1.])
    """
    model = LinearDiscriminantAnalysis(solver="lsqr").fit(X, y)
    if len(model.classes_) != 2 or not model.coef_.any():
        raise ValueError("Fisher's discriminant needs two classes whose means differ.")
    return model.coef_[0] / np.linalg.norm(model.coef_)

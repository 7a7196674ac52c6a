import numpy as np
import pytest

from fsrepro.measures import outliers
from fsrepro.tabular.encoding import encode_table


@pytest.mark.parametrize("n_rows", [12, 100, 200, 3000])
def test_the_sample_rules_out_no_column_that_a_full_sort_would_clip(n_rows, monkeypatch):
    rng = np.random.default_rng(n_rows)
    X = rng.standard_t(np.tile([1, 2, 30], 100), size=(n_rows, 300))
    X[:, :50] = X[:, :50].round().clip(0)
    X[rng.random(X.shape) < np.tile([0, 0, 0, 0, 0.03], 60)] = -999
    X[2:][rng.random(X[2:].shape) < np.tile([0, 0.3], 150)] = np.nan
    table = encode_table(X)
    quick = outliers.clip_outliers(table).values
    monkeypatch.setattr(outliers, "_may_be_wild", lambda table: np.ones(300, dtype=bool))
    np.testing.assert_array_equal(quick, outliers.clip_outliers(table).values)
    assert (quick > X).any()

import numpy as np
import pandas as pd
import pytest

from fsrepro.evaluation.folds import fair_folds, forward_folds, make_folds, sample_rows
from fsrepro.tabular.copies import row_groups
from fsrepro.tabular.encoding import encode_table


def test_folds_suit_tiny_classes_and_few_groups():
    lone = np.array([0] * 9 + [1])
    assert all(9 in train for train, _ in fair_folds(lone, None, 0))
    assert len(fair_folds(np.arange(12) % 2, np.arange(12) // 4, 0)) == 3
    with pytest.raises(ValueError, match="more groups"):
        fair_folds(lone, lone, 0)


def test_sampling_spares_small_classes():
    labels = np.repeat([0, 1, 2], [9000, 970, 30])
    rows = sample_rows(np.arange(10_000), labels, 2000, seed=0)
    assert np.bincount(labels[rows]).tolist() == [1800, 194, 30]


@pytest.mark.parametrize("n_groups", [5, 20, 200])
def test_grouped_folds_are_whole_and_never_empty(n_groups):
    for seed in range(40):
        rng = np.random.default_rng(seed)
        groups = np.repeat(np.arange(n_groups), rng.integers(2, 30, n_groups))
        y = rng.permutation(n_groups)[groups] < 0.25 * n_groups
        folds = make_folds(5, y, y, groups, seed)
        assert sorted(np.concatenate([test for _, test in folds])) == list(range(len(y)))
        for train, test in folds:
            assert not set(groups[train]) & set(groups[test])
            assert n_groups == 5 or 0 < y[test].mean() < 1


def test_forward_folds_train_on_the_past_in_any_row_order():
    days = pd.Timestamp("2024") + pd.to_timedelta(
        np.random.default_rng(0).integers(50, size=300), "D"
    )
    folds = forward_folds(days, np.arange(300) % 2)
    assert len(folds) == 5
    assert all(days[train].max() < days[test].min() for train, test in folds)
    assert sum(len(test) for _, test in folds) == 300 - len(folds[0][0])


def groups_of(X, groups=None):
    return row_groups(encode_table(X), X, groups)


def test_copies_share_a_group_but_natural_repeats_do_not():
    rng = np.random.default_rng(0)
    answers = pd.DataFrame(np.tile(rng.integers(1, 6, (200, 12)), (2, 1)))
    answers = answers.assign(
        id=[f"r{i}" for i in range(400)], entered=pd.date_range("2024", periods=400)
    )
    assert groups_of(answers).tolist() == [*range(200)] * 2
    assert len(set(groups_of(answers, np.arange(400) // 4))) == 50
    assert groups_of(rng.normal(size=(400, 3))) is None
    assert groups_of(rng.integers(2, size=(400, 3))) is None
    assert groups_of(rng.integers(5, size=(400, 3))) is None
    assert groups_of(rng.integers(10, size=(400, 1)) * np.ones(9)) is None

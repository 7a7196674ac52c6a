"""The held-out score, and its interval."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn import metrics

from fsrepro.report.holdout import ALL, CHANCE, KEPT, SHUFFLED, WITHOUT
from fsrepro.report.predictions import Predictions
from fsrepro.report.scores import Measure, jackknife
from tests.report.tables import customers, days, investigate, noise

NOTHING = "No columns clearly predict the target"


@pytest.mark.parametrize("n_groups", [3, 5, 10])
def test_the_interval_over_groups_is_students(n_groups):
    values = np.random.default_rng(0).normal(size=(n_groups, 7))
    groups = np.arange(n_groups).repeat(7)
    found = jackknife(lambda rows: values.ravel()[rows].mean(), [groups])
    low, high = stats.ttest_1samp(values.mean(axis=1), 0).confidence_interval()
    assert (found.score - found.margin, found.score + found.margin) == pytest.approx((low, high))


def test_stored_predictions_score_as_scikit_learn_scores_them():
    rng, rows = np.random.default_rng(0), np.arange(50)
    truth, chance = rng.integers(2, size=50), rng.random(50)
    found = Predictions(rows, rows, truth, 1 * (chance > 0.5), np.c_[1 - chance, chance], [])
    for name, expected in {
        "balanced_accuracy": metrics.balanced_accuracy_score(truth, chance > 0.5),
        "f1": metrics.f1_score(truth, chance > 0.5),
        "roc_auc": metrics.roc_auc_score(truth, chance),
        "neg_log_loss": -metrics.log_loss(truth, chance),
    }.items():
        assert Measure(name, numeric=False).of_rows(found)(rows) == pytest.approx(expected)


def test_noise_that_drifts_is_scored_forward_in_time():
    findings = investigate(days(), "y")
    scores = findings.held_out.scores["score"]
    assert scores[KEPT] < 0.65 < 0.8 < scores[SHUFFLED]
    assert findings.headline == NOTHING
    assert "drift along 'date'" in findings.cautions[0]
    assert not findings.columns["why"].str.contains("linked").any()


def test_a_real_link_survives_in_time():
    table = customers().sample(frac=1, random_state=0).assign(week=np.arange(200) // 4)
    findings = investigate(table, "left", time="week")
    assert findings.kept[0] == "spend"
    assert findings.held_out.scores["score"][KEPT] > 0.72
    assert "On later rows" in findings.verdict


def test_copied_rows_do_not_flatter_noise():
    rng = np.random.default_rng(0)
    answers = pd.DataFrame(rng.integers(1, 6, (200, 10))).add_prefix("q")
    twice = pd.concat([answers.assign(y=rng.integers(2, size=200))] * 2, ignore_index=True)
    rare = noise(500, 5).assign(y=np.arange(500) < 15)
    for table in twice, pd.concat([rare, rare[:15], rare[:15]], ignore_index=True):
        findings = investigate(table)
        assert findings.held_out.scores["score"][[KEPT, ALL]].max() < 0.63
        assert findings.headline == NOTHING
        assert any("copies" in caution for caution in findings.cautions)


def test_natural_repeats_keep_their_score():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.integers(2, size=(600, 3)), columns=[*"abc"])
    table["y"] = (table.sum(axis=1) % 2 == 1) ^ (rng.random(600) < 0.1)
    assert investigate(table).held_out.scores["score"][KEPT] == pytest.approx(0.9, abs=0.04)


def test_the_score_and_the_steadiness_come_from_the_same_reruns():
    findings = investigate(noise(50, 300).assign(y=np.arange(50) % 2))
    held_out = findings.held_out
    assert findings.headline == NOTHING
    assert held_out.frequency.sum() == pytest.approx(np.mean(held_out.sizes))
    assert f"kept {min(held_out.sizes)}" in findings.steadiness


def test_the_score_is_given_with_and_without_a_doubtful_column():
    findings = investigate(customers().assign(good=lambda t: 6 * (t.left == "yes") + t.age), "left")
    scores = findings.held_out.scores["score"]
    assert scores[WITHOUT] < 0.9 < 0.97 < scores[KEPT]
    assert "Without 'good'" in findings.verdict


@pytest.mark.parametrize(("scoring", "chance"), [("roc_auc", 0.5), ("accuracy", 0.6)])
def test_the_users_own_scorer(scoring, chance):
    findings = investigate(customers(), scoring=scoring)
    assert findings.held_out.scores["score"][CHANCE] == pytest.approx(chance)
    assert findings.held_out.scores["low"][KEPT] > chance
    assert findings.selector.scoring == scoring


def test_a_numeric_target_is_scored_against_the_mean_in_its_own_units():
    table = noise(300, 5).assign(price=lambda t: 1000 * (10 + t.x0 + t.x1 + t.x4))
    findings = investigate(table.drop(columns="x4"), "price")
    scores = findings.held_out.scores
    assert sorted(findings.kept) == ["x0", "x1"]
    assert scores["low"][KEPT] < 2 / 3 < scores["high"][KEPT]
    assert scores["score"][CHANCE] == pytest.approx(0, abs=0.02)
    # The mean absolute value of a normal variable is its deviation times the root of 2 / pi.
    assert scores["error"][CHANCE] == pytest.approx(1000 * (3 * 2 / np.pi) ** 0.5, rel=0.1)


def test_one_wild_value_hides_no_link():
    table = noise(200, 4).assign(y=lambda t: t.x0.mask(t.index == 7, 1e9))
    findings = investigate(table)
    assert (findings.headline, findings.kept) == ("Keep 1 of 4 columns", ["x0"])
    assert "1,000,000,000, makes" in findings.cautions[-1]


def test_periods_are_held_out_where_the_future_has_one_class():
    findings = investigate(days(10).assign(y=np.repeat([0, 1, 1, 0, 0] + [1] * 11, 15)), "y")
    assert "date" not in findings.kept
    assert findings.headline == NOTHING
    assert "On unseen periods" in findings.verdict


def test_a_link_that_holds_in_each_of_few_groups_is_clear():
    findings = investigate(customers(400).assign(site=np.arange(400) % 4), "left", group="site")
    assert findings.kept[0] == "spend"
    assert findings.held_out.beats_guessing


def test_a_rerun_whose_groups_cannot_be_split_again_still_counts():
    site = np.arange(90) // 30
    table = noise(90, 3).assign(site=site, y=(site > 0) * (np.arange(90) % 2))
    assert len(investigate(table, group="site").held_out.sizes) == 3

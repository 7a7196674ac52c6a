"""A slice of benchmarks/calibration.py, small enough to catch only a gross fault."""

import pandas as pd

from benchmarks.calibration import KINDS, trial


def test_the_interval_covers_the_truth_and_noise_is_called_noise():
    real = pd.DataFrame(trial(kind, seed) for kind in KINDS for seed in (500, 501))
    noise = pd.DataFrame(trial(kind, 500, noise=True) for kind in KINDS)
    assert real["covered"].sum() + noise["covered"].sum() >= 19  # of 21
    assert noise["predictive"].sum() <= 1
    # An interval from 0 to 1 would pass those.
    assert real["predictive"].sum() >= 7
    assert (real["high"] - real["low"]).median() < 0.6

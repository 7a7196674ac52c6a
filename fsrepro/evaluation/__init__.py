"""One engine for every experiment, with its cache and its statistics."""

from fsrepro.evaluation.cache import cached, one_run
from fsrepro.evaluation.classifiers import StableKNN
from fsrepro.evaluation.engine import evaluate
from fsrepro.evaluation.folds import make_folds
from fsrepro.evaluation.forest import default_estimator
from fsrepro.evaluation.methods import ALL_COLUMNS, CONTROLS, GUESS, RANDOM, NoColumns, RandomSubset
from fsrepro.evaluation.preparation import Preparation
from fsrepro.evaluation.ranks import RankTest, pairwise_tests, rank_rows, rank_test, stability

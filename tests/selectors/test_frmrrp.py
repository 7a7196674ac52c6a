import numpy as np
import pytest
from scipy.optimize import LinearConstraint, milp

import fsrepro as fs
from fsrepro.measures import design
from fsrepro.measures import subset_fitness as scoring
from fsrepro.measures.genetic_algorithm import evolve, majority_vote
from fsrepro.measures.information import Information
from fsrepro.selectors.frmrrp import optimum
from fsrepro.selectors.frmrrp.independent_set import Graph, members
from fsrepro.tabular.encoding import encode_table
from tests.reference import naive
from tests.tables import numbers, related_table


def population_of(subsets, m):
    return np.array([np.isin(np.arange(m), subset) for subset in subsets])


def strengths(X, nominal):
    columns = list(zip(X.T, nominal, strict=True))
    return np.array([[naive.strength(a, b, i, j) for b, j in columns] for a, i in columns])


@pytest.mark.parametrize("wide", [False, True])
def test_associations_match_the_textbook_ones(wide, monkeypatch):
    monkeypatch.setattr(design, "_WIDEST_HELD", 0 if wide else 1000)
    X, _, nominal = related_table(0, n_nominal=4)
    squared = design.Association(encode_table(X, nominal)).squared(slice(1, 9), slice(2, 7))
    np.testing.assert_allclose(np.sqrt(squared), strengths(X, nominal)[1:9, 2:7], atol=1e-9)


@pytest.mark.parametrize("seed", range(24))
def test_the_optimum_matches_enumeration(seed, monkeypatch):
    monkeypatch.setattr(scoring, "_TILE", 8)
    X, y, nominal = related_table(seed, n_columns=10, n_nominal=seed % 4)
    c = [0.3, 0.5, 0.65, 0.8][seed // 6]
    f = [np.sqrt, np.log1p, lambda k: 1, lambda k: k, lambda k: k**0.8, lambda k: k**2][seed % 6]
    fitted = fs.FRMRRP(a=0.6, b=0.4, c=c, f=f, categorical_features=nominal).fit(X, y)

    table = encode_table(X, nominal)
    information = Information(table, y, 10, "uniform")
    relevance, conflict = information.relevance, strengths(X, nominal) > c
    weights = 0.6 * naive.scaled(relevance) + 0.4 * naive.scaled(information.entropy)
    scores = [naive.frmrrp_score(s, relevance, weights, conflict, f) for s in naive.subsets(10)]
    assert fitted.optimal_
    assert fitted.fitness_ == pytest.approx(max(scores))
    assert scores[naive.subsets(10).index(list(fitted.get_support(True)))] == pytest.approx(
        max(scores)
    )
    fitness = scoring.FRMRRPFitness(information, design.Association(table), 0.6, 0.4, c, f)
    np.testing.assert_allclose(fitness(population_of(naive.subsets(10), 10)), scores, atol=1e-8)


@pytest.mark.parametrize("seed", range(12))
def test_heaviest_independent_set_matches_an_integer_programme(seed):
    rng = np.random.default_rng(seed)
    joined = np.triu(rng.random((32, 32)) < [0.06, 0.15, 0.3, 0.7][seed % 4], 1)
    gains = np.sort(rng.integers(50, 100, 32))[::-1]
    neighbours = [sum(1 << int(j) for j in np.flatnonzero(row)) for row in joined | joined.T]
    edges = population_of(np.argwhere(joined), 32)
    best = -milp(
        -gains, constraints=LinearConstraint(edges, ub=1), integrality=1, bounds=(0, 1)
    ).fun
    chosen = list(members(Graph(neighbours, 10**7).heaviest(gains.tolist())))
    assert not joined[np.ix_(chosen, chosen)].any()
    assert gains[chosen].sum() == pytest.approx(best)


def test_a_shared_missing_value_does_not_make_two_columns_redundant():
    rows = np.arange(400)
    X = np.column_stack([rows % 2, rows // 2 % 2]).astype(float)
    X[:4] = np.nan
    squared = design.Association(encode_table(X, [0, 1])).squared(slice(0, 1), slice(1, 2))
    assert squared.item() < 0.001


def test_known_optima():
    wdbc = fs.FRMRRP().fit(*fs.load_dataset("wdbc"))
    assert wdbc.get_support(indices=True).tolist() == numbers("6 8 10 15 17 21 22 24 25 28")
    assert wdbc.fitness_ == pytest.approx(1.438478, abs=1e-6)
    assert wdbc.explain().why["mean_radius"] == "|r| = 0.97 with worst_perimeter"

    X, y = fs.load_dataset("wine")
    wine = fs.FRMRRP().fit(X, y)
    assert wine.get_support(indices=True).tolist() == numbers("0 1 6 7 9 10 11 12")
    assert wine.fitness_ == pytest.approx(1.796597, abs=1e-6)
    # The independent value comes from bins in which rounding puts four values on an edge below it.
    rounded_down = np.floor(naive.scaled(X) * 10).clip(0, 9)
    refit = fs.FRMRRP().fit(rounded_down, y)
    assert refit.weights_[wine.support_].sum() / np.sqrt(8) == pytest.approx(1.797333, abs=1e-6)


def test_out_of_effort_still_gives_a_valid_subset_and_says_so(monkeypatch):
    X, y = fs.load_dataset("musk_clean1")
    proved = fs.FRMRRP().fit(X, y)
    monkeypatch.setattr(optimum, "_EFFORT", 0)
    guessed = fs.FRMRRP().fit(X, y)
    assert (proved.optimal_, guessed.optimal_) == (True, False)
    assert 0.995 * proved.fitness_ < guessed.fitness_ <= proved.fitness_
    assert np.triu(guessed.transform(X).corr().abs(), 1).max() <= 0.8


def test_the_rival_fitnesses_match_their_formulas():
    X, y, _ = related_table(1, n_columns=6, n_nominal=6)
    information, subsets = Information(encode_table(X), y), naive.subsets(6)
    population = population_of([*subsets, []], 6)
    cfs = [naive.cfs_merit(X, y, subset, naive.information) for subset in subsets]
    mrmr = [
        np.mean([naive.information(X[:, i], y) for i in subset])
        - np.mean([(i != j) * naive.information(X[:, i], X[:, j]) for i in subset for j in subset])
        for subset in subsets
    ]
    for kind, expected in (("cfs", cfs), ("mrmr", mrmr)):
        np.testing.assert_allclose(
            scoring.PairwiseFitness(information, kind)(population), [*expected, -np.inf], atol=1e-8
        )


def two_generations(fitness, n_genes, **options):
    seen = []
    evolve(
        lambda population: seen.append(population.copy()) or fitness(population),
        n_genes, np.random.default_rng(0), n_generations=2, **options,
    )  # fmt: skip
    return seen


def test_the_roulette_favours_in_proportion_to_fitness():
    options = {"population_size": 20_000, "crossover": 0, "mutation": 0, "elitism": 0}
    _, children = two_generations(lambda p: 1 + 2.0 * p[:, 0], 30, **options)
    assert children[:, 0].mean() == pytest.approx(0.75, abs=0.015)


def test_mutation_and_elitism_rates():
    def only_the_first(population):
        return (np.arange(len(population)) == 0) * 1.0

    parents, children = two_generations(only_the_first, 50, population_size=4000)
    assert (children[:200] == parents[:200]).all()
    np.testing.assert_allclose((children[200:] != parents[0]).mean(axis=0), 0.05, atol=0.015)


def test_crossover_is_at_one_point_and_at_its_rate():
    def only_the_first_two(population):
        return (np.arange(len(population)) < 2) * 1.0

    options = {"population_size": 4000, "mutation": 0, "elitism": 0}
    parents, children = two_generations(only_the_first_two, 200, **options)
    from_first = (children == parents[0])[:, parents[0] != parents[1]]
    switches = np.count_nonzero(np.diff(from_first, axis=1), axis=1)
    assert switches.max() == 1
    assert switches.mean() == pytest.approx(0.7 / 2, abs=0.03)  # Half the couples are twins.


def test_the_tie_vote_of_table_3():
    tied = population_of([[0, 2, 4], [0, 5], [1, 2, 5]], 6)
    assert np.flatnonzero(majority_vote(tied)).tolist() == [0, 2, 5]


def test_the_ga_is_seeded_never_loses_its_best_and_finds_wines_optimum():
    X, y = fs.load_dataset("wine")
    first, again, other = (fs.FRMRRP(solver="ga", random_state=s).fit(X, y) for s in (1, 1, 2))
    assert first.history_.equals(again.history_)
    assert not first.history_.equals(other.history_)
    assert first.history_.best.is_monotonic_increasing
    assert first.support_.tolist() == fs.FRMRRP().fit(X, y).support_.tolist()
    assert not first.optimal_


def test_the_vote_is_final_and_says_when_it_keeps_a_close_pair():
    X, y = fs.load_dataset("wdbc")
    fits = [fs.FRMRRP(solver="ga", random_state=seed).fit(X, y) for seed in range(3)]
    for fit in fits:
        assert fit.support_.tolist() == majority_vote(fit.tied_subsets_).tolist()
        close = (fit.transform(X).corr().abs() > 0.8).sum() > 1
        assert fit.explain().why[fit.support_].str.startswith("won the vote").equals(close)
        assert fit.fitness_ == pytest.approx(1.438478, abs=1e-6)
    assert max(fit.support_.sum() for fit in fits) > 10


@pytest.mark.parametrize("wild", [[999], [-999], [40], [999, -1e9], [999] * 15, [99, 9999, np.nan]])
def test_wild_cells_do_not_drop_a_strong_column(wild):
    rng = np.random.default_rng(0)
    y = np.arange(300) % 2
    X = rng.normal(size=(300, 8)) + np.outer(y, [2.5, 1, 1, 1, 0, 0, 0, 0])
    X[: len(wild), 0] = wild
    fitted = fs.FRMRRP().fit(X, y)
    assert fitted.support_[0]
    assert fitted.weights_.argmax() == 0
    assert fs.FRMRRP(clip_outliers=False).fit(X, y).weights_[0] < fitted.weights_[0]


def test_long_tails_and_rare_flags_are_not_clipped():
    rng = np.random.default_rng(0)
    X = np.column_stack([rng.exponential(size=500), np.arange(500) < 5, rng.normal(size=500)])
    clipped, literal = (fs.FRMRRP(clip_outliers=c).fit(X, X[:, 2] > 0) for c in (True, False))
    assert clipped.weights_.tolist() == literal.weights_.tolist()

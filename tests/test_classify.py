import subprocess
import sys
from fractions import Fraction
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from scipy import optimize, special, stats
from sklearn import datasets
from sklearn.discriminant_analysis import QuadraticDiscriminantAnalysis
from sklearn.model_selection import LeaveOneOut, cross_val_score
from sklearn.neighbors import KernelDensity, KNeighborsClassifier

import kdelab as kl
from kdelab.bandwidth import for_classes
from kdelab.bandwidth.for_classes import label_loss

NORMALS = {"a": stats.norm(0, 1), "b": stats.norm(2, 1)}


def classes(d, sizes=(25, 15, 20), decimals=15):
    rng = np.random.default_rng(d)
    return [rng.normal(0.8 * j, 1, (n, d)).round(decimals) for j, n in enumerate(sizes)]


def fit(estimator, samples, *options, priors=None):
    return kl.BayesClassifier({j: estimator(x, *options) for j, x in enumerate(samples)}, priors)


def pooled(samples):
    return np.vstack(samples), np.repeat(range(len(samples)), [len(x) for x in samples])


def test_importing_the_classifier_leaves_scipy_stats_unloaded():
    code = "import sys, kdelab.classify; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "scipy.stats" not in loaded


def test_two_normals_give_the_logistic_posterior():
    x = np.linspace(-30, 30, 61)
    logs = kl.BayesClassifier(NORMALS, [0.8, 0.2]).predict_log_proba(x)
    odds = 2 * x - 2 - np.log(4)
    np.testing.assert_allclose(logs, special.log_expit(np.c_[-odds, odds]), atol=1e-12)


@pytest.mark.parametrize("d", [1, 4])
def test_true_densities_reach_the_bayes_error(d):
    truths = {j: stats.multivariate_normal(np.full(d, 2 * j / d**0.5)) for j in (0, 1)}
    classifier = kl.BayesClassifier(truths)
    errors = [classifier.predict(p.rvs(100_000, random_state=j)) != j for j, p in truths.items()]
    assert np.mean(errors) == pytest.approx(stats.norm.cdf(-1), abs=0.003)


def test_leave_one_out_error_approaches_the_bayes_error():
    rng = np.random.default_rng(0)
    classifier = fit(kl.Parzen, [rng.normal(mean, 1, 20_000) for mean in (0, 2)], 0.3)
    assert classifier.loo_error() == pytest.approx(stats.norm.cdf(-1), abs=0.006)


def test_agrees_with_quadratic_discriminant_analysis():
    x, y = pooled(classes(3))
    peer = QuadraticDiscriminantAnalysis(store_covariance=True).fit(x, y)
    normals = map(stats.multivariate_normal, peer.means_, peer.covariance_)
    ours = kl.BayesClassifier(dict(enumerate(normals)), peer.priors_)
    np.testing.assert_allclose(ours.predict_proba(x), peer.predict_proba(x), atol=1e-12)


def test_agrees_with_scikit_learns_kernel_density():
    samples, x = classes(2), np.random.default_rng(0).normal(size=(50, 2))
    logs = [KernelDensity(bandwidth=0.7).fit(rows).score_samples(x) for rows in samples]
    expected = special.softmax(np.transpose(logs) + np.log([5, 1, 2]), axis=1)
    ours = fit(kl.Parzen, samples, 0.7, priors=[5, 1, 2])
    np.testing.assert_allclose(ours.predict_proba(x), expected, atol=1e-10)


@pytest.mark.parametrize("k", [1, 2, 5])
def test_two_neighbour_densities_are_a_vote_of_2k_minus_1(k):
    samples = classes(2, (40, 25))
    ours, (x, y) = fit(kl.KNN, samples, k, priors=[40, 25]), pooled(samples)
    peer = KNeighborsClassifier(2 * k - 1).fit(x, y)
    points = np.random.default_rng(k).normal(size=(500, 2))
    np.testing.assert_array_equal(ours.predict(points), peer.predict(points))


def test_loo_error_of_a_narrow_window_is_that_of_scikit_learns_nearest_neighbour():
    samples = classes(2)
    right = cross_val_score(KNeighborsClassifier(1), *pooled(samples), cv=LeaveOneOut())
    ours = fit(kl.Parzen, samples, 1e-5, priors=list(map(len, samples)))
    assert ours.loo_error() == pytest.approx(1 - right.mean())


@pytest.mark.parametrize("d", [1, 2])
@pytest.mark.parametrize("decimals", [15, 0])
@pytest.mark.parametrize("priors", [None, [25, 15, 20], [1, 0, 4]])
@pytest.mark.parametrize(
    "options",
    [(kl.Parzen, 0.02), (kl.Parzen, 0.6), (kl.Parzen, 1, "box"), (kl.KNN, 1), (kl.KNN, 3)],
)
def test_leaving_one_out_equals_refitting(d, decimals, priors, options):
    samples, (estimator, *options) = classes(d, decimals=decimals), options
    classifier = fit(estimator, samples, *options, priors=priors)
    predictions, shares = classifier.loo_predict(), []
    for j, rows in enumerate(samples):
        refitted = []
        for i, row in enumerate(rows):
            others = [*samples[:j], np.delete(rows, i, axis=0), *samples[j + 1 :]]
            refitted.append(fit(estimator, others, *options, priors=priors).predict(row).item())
        assert predictions[j].tolist() == refitted
        shares.append(np.mean(np.array(refitted) != j))
    assert classifier.loo_error() == pytest.approx(np.average(shares, weights=priors))


def test_loo_error_weighs_samples_by_their_weights_and_classes_by_their_priors():
    stray = kl.Parzen([0, 0.1, 10], 1, weights=[2, 5, 3])  # only the sample at 10 goes wrong
    classifier = kl.BayesClassifier({"a": stray, "b": kl.Parzen([10.1, 10.2], 1)}, [1, 3])
    assert classifier.loo_error() == pytest.approx(0.25 * 0.3)


@pytest.mark.parametrize("scale", [1e-12, 1, 1e12])
def test_a_narrow_window_far_from_the_data_picks_the_nearest_sample(scale):
    samples, x = classes(3), 50 * np.random.default_rng(0).normal(size=(100, 3))
    classifier = fit(kl.Parzen, [rows * scale for rows in samples], 1e-4 * scale)
    nearest = KNeighborsClassifier(1).fit(*pooled(samples)).predict(x)
    np.testing.assert_array_equal(classifier.predict(x * scale), nearest)


def test_priors_still_count_where_the_logarithms_are_huge():
    classifier = fit(kl.Parzen, [[-1], [1]], 1e-12, priors=[1, 3])
    assert classifier.predict_proba(0) == pytest.approx([0.25, 0.75])


@pytest.mark.parametrize("size", range(2, 30))
def test_a_tied_count_goes_to_the_first_class_whatever_the_rounding(size):
    few, many = [0, 9], [0] + [9] * size
    for samples in ([few, many], [many, few]):
        classifier = fit(kl.Parzen, samples, 0.3, "box", priors=list(map(len, samples)))
        assert classifier.predict(0) == 0


def test_where_every_density_is_zero_the_priors_decide():
    classifier = fit(kl.Parzen, [[0], [1], [2]], 1, "box", priors=[1, 2, 2])
    assert classifier.predict_proba(50) == pytest.approx([0.2, 0.4, 0.4])
    assert classifier.predict(50) == 1


def test_infinite_densities_are_ranked_by_their_share_of_the_samples():
    samples = [[1, 1, 2, 2, 2, 5], [1, 1, 1, 2]]
    posteriors = fit(kl.KNN, samples, 2, priors=[6, 4]).predict_proba([1, 2])
    np.testing.assert_allclose(posteriors, [[2 / 5, 3 / 5], [1, 0]])


def test_poles_count_as_equal_and_lose_to_a_point_mass():
    poles = {"a": stats.gamma(0.5), "b": stats.gamma(0.7)}
    assert kl.BayesClassifier(poles, [1, 3]).predict_proba(0) == pytest.approx([0.25, 0.75])
    assert kl.BayesClassifier(poles | {"c": kl.KNN([0, 1, 2], 1)}).predict(0) == "c"


def test_a_class_with_no_prior_is_never_chosen():
    classifier = fit(kl.KNN, [[0], [5]], 1, priors=[0, 1])
    assert classifier.predict_proba([0, 1]).tolist() == [[0, 1], [0, 1]]


def test_discrete_distributions():
    classifier = kl.BayesClassifier({"a": stats.bernoulli(0.2), "b": stats.bernoulli(0.6)})
    expected = [[2 / 3, 1 / 3], [1 / 4, 3 / 4], [1 / 2, 1 / 2]]
    np.testing.assert_allclose(classifier.predict_proba([0, 1, 7]), expected)


def test_bayesian_predictives():
    prior = kl.bayes.NormalMean(prior_mean=0, prior_var=1, var=1)
    theta = np.linspace(-8, 8, 801)
    on_grid = kl.bayes.OnGrid(theta, stats.norm.pdf(theta), stats.norm)
    models = {"a": prior.update([2]), "b": on_grid.update([-1, -2])}
    classifier = kl.BayesClassifier({label: m.predictive for label, m in models.items()})
    x = np.array([[-1.0, 0.5], [0, 3]])
    a, b = stats.norm.pdf(x, 1, (3 / 2) ** 0.5), stats.norm.pdf(x, -1, (4 / 3) ** 0.5)
    np.testing.assert_allclose(classifier.predict_proba(x)[..., 0], a / (a + b), rtol=1e-6)
    coins = {j: kl.bayes.Proportion().update([j, j]).predictive for j in (0, 1)}
    assert kl.BayesClassifier(coins).predict_proba(1) == pytest.approx([1 / 4, 3 / 4])


def test_scipys_kde_gets_its_points_as_columns():
    kdes = {j: stats.gaussian_kde(rows.T) for j, rows in enumerate(classes(2))}
    x = np.array([[0.0, 2.0], [-1.0, 1.0]])  # square, so a missed transpose would not raise
    heights = np.array([[kde(point)[0] for kde in kdes.values()] for point in x])
    expected = heights / heights.sum(axis=1, keepdims=True)
    np.testing.assert_allclose(kl.BayesClassifier(kdes).predict_proba(x), expected)


def own_density(centre):
    return SimpleNamespace(logpdf=lambda x: -np.sum((x - centre) ** 2, axis=-1))


@pytest.mark.parametrize(
    ("make", "point"),
    [
        (stats.norm, ()),
        (lambda m: stats.Normal(mu=m, sigma=1), ()),
        (lambda m: stats.multivariate_normal([m]), ()),
        (lambda m: kl.NormalMixture([1], [m], [1]), ()),
        (lambda m: kl.Parzen([m], 1), ()),
        (lambda m: stats.multivariate_normal([m, m]), (2,)),
        (lambda m: stats.multivariate_t([m, m, m]), (3,)),
        (lambda m: kl.KNN([(m, m)], 1), (2,)),
        (own_density, (2,)),
    ],
)
@pytest.mark.parametrize("shape", [(), (0,), (1,), (2,), (3,), (2, 2), (3, 1)])
def test_shapes(make, point, shape):
    classifier, x = kl.BayesClassifier({"far": make(9), "near": make(0)}), np.ones(shape + point)
    assert classifier.predict_proba(x).shape == (*shape, 2)
    np.testing.assert_array_equal(classifier.predict(x), np.full(shape, "near"), strict=True)


@pytest.mark.parametrize(
    "labels", [("b", "a"), (1, "a"), ((0, 1), (1, 0)), (None, 2.5), (True, 2), (Fraction(1, 3), 1)]
)
def test_labels_come_back_as_given(labels):
    classifier = kl.BayesClassifier(dict(zip(labels, NORMALS.values(), strict=True)))
    assert repr(classifier.predict([0, 2]).tolist()) == repr(list(labels))
    assert classifier.predict(2) == labels[1]
    neighbours = kl.KNN([0, 1, 5], 1), kl.KNN([8, 9], 1)  # only the sample at 5 goes wrong
    classifier = kl.BayesClassifier(dict(zip(labels, neighbours, strict=True)))
    assert classifier.loo_error() == pytest.approx(1 / 2 * 1 / 3)


@pytest.mark.parametrize(
    "priors",
    [
        [1, 3],
        (0.25, 0.75),
        {"b": 3, "a": 1},
        pd.Series(list("abbb")).value_counts(),
        [5e307, 15e307],
    ],
)
def test_priors_are_relative_and_follow_their_labels(priors):
    assert kl.BayesClassifier(NORMALS, priors).priors == pytest.approx([0.25, 0.75])


PLANE = kl.KNN([(0, 0), (1, 1)], 1)


@pytest.mark.parametrize(
    ("densities", "priors", "error", "words"),
    [
        (list(NORMALS.values()), None, TypeError, "must be a dict"),
        ({"a": stats.norm()}, None, ValueError, "at least two"),
        (NORMALS | {"c": [1, 2]}, None, TypeError, "Class 'c' needs a density"),
        ({"a": PLANE, "b": kl.KNN([1], 1)}, None, ValueError, "differ in dimension"),
        (NORMALS, [1, 1, 1], ValueError, "each of the 2 classes"),
        (NORMALS, {"a": 1, "c": 1}, ValueError, "must be the classes"),
        (NORMALS, {"a": 1}, ValueError, "must be the classes"),
        (NORMALS, [2, -1], ValueError, "not negative"),
        (NORMALS, [0, 0], ValueError, "not all zero"),
        (NORMALS, [1, np.nan], ValueError, "finite"),
        (NORMALS, [1, np.inf], ValueError, "finite"),
    ],
)
def test_bad_classes_and_priors(densities, priors, error, words):
    with pytest.raises(error, match=words):
        kl.BayesClassifier(densities, priors)


@pytest.mark.parametrize(
    ("densities", "x", "words"),
    [
        ({"a": PLANE, "b": PLANE}, [1, 2, 3], "2 dimensions"),
        (dict.fromkeys("ab", stats.multivariate_normal([0, 0])), [[1], [2]], "2 dimensions"),
        ({"a": PLANE, "b": stats.norm()}, [1, 2], "class 'b' gave 2 values for 1 points"),
        ({"a": stats.norm(), "b": stats.norm(0, -1)}, 0, "class 'b' gave NaN"),
        ({"a": stats.poisson(1), "b": stats.poisson(-1)}, 0, "class 'b' gave NaN"),
        (NORMALS, [0, np.nan], "missing"),
        (NORMALS, np.ma.array([0, -999], mask=[0, 1]), "missing"),
        (NORMALS, np.inf, "infinite"),
    ],
)
def test_bad_points_and_answers(densities, x, words):
    with pytest.raises(ValueError, match=words):
        kl.BayesClassifier(densities).predict(x)


def test_leaving_out_names_the_class_that_cannot():
    with pytest.raises(TypeError, match="class 'b' has no samples"):
        kl.BayesClassifier({"a": kl.KNN([0, 1], 1), "b": stats.norm()}).loo_error()
    with pytest.raises(ValueError, match=r"In class 1: .*two samples"):
        fit(kl.Parzen, [[0, 1], [2]], 1).loo_error()


def test_scipys_new_distributions_are_classes_too():
    new = kl.BayesClassifier({"a": stats.Normal(), "b": stats.Normal(mu=2)})
    assert new.predict_proba([0, 3])[:, 1] == pytest.approx(special.expit([-2, 4]))
    counts = kl.BayesClassifier({p: stats.Binomial(n=2, p=p) for p in (0.5, 0.9)})
    assert counts.predict_proba(2) == pytest.approx(np.array([0.25, 0.81]) / 1.06)


def test_a_discrete_predictive_is_weighed_against_a_discrete_distribution():
    theta = np.linspace(1, 2, 101)
    rare = kl.bayes.OnGrid(theta, 1, stats.poisson).predictive
    masses = np.array([2 * np.exp(-1) - 3 * np.exp(-2), 10 * np.exp(-10)])  # ∫θe^(−θ) dθ at first
    classifier = kl.BayesClassifier({"rare": rare, "common": stats.poisson(10)})
    assert classifier.predict_proba(1) == pytest.approx(masses / masses.sum(), 1e-3)


def test_masses_that_underflow_are_still_compared():
    assert kl.BayesClassifier({m: stats.poisson(m) for m in (1, 10)}).predict(1000) == 10


@pytest.mark.parametrize("estimator", [kl.Parzen, kl.KNN])
def test_a_table_of_one_column_gets_one_label_for_each_row(estimator):
    classifier = fit(estimator, classes(1), 2)
    assert classifier.predict(np.zeros((7, 1))).shape == (7,)
    assert classifier.predict_proba(np.zeros((7, 1))).shape == (7, 3)


def test_columns_and_labels_are_matched_by_name():
    X, y = datasets.load_iris(return_X_y=True, as_frame=True)
    classifier = kl.BayesClassifier.from_samples(X, y.sample(frac=1, random_state=0))
    expected = kl.BayesClassifier.from_samples(X.to_numpy(), y.to_numpy()).predict_proba(X)
    assert classifier.predict_proba(X.iloc[:, ::-1].assign(name="iris")) == pytest.approx(expected)
    with pytest.raises(ValueError, match="columns"):
        classifier.predict(X.rename(columns=str.upper))
    with pytest.raises(ValueError, match="differ in their columns"):
        kl.BayesClassifier({0: kl.Parzen(X, 1), 1: kl.Parzen(X.iloc[:, ::-1], 1)})


@pytest.mark.parametrize("h", [0.7, "silverman"])
@pytest.mark.parametrize("priors", [None, [1, 2, 3]])
def test_from_samples_is_a_parzen_for_each_class(priors, h):
    samples = classes(2)
    X, y = pooled(samples)
    expected = fit(kl.Parzen, samples, h, priors=priors or [25, 15, 20]).predict_proba(X)
    found = kl.BayesClassifier.from_samples(X[::-1], y[::-1], h, priors).predict_proba(X)
    assert found == pytest.approx(expected)


def test_the_label_loss_is_that_of_refitting_and_has_its_slopes():
    X, y = pooled(classes(3))

    def refitted(logs):
        rests = [(np.delete(X, i, axis=0), np.delete(y, i)) for i in range(len(y))]
        fits = [kl.BayesClassifier.from_samples(*rest, np.exp(logs)) for rest in rests]
        return -np.mean([np.log(f.predict_proba(X[i])[y[i]] + 0.01) for i, f in enumerate(fits)])

    h = np.array([0.3, 0.6, 2])
    loss, slopes = label_loss(X / h, y, np.full(len(y), 1 / len(y)))
    assert loss == pytest.approx(refitted(np.log(h)))
    assert slopes == pytest.approx(optimize.approx_fprime(np.log(h), refitted, 1e-7), abs=1e-5)


def test_single_precision_keeps_the_label_loss_and_its_slopes(monkeypatch):
    rng = np.random.default_rng(0)
    y = np.repeat([0, 1, 2], 150)
    arguments = rng.normal(y[:, None], 2, (450, 30)), y, np.full(450, 1 / 450)
    loss, slopes = label_loss(*arguments)
    monkeypatch.setattr(for_classes, "LARGE_JOB", np.inf)
    precise, precise_slopes = label_loss(*arguments)
    assert 0 < abs(loss - precise) < 1e-5
    assert slopes == pytest.approx(precise_slopes, abs=1e-4)


def two_classes(rng, n, d):
    """Only the first column tells them apart, with a Bayes error of 2.3%."""
    y = np.arange(n) % 2
    return rng.normal(np.outer(4 * y, np.eye(d)[0])), y


RAW = {
    "units": lambda X, y: (X + 100) * [1e-9, 1e9, 1, 1e4],
    "constant overall": lambda X, y: X * [1, 0, 0, 1] + [0, 0, 0.3, 0],
    "constant in a class": lambda X, y: np.column_stack([X[:, 0], X[:, 1:] * y[:, None]]),
    "a code for missing": lambda X, y: np.where(np.arange(len(X))[:, None] % 99, X, 999_999_999),
    "rounded": lambda X, y: X.round(),
}


@pytest.mark.parametrize("kind", RAW)
def test_the_default_is_near_the_bayes_error_on_raw_tables(kind):
    X, y = two_classes(np.random.default_rng(0), 2200, 4)
    X = RAW[kind](X, y)
    classifier = kl.BayesClassifier.from_samples(X[:200], y[:200])
    assert np.mean(classifier.predict(X[200:]) != y[200:]) < 0.05


def test_with_more_columns_than_rows_the_default_beats_every_common_width():
    X, y = two_classes(np.random.default_rng(1), 1040, 50)
    X /= X[:40].std(axis=0)
    fits = [kl.BayesClassifier.from_samples(X[:40], y[:40], h) for h in ("auto", 0.3, 1, 3)]
    default, *others = [np.mean(each.predict(X[40:]) != y[40:]) for each in fits]
    assert default < min(others)


def test_the_default_reads_raw_digits():
    X, y = datasets.load_digits(return_X_y=True)
    assert (
        np.mean(kl.BayesClassifier.from_samples(X[::2], y[::2]).predict(X[1::2]) == y[1::2]) > 0.97
    )


def test_the_default_sees_a_fine_pattern():
    X = np.random.default_rng(2).integers(8, size=(1500, 2))
    y = X.sum(axis=1) % 2
    assert np.mean(kl.BayesClassifier.from_samples(X[:500], y[:500]).predict(X) == y) > 0.99


@pytest.mark.parametrize("gap", [0.02, 0.1, 1])
def test_the_best_factor_is_that_of_counting_mistakes(gap):
    rng = np.random.default_rng(4)
    y = np.repeat([0, 1], 60)
    X = rng.normal(np.repeat(rng.normal(size=(60, 2)), 2, axis=0), gap)  # twins share a label

    def is_right(factor):
        fit = kl.BayesClassifier({j: kl.Parzen(X[y == j], factor) for j in (0, 1)})
        logs = np.array([fit.densities[j].logpdf(X) + np.log(60) for j in (0, 1)])
        for j in (0, 1):
            logs[j, y == j] = fit.densities[j].loo_logpdf() + np.log(59)
        return (logs.argmax(axis=0) == y).astype(int)

    saved = np.array([is_right(factor) - is_right(1) for factor in for_classes.FACTORS])
    gains = saved.sum(axis=1) - np.sqrt(np.count_nonzero(saved, axis=1))
    chosen = for_classes.best_factor(X, y, np.full(120, 1 / 120))
    assert chosen == for_classes.FACTORS[gains.argmax()]
    assert gap == 1 or chosen < 1


def test_copies_row_order_and_units_do_not_move_the_default():
    X, y = pooled(classes(3))
    order = np.random.default_rng(3).permutation(np.repeat(np.arange(len(y)), 3))
    first = kl.BayesClassifier.from_samples(X, y).densities[0].h
    second = kl.BayesClassifier.from_samples(X[order] * [1, 1e6, 1], y[order]).densities[0].h
    assert second == pytest.approx(first * [1, 1e6, 1], 0.02)


def test_the_smallest_classes_and_no_information():
    single = kl.BayesClassifier.from_samples([[0, 0], [5, 5], [6, 5]], ["a", "b", "b"])
    assert single.predict([[0, 1], [5, 6]]).tolist() == ["a", "b"]
    constant = kl.BayesClassifier.from_samples(np.ones((4, 2)), [0, 1, 1, 1])
    assert constant.predict_proba([2, 3]) == pytest.approx([0.25, 0.75])


@pytest.mark.parametrize(
    ("y", "words"),
    [
        ([0, 1], "each of the 30 rows"),
        ([1] * 30, "1 distinct"),
        (np.linspace(0, 1, 30), "30 distinct"),
        ([0, 1, np.nan] * 10, "missing"),
        (["a", "b", None] * 10, "missing"),
        (pd.array([0, 1, None] * 10), "missing"),
        (np.ma.masked_equal([0, 1, 9] * 10, 9), "missing"),
    ],
)
def test_bad_labels(y, words):
    with pytest.raises((ValueError, TypeError), match=words):
        kl.BayesClassifier.from_samples(np.arange(30), y)


def test_a_selector_that_refuses_names_the_class():
    with pytest.raises(ValueError, match=r"In class 'a'.*one sample"):
        kl.BayesClassifier.from_samples([0, 5, 6], list("abb"), "silverman")

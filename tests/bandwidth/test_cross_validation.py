import sys

import formulas
import numpy as np
import pytest
from formulas import HARD_DATA, WINDOWS, deepest_minimum
from scipy import signal, stats

import kdelab as kl
from kdelab._checks import read_sample
from kdelab.bandwidth import lscv, lscv_score
from kdelab.bandwidth.cross_validation import all_pairs, cv_score

KINDS = ["normal", "outlier", "cauchy", "lognormal", "clusters", "uniform"]


@pytest.mark.parametrize(
    ("kind", "n"),  # five samples in tight clusters are near-ties
    [(kind, n) for kind in KINDS for n in (2, 5, 20, 60, 150) if (kind, n) != ("clusters", 5)],
)
def test_lscv_finds_the_deepest_minimum(kind, n):
    rng = np.random.default_rng(n)
    for weights in (None, rng.lognormal(size=n)):
        data = HARD_DATA[kind](rng, n)
        ends = np.diff(np.sort(data)).min() / 2, 3 * np.ptp(data)
        best = deepest_minimum(
            lambda h, x=data, w=weights: formulas.gaussian_lscv(x, h, w), *ends, 250
        )
        assert lscv(data, weights=weights) == pytest.approx(best, rel=1e-3)


@pytest.mark.parametrize("window", WINDOWS)
@pytest.mark.parametrize("bounds", [None, (0, None), (None, 1), (0, 1)])
def test_the_score_is_that_of_the_estimate_in_use(window, bounds):
    rng = np.random.default_rng(0)
    data, w, h = rng.beta(1, 2, 8), formulas.shares(8, rng.uniform(size=8)), 0.73
    low, high = bounds or (None, None)
    x = np.linspace(-9 if low is None else low, 10 if high is None else high, 400_001)
    square = np.trapezoid(kl.Parzen(data, h, window, weights=w, bounds=bounds).pdf(x) ** 2, x)
    terms = (
        WINDOWS[window].pdf((data[:, None, None] - formulas.images(data, bounds)) / h).sum(2) / h
    )
    expected = square - 2 * w @ (terms * (1 - np.eye(8))) @ w / (1 - w @ w)
    assert lscv_score(data, h, window, weights=w, bounds=bounds) == pytest.approx(
        expected, abs=1e-4
    )


@pytest.mark.parametrize("window", WINDOWS)
@pytest.mark.parametrize("kind", ["normal", "cauchy", "clusters", "offset", "low outlier"])
def test_binned_scores_against_brute_force(window, kind):
    data = HARD_DATA[kind](np.random.default_rng(1), 520)
    for h in (0.003, 0.4):
        u = (data[:, None] - data) / h
        square = getattr(kl.windows, window).convolved(u).mean()
        left_out = WINDOWS[window].pdf(u[~np.eye(520, dtype=bool)]).mean()
        tolerance = 2e-4 * (square + 2 * left_out) / h
        assert lscv_score(data, h, window) == pytest.approx(
            (square - 2 * left_out) / h, abs=tolerance
        )


@pytest.mark.parametrize("bounds", [(0, None), (None, 1), (0, 1)])
def test_lscv_with_bounds(bounds):
    rng = np.random.default_rng(2)
    data, weights = rng.beta(1, 3, 60), rng.uniform(size=60)
    best = deepest_minimum(lambda h: formulas.gaussian_lscv(data, h, weights, bounds), 1e-3, 1, 60)
    assert lscv(data, weights=weights, bounds=bounds) == pytest.approx(best, rel=1e-3)
    data = rng.beta(1, 3, 600)
    one_side = bounds if None in bounds else (0, None)  # the far bound is out of reach
    expected = formulas.gaussian_lscv(data, 0.01, None, one_side)
    assert lscv_score(data, 0.01, bounds=bounds) == pytest.approx(expected, rel=1e-5)


@pytest.mark.parametrize(
    "window", [*WINDOWS, kl.Window(lambda u: np.cos(u) / 2, (-np.pi / 2, np.pi / 2))]
)
def test_lscv_for_every_window(window):
    data = kl.marron_wand(6).rvs(120, random_state=3)
    widths = np.ptp(data) * 2 ** (np.arange(-240, 24) / 24)
    best = lscv_score(data, widths, window).min()
    assert lscv_score(data, lscv(data, window), window) <= best + 1e-5


def fine_histogram_score(data, cell):
    """The Gaussian score from a plain histogram, far finer than any h it is asked about."""
    counts = np.bincount(((data - data.min()) / cell).astype(int)).astype(float)
    pairs, n = signal.fftconvolve(counts, counts[::-1]), len(data)
    lags = cell * np.arange(1 - len(counts), len(counts))

    def score(h):
        near = np.abs(lags) < 13 * h
        u, density = lags[near] / h, WINDOWS["gaussian"].pdf
        left_out = (pairs[near] @ density(u) - n * density(0)) / (n * (n - 1))
        return (pairs[near] @ density(u / 2**0.5) / 2**0.5 / n**2 - 2 * left_out) / h

    return score


@pytest.mark.parametrize(("number", "n"), [(6, 10**6), (11, 10**5), (13, 20_000), (5, 3000)])
def test_lscv_on_large_samples(number, n):
    data = kl.marron_wand(number).rvs(n, random_state=4)
    best = deepest_minimum(fine_histogram_score(data, 2e-5), 2e-3, 0.2, 30)
    assert lscv(data) == pytest.approx(best, rel=1e-3)


def test_other_windows_take_the_gaussians_width_on_tied_data():
    eruptions = kl.datasets.faithful()["eruptions"]
    assert lscv(eruptions, "box") == pytest.approx(0.102627 * 3.6862 / 1.0592, rel=1e-3)


def exponential_lscv(data, h, weights):
    w, u = formulas.shares(len(data), weights), np.abs(data[:, None] - data) / h
    others = np.exp(-u) / 2 * (1 - np.eye(len(w)))
    return (w @ ((1 + u) * np.exp(-u) / 4) @ w - 2 * (w @ others @ w) / (1 - w @ w)) / h


@pytest.mark.parametrize("n", [2, 3, 7])
def test_a_window_with_a_peak_on_a_few_unequal_samples(n):
    """Here the pairs (i, i) outweigh the rest, so binning must take them out exactly."""
    rng = np.random.default_rng(n)
    for _ in range(20):
        data, w = rng.beta(1, 2, n), rng.lognormal(0, 2, n)
        widths = np.geomspace(np.diff(np.sort(data)).min(), 4 * np.ptp(data), 300)
        least = min(exponential_lscv(data, h, w) for h in widths)
        chosen = exponential_lscv(data, lscv(data, "exponential", weights=w), w)
        assert chosen <= least + 1e-4 * abs(least)


@pytest.mark.parametrize("data", [[0, 2, 3, 7], [(0, 1), (2, 0), (3, 5), (7, 2)]])
def test_a_small_job_runs_the_plain_function_and_little_else(data):
    entered = []

    def record(frame, event, _):
        if event == "call" and frame.f_globals["__name__"].startswith("kdelab"):
            entered.append(frame.f_code)

    before = sys.getprofile()
    sys.setprofile(record)
    try:
        lscv_score(data, 1.5)
    finally:
        sys.setprofile(before)
    assert {cv_score.__code__, all_pairs.__code__} <= set(entered)
    assert not any("_fast" in code.co_filename for code in entered)
    assert np.ndim(data) > 1 or len(set(entered)) <= 25, {code.co_name for code in entered}


def test_the_plain_function_in_several_dimensions():
    rng = np.random.default_rng(0)
    data, w, h = rng.normal(size=(12, 3)), formulas.shares(12, rng.uniform(size=12)), [0.5, 1, 2]
    differences = data[:, None] - data
    square = stats.multivariate_normal(cov=2 * np.diag(h) ** 2).pdf(differences)
    others = stats.multivariate_normal(cov=np.diag(h) ** 2).pdf(differences) * (1 - np.eye(12))
    expected = w @ square @ w - 2 * (w @ others @ w) / (1 - w @ w)
    score = cv_score(all_pairs(read_sample(data, w), 0), kl.windows.gaussian, np.array(h))
    assert score == pytest.approx(expected)


@pytest.mark.parametrize("window", ["gaussian", "box", "epanechnikov"])
@pytest.mark.parametrize("h", [0.002, 0.05, 0.4])
@pytest.mark.parametrize("domain", [{"bounds": (0, None)}, {"bounds": (0, 1)}, {"period": (0, 1)}])
def test_folded_tables_against_the_plain_function(window, h, domain):
    rng, window = np.random.default_rng(1), getattr(kl.windows, window)
    data, weights = rng.beta(0.8, 1.2, 520), rng.uniform(size=520)
    pairs = all_pairs(read_sample(data, weights, **domain), 1.25 * window.reach * h + h)
    expected = cv_score(pairs, window, np.array([h]))
    assert lscv_score(data, h, window, weights=weights, **domain) == pytest.approx(
        expected, abs=2e-4
    )


@pytest.mark.parametrize("n", [40, 700])
def test_the_box_counts_pairs_on_its_edge(n):
    tenths = np.random.default_rng(n).integers(0, 30, n)
    steps = np.abs(tenths[:, None] - tenths)
    square = np.maximum(1 - steps / 2, 0).mean()
    left_out = ((steps <= 1).sum() - n) / (n * (n - 1))
    assert lscv_score(tenths / 10, 0.2, "box") == pytest.approx(
        (square - 2 * left_out) / 0.2, rel=2e-3
    )


def test_lscv_measures_round_the_circle():
    data = np.random.default_rng(3).vonmises(3, 1.5, 60)
    gaps = data[:, None, None] - data[:, None] + 2 * np.pi * np.arange(-4, 5)

    def score(h):
        others = stats.norm.pdf(gaps, scale=h).sum(axis=2)[~np.eye(60, dtype=bool)]
        return stats.norm.pdf(gaps, scale=2**0.5 * h).sum(axis=2).mean() - 2 * others.mean()

    period = (-np.pi, np.pi)
    assert lscv_score(data, 0.9, period=period) == pytest.approx(score(0.9))
    assert lscv(data, period=period) == pytest.approx(deepest_minimum(score, 0.03, 3, 30), rel=1e-3)

"""Every fast method against the direct sum, which test_parzen.py holds to the formula."""

import os
import subprocess
import sys
import threading
import tracemalloc
import warnings

import numpy as np
import pytest
from formulas import HARD_DATA, WINDOWS
from scipy import special
from scipy.spatial.distance import cdist

import kdelab as kl
from kdelab._fast import direct
from kdelab._fast.lattice import line_bins
from kdelab._fast.threads import in_threads
from kdelab._sample import Sample


def queries(rng, data, h, count):
    """Points on, near, at the corners of and far from the samples."""
    near = rng.choice(data, count) + h * rng.choice([0, 0.5, 1, -1], count)
    near[::2] += h * rng.normal(size=len(near[::2])) * rng.choice([1, 5, 40], len(near[::2]))
    ends = np.array([data.min(), data.max()])
    return np.concatenate(
        [near, ends, ends[0] - h * 3.0 ** np.arange(9), ends[1] + h * 3.0 ** np.arange(9)]
    )


def assert_contract(fast, exact, x, checked=slice(None)):
    density = exact.pdf(x[checked])
    approximate = fast.pdf(x)
    assert approximate.min() >= 0
    tolerance = 1e-12 if fast.window.name == "box" else 1e-3
    assert np.abs(approximate[checked] - density).max() <= tolerance * density.max()
    assert fast.logpdf(x)[checked] == pytest.approx(exact.logpdf(x[checked]), abs=0.01, rel=1e-13)


@pytest.mark.parametrize("window", WINDOWS)
@pytest.mark.parametrize("kind", HARD_DATA)
def test_one_dimension(kind, window):
    rng = np.random.default_rng(1)
    for n, count, h, weighted in [(20_000, 3000, 0.1, False), (2000, 300, 0.03, True)]:
        data = HARD_DATA[kind](rng, n)
        weights = rng.lognormal(0, 2, n) if weighted else None
        fast, exact = (kl.Parzen(data, h, window, weights=weights, exact=e) for e in (False, True))
        x, checked = queries(rng, data, h, count), slice(-200, None)
        assert_contract(fast, exact, x, checked)
        assert fast.cdf(x)[checked] == pytest.approx(exact.cdf(x[checked]), abs=3e-4)


@pytest.mark.parametrize("kind", ["normal", "rounded", "two values", "offset", "outlier"])
@pytest.mark.parametrize("h", [0.0713, 0.3])
def test_counting_into_cells(kind, h):
    rng = np.random.default_rng(2)
    data = HARD_DATA[kind](rng, 400_000)
    x = queries(rng, data, h, 80)
    assert_contract(kl.Parzen(data, h), kl.Parzen(data, h, exact=True), x)


@pytest.mark.parametrize("offset", [0, 0.3, -1e9, 1e10, -1e13])
def test_counting_keeps_the_mass_and_the_mean_of_the_end_samples(offset):
    for fraction in np.linspace(0, 1, 13):  # of a cell, at both ends
        data = np.repeat([offset + fraction / 24, offset + 5 + fraction], 20_000)
        bins = line_bins(Sample(data[:, None]), step=1)
        assert bins.sum() == pytest.approx(1)
        assert bins @ np.arange(len(bins)) == pytest.approx(np.mean(data - data[0]), abs=1 / 47)


@pytest.mark.parametrize("window", ["gaussian", "triangular"])
@pytest.mark.parametrize("span", 2.0 ** np.arange(0, 17, 2))
@pytest.mark.parametrize("count", [3, 49, 51, 2000])
def test_both_sides_of_each_switch(window, span, count):
    rng = np.random.default_rng(3)
    data = rng.uniform(0, span, 2000)
    x = np.append(rng.uniform(-9, span + 9, count - 1), data[0])
    assert_contract(
        kl.Parzen(data, 1, window), kl.Parzen(data, 1, window, exact=True), x, slice(-100, None)
    )


@pytest.mark.parametrize("window", WINDOWS)
@pytest.mark.parametrize("bounds", [None, (0, None), (0, 30)])
def test_leaving_one_out(window, bounds):
    rng = np.random.default_rng(4)
    data = np.append(rng.exponential(size=500).round(2), [12, 29.9])
    options = {"weights": rng.lognormal(size=502), "bounds": bounds}
    fast, exact = (kl.Parzen(data, 0.23, window, exact=e, **options) for e in (False, True))
    assert fast.loo_logpdf() == pytest.approx(exact.loo_logpdf(), abs=0.01)
    assert_contract(fast, exact, np.linspace(0, 30, 400))


def test_log_tails_beside_a_dense_edge():
    data = np.random.default_rng(5).uniform(size=100_000)
    x = np.append(1 + 0.01 * np.geomspace(1, 1e4, 5000), 0.5)
    assert_contract(
        kl.Parzen(data, 0.01), kl.Parzen(data, 0.01, exact=True), x, slice(None, None, 50)
    )


@pytest.mark.parametrize("where", [12.3, 1e3, 1e6])
@pytest.mark.parametrize("weight", [1, 1e-20])
def test_a_lone_sample_keeps_its_bump(where, weight):
    data = np.append(np.random.default_rng(6).normal(size=100_000), where)
    weights = np.append(np.ones(100_000), weight)
    u = np.linspace(-3, 3, 301)
    bump = WINDOWS["gaussian"].pdf(u) / 0.1 * weight / weights.sum()
    assert kl.Parzen(data, 0.1, weights=weights).pdf(where + 0.1 * u) == pytest.approx(
        bump, rel=0.01, abs=0
    )


def test_no_wrap_around():
    estimate = kl.Parzen(np.repeat([0] + [0.2] * 8 + [10], 10**5), h=1)
    assert estimate.grid(101, limits=(0, 10))[1][-1] == pytest.approx(0.0399, abs=5e-5)


@pytest.mark.parametrize("window", WINDOWS)
@pytest.mark.parametrize("kind", ["normal", "cauchy", "rounded", "offset", "clusters"])
@pytest.mark.parametrize("d", [2, 3])
def test_grids_and_points_in_several_dimensions(kind, window, d):
    rng = np.random.default_rng(7)
    data = np.column_stack([HARD_DATA[kind](rng, 25_000 if d == 2 else 3000) for _ in range(d)])
    h = [0.25, 0.4, 0.5][:d]
    weights = rng.lognormal(size=len(data))
    fast, exact = (kl.Parzen(data, h, window, weights=weights, exact=e) for e in (False, True))
    axes, density = fast.grid([41, 21, 11][:d], np.median(data, axis=0)[:, None] + [-5, 5])
    chosen = np.append(rng.choice(density.size, 100), density.argmax())
    x = np.stack(np.meshgrid(*axes, indexing="ij"), axis=-1).reshape(-1, d)[chosen]
    expected = exact.pdf(x)
    assert density.min() >= 0
    tolerance = 1e-3 if window == "gaussian" else 1e-9
    assert np.abs(density.ravel()[chosen] - expected).max() <= tolerance * expected.max()
    assert_contract(fast, exact, x)


@pytest.mark.parametrize("kind", ["normal", "cauchy", "rounded", "offset"])
def test_many_scattered_points_in_two_dimensions(kind):
    rng = np.random.default_rng(8)
    data = HARD_DATA[kind](rng, 50_000).reshape(-1, 2)
    x = data[:13_000] + rng.normal(0, 0.3, (13_000, 2))
    assert_contract(kl.Parzen(data, 0.2), kl.Parzen(data, 0.2, exact=True), x, slice(300))


@pytest.mark.parametrize("kind", ["cauchy", "outlier", "sparse"])
def test_memory_is_bounded(kind):
    data = HARD_DATA[kind](np.random.default_rng(9), 300_000)
    tracemalloc.start()
    estimate = kl.Parzen(data, "lscv")
    estimate.pdf(data)
    estimate.grid(1024)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 3 * data.nbytes + 200e6


def test_endless_jobs_are_refused():
    data = np.random.default_rng(10).normal(size=(400_000, 5))
    with pytest.raises(ValueError, match="limit of 100,000,000 values"):
        kl.Parzen(data[:10], 1).grid(1000)
    with pytest.raises(ValueError, match=r"limit of 1e\+11.*subset"):
        kl.Parzen(data, 1).pdf(data)
    with pytest.raises(ValueError, match=r"limit of 1e\+11"):
        kl.Parzen(data[:, 0], 1, exact=True).pdf(data[:, 0])
    with pytest.raises(ValueError, match="smaller h"):
        kl.Parzen([0.5], 1e6, bounds=(0, 1))


@pytest.mark.parametrize("d", [3, 5, 20, 21, 60])
@pytest.mark.parametrize("spread", [0.3, 3, 10])
def test_single_precision_keeps_the_contract(d, spread):
    rng = np.random.default_rng(11)
    data = rng.normal(0, spread, (600, d)) + 1.7e9
    x = data[:300] + rng.normal(size=(300, d)) * rng.choice([0, 0.3, 1], (300, 1))
    logs = special.logsumexp(-cdist(x, data, "sqeuclidean") / 2, axis=1, b=1 / 600)
    logs -= d / 2 * np.log(2 * np.pi)
    estimate = kl.Parzen(data, 1)
    assert estimate.logpdf(x) == pytest.approx(logs, abs=1e-3)
    assert estimate.pdf(x) == pytest.approx(np.exp(logs), abs=1e-3 * np.exp(logs.max()))


def test_a_job_for_several_threads_is_the_formula_and_stays_quiet():
    rng = np.random.default_rng(12)
    data, x = np.append(rng.normal(size=4999), 1e300), rng.normal(0, 4, 1000)
    with np.errstate(over="ignore"):
        expected = WINDOWS["gaussian"].pdf((x[:, None] - data) / 0.3).mean(axis=1) / 0.3
    with warnings.catch_warnings(action="error"):
        density = kl.Parzen(data, 0.3, exact=True).pdf(x)
    assert density == pytest.approx(expected, rel=1e-11, abs=1e-290)


@pytest.mark.parametrize("window", ["gaussian", "exponential", "biweight"])
@pytest.mark.parametrize("d", [2, 3])
def test_heavy_tails_in_several_dimensions(window, d):
    rng = np.random.default_rng(13)
    data, weights = rng.standard_cauchy((2000, d)), rng.lognormal(size=2000)
    fast, exact = (kl.Parzen(data, 0.3, window, weights=weights, exact=e) for e in (False, True))
    assert fast.loo_logpdf() == pytest.approx(exact.loo_logpdf(), abs=0.01, rel=1e-13)
    assert_contract(fast, exact, np.vstack([data[:100], rng.standard_cauchy((900, d))]))


def test_the_work_on_heavy_tails_grows_about_as_the_rows_do(monkeypatch):
    terms = []

    def count(more):  # every direct sum declares its size
        terms[-1] += more

    monkeypatch.setattr(direct, "check_work", count)
    for n in (40_000, 160_000):
        terms.append(0)
        data = np.random.default_rng(14).standard_cauchy((n, 2))
        kl.Parzen(data, 0.2).logpdf(data)
    assert 0 < terms[1] < 6 * terms[0]  # every pair would be 16 times as many


def test_a_large_sum_needs_no_threads(monkeypatch):
    def refuse(thread):
        raise RuntimeError("can't start new thread")

    data = np.random.default_rng(15).normal(size=2000)
    expected = kl.Parzen(data, 0.3, exact=True).pdf(data)
    monkeypatch.setattr(threading.Thread, "start", refuse)
    assert kl.Parzen(data, 0.3, exact=True).pdf(data).tolist() == expected.tolist()


def test_a_worker_may_outlive_the_main_thread():
    code = """if True:
        import threading, numpy as np, kdelab as kl
        estimate = kl.Parzen(np.zeros(2000), 1, exact=True)
        def work():
            threading.main_thread().join()
            print(f"{estimate.pdf(np.zeros(2000)).min():.4f}")
        threading.Thread(target=work).start()
    """
    ran = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert ran.stdout.strip() == "0.3989", ran.stderr


def test_threads_respect_the_cores_that_the_process_may_use(monkeypatch):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: {0}, raising=False)
    workers = set(in_threads(lambda _: threading.get_ident(), list(range(99))))
    assert len(workers - {threading.get_ident()}) <= 1

"""What holds for several selectors at once."""

import formulas
import numpy as np
import pytest
from formulas import deepest_minimum

import kdelab as kl
from kdelab.bandwidth import SELECTORS, likelihood_cv, lscv, lscv_score, sheather_jones, silverman

every_selector = pytest.mark.parametrize("selector", [getattr(kl.bandwidth, s) for s in SELECTORS])

# Silverman and Sheather–Jones from R 4.2.2 (bw.nrd0; bw.SJ with 200,000 bins); LSCV by brute force.
REAL_DATA = [
    ("faithful", "eruptions", 0.334777, 0.139684, 0.102627, -0.4284678),
    ("faithful", "waiting", 3.987559, 2.496845, 2.639415, -0.02518747),
    ("galaxies", "velocity", 1001.839, 638.263, 617.875, -1.0566211e-4),
    ("ozone", "ozone", None, None, 6.428438, -0.011695729),
    ("penguins", "flipper_length_mm", None, None, 2.42500, -0.0219171),
]


@pytest.mark.parametrize(("name", "column", "rule", "plug_in", "h", "score"), REAL_DATA)
def test_real_data(name, column, rule, plug_in, h, score):
    data = getattr(kl.datasets, name)()[column]
    assert lscv(data, nan_policy="omit") == pytest.approx(h, rel=1e-3)
    assert lscv_score(data, h, nan_policy="omit") == pytest.approx(score, rel=2e-6)
    if rule:
        assert silverman(data) == pytest.approx(rule, rel=2e-6)
        assert sheather_jones(data) == pytest.approx(plug_in, rel=3e-4)


@pytest.mark.parametrize("selector", [lscv, sheather_jones, likelihood_cv])
def test_between_two_bounds_the_flat_estimate_can_be_best(selector):
    assert selector(3 + 2 * (np.arange(50) + 0.5) / 50, bounds=(3, 5)) == pytest.approx(2)


@pytest.mark.parametrize("selector", [lscv, likelihood_cv])
@pytest.mark.parametrize("window", ["gaussian", "box", "triangular"])
def test_coarse_rounding_gets_half_a_step(selector, window):
    rng = np.random.default_rng(6)
    data = rng.poisson(3, 5000) * 0.1
    noisy = data + (start := rng.integers(9, size=5000) / 10) - start  # 0.1 + 0.2 − 0.2 ≠ 0.1
    expected = getattr(kl.windows, window).equivalent_width(0.05)
    assert (selector(data, window), selector(noisy, window)) == pytest.approx((expected, expected))


@pytest.mark.parametrize("bounds", [None, (0, None)])
def test_likelihood_cv_against_brute_force(bounds):
    rng = np.random.default_rng(7)
    data, w = rng.exponential(size=25), rng.uniform(size=25)

    def loss(h):
        rows = [(np.delete(data, i), data[[i]], h, "gaussian", np.delete(w, i)) for i in range(25)]
        return -w @ np.concatenate([formulas.logpdf(*row, bounds) for row in rows])

    best = deepest_minimum(loss, 0.02, 5, 20)
    assert likelihood_cv(data, weights=w, bounds=bounds) == pytest.approx(best, rel=1e-3)


@pytest.mark.parametrize("selector", [silverman, sheather_jones, likelihood_cv, kl.bandwidth.auto])
def test_widths_are_converted_between_windows(selector):
    data = np.random.default_rng(8).normal(size=50)
    assert selector(data, "biweight") / selector(data) == pytest.approx(2.7779 / 1.0592, rel=1e-4)


@every_selector
@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ([7], "one sample.*Give h"),
        ([0.1] * 30, "no spread"),
        ([0.3, 0.1 + 0.2] * 9, "no spread"),
        (np.arange(400).reshape(2, 200), "transpose"),
        (np.column_stack([np.arange(9), np.ones(9)]), "Column 1"),
    ],
)
def test_selectors_name_what_is_wrong(selector, data, cause):
    with pytest.raises(ValueError, match=cause):
        selector(data)


@pytest.mark.parametrize("selector", [silverman, sheather_jones, kl.bandwidth.auto])
def test_a_zero_iqr_is_no_obstacle(selector):
    assert 0 < selector([7] * 8 + [9, 12]) < 5


@pytest.mark.parametrize("selector", [lscv, likelihood_cv, kl.bandwidth.auto])
def test_distant_tight_clusters(selector):
    assert 0.001 < selector(np.random.default_rng(9).normal(np.repeat([0, 100], 100), 0.01)) < 0.01


@every_selector
def test_zero_weights_drop_their_rows(selector):
    assert selector([0, 1, 2, 50, 60], weights=[1, 1, 1, 0, 0]) == selector([0, 1, 2])
    nearly = selector([0, 1, 2.5, 3, 5], weights=[1, 1, 1, 1e-9, 1e-9])
    assert nearly == pytest.approx(selector([0, 1, 2.5]), rel=0.01)


SNOWFALL = """126.4 82.4 78.1 51.1 90.9 76.2 104.5 87.4 110.5 25 69.3 53.5 39.8 63.6 46.7 72.9 79.6
83.6 80.7 60.3 79 74.4 49.6 54.7 71.8 49.1 103.9 51.6 82.4 83.6 77.8 79.3 89.6 85.5 58 120.7 110.5
65.4 39.9 40.1 88.7 71.4 83 55.9 89.9 84.8 105.2 113.7 124.7 114.5 115.6 102.4 101.4 89.8 71.5 70.9
98.3 55.5 66.1 78.4 120.5 97 110"""  # inches a winter in Buffalo, New York
SPELLS = """1 1 1 5 7 8 8 13 14 14 17 18 21 21 22 25 27 27 30 30 31 31 32 34 35 36 37 38 39 39 40 49
49 54 56 56 62 63 65 65 67 75 76 79 82 83 84 84 84 90 91 92 93 93 103 103 111 112 119 122 123 126
129 134 144 147 153 163 167 175 228 231 235 242 256 256 257 311 314 322 369 415 573 609 640
737"""  # days of treatment, from Copas and Fryer's study of suicide risks
STAMPS = """1 0 0 0 2 1 1 0 1 7 26 20 32 11 10 20 18 11 23 42 37 15 18 7 3 2 2 1 2 10 9 3 5 6 3 2 3
7 5 5 15 9 8 7 2 5 4 3 7 7 11 4 5 0 3 3 0 1 0 4 3 1 2 2 0 2 0 0 1 3 1
1"""  # Izenman and Sommer's Hidalgo stamps, counted at thicknesses of 0.060, 0.061, … mm


def test_classic_tied_data_keep_their_classical_bandwidths():
    assert lscv(np.array(SNOWFALL.split(), float)) == pytest.approx(9.185, rel=1e-3)
    assert lscv(np.array(SPELLS.split(), float)) == pytest.approx(15.688, rel=1e-3)
    stamps = np.repeat(np.arange(60, 132) / 1000, np.array(STAMPS.split(), int))
    assert len(stamps) == 485
    assert sheather_jones(stamps) == pytest.approx(0.001201, rel=1e-3)


ON_A_CIRCLE = {
    "two rushes": lambda rng: rng.normal(rng.choice([8, 17.5], 300), 1.5),
    "whole hours": lambda rng: rng.normal(23, 5, 3000).round(),
    "copies": lambda rng: np.repeat(rng.normal(0, 3, 100), 3) + rng.normal(0, 1e-9, 300),
    "noisy midnight": lambda rng: np.append(rng.normal(12, 4, 500), rng.normal(0, 1e-4, 100)),
    "even": lambda rng: rng.uniform(0, 24, 200),
}


@every_selector
@pytest.mark.parametrize("kind", ON_A_CIRCLE)
def test_the_seam_of_a_circle_changes_nothing(selector, kind):
    rng = np.random.default_rng(10)
    data = ON_A_CIRCLE[kind](rng)
    for weights in (None, rng.uniform(size=len(data))):
        h = selector(data, weights=weights, period=(0, 24))
        for seam in (-12, 8, 17.3):
            moved = selector(data, weights=weights, period=(seam, seam + 24))
            assert moved == pytest.approx(h, rel=1e-6)


@every_selector
def test_a_narrow_hump_across_the_seam_is_as_on_the_line(selector):
    data = np.random.default_rng(11).normal(0, 0.7, 200)
    assert selector(data % 24, period=(0, 24)) == pytest.approx(selector(data), rel=2e-3)

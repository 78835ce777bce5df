"""What must not change an estimate: units, origin, the order of rows, the scale of weights."""

import numpy as np
import pytest
from formulas import WINDOWS

import kdelab as kl
from kdelab.bandwidth import SELECTORS


@pytest.mark.parametrize("selector", SELECTORS)
@pytest.mark.parametrize("seed", range(12))
def test_equivariance(selector, seed):
    rng = np.random.default_rng(seed)
    n, window = rng.choice([15, 200, 1500]), list(WINDOWS)[seed % 6]
    data = rng.gamma(rng.uniform(1, 5), size=n)
    data = data.round(1) if seed % 4 == 3 else data
    weights = rng.uniform(size=n) if seed % 3 else np.ones(n)
    x = rng.uniform(0, 6, 300)

    def fit(shift=0, scale=1, rows=slice(None), weight=1):
        bounds = (shift, None) if seed % 2 else None
        moved = data[rows] * scale + shift
        estimate = kl.Parzen(moved, selector, window, weights=weights[rows] * weight, bounds=bounds)
        at = x * scale + shift
        if window == "box":  # its density jumps, so the last digit of h can move it by a sample
            return estimate.h / scale, estimate.cdf(at)
        return estimate.h / scale, estimate.cdf(at), estimate.pdf(at) * scale

    expected = fit()
    for change in [
        {"shift": 1.7e9},
        {"scale": 1e-12},
        {"scale": 1e12},
        {"scale": 1e-150},
        {"rows": rng.permutation(n)},
        {"weight": 1e-200},
        {"weight": 1e307},
    ]:
        tolerance = 1e-3 if "shift" in change else 1e-6  # the shift keeps seven decimals
        for result, reference in zip(fit(**change), expected, strict=True):
            assert result == pytest.approx(reference, rel=tolerance, abs=tolerance / 10), change


@pytest.mark.parametrize("seed", range(12))
def test_area_is_one(seed):
    rng = np.random.default_rng(seed)
    n = rng.choice([3, 100, 20_000])
    data, bounds = rng.beta(0.7, 2, n), [None, (0, None), (0, 1)][seed % 3]
    window = list(WINDOWS)[seed // 2]
    x, density = kl.Parzen(data, window=window, weights=rng.uniform(size=n), bounds=bounds).grid(
        50_000
    )
    assert np.trapezoid(density, x) == pytest.approx(1, abs=1e-3)

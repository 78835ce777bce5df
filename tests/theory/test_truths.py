import numpy as np
import pytest
from scipy import integrate, stats

import kdelab as kl

MIXTURE = kl.NormalMixture([3, 1], [-1, 2], [0.5, 2])
PARTS = [(0.75, stats.norm(-1, 0.5)), (0.25, stats.norm(2, 2))]


@pytest.mark.parametrize("method", ["pdf", "cdf"])
def test_a_mixture_is_the_weighted_sum_of_its_parts(method):
    x = np.linspace(-9, 12, 60_000).reshape(3, -1)
    expected = sum(w * getattr(part, method)(x) for w, part in PARTS)
    np.testing.assert_allclose(getattr(MIXTURE, method)(x), expected, rtol=1e-12)
    assert isinstance(getattr(MIXTURE, method)(0), float)


def test_logpdf_survives_underflow():
    assert MIXTURE.logpdf(500) == pytest.approx(np.log(0.25) + stats.norm(2, 2).logpdf(500))
    assert MIXTURE.logpdf(0.3) == pytest.approx(np.log(sum(w * p.pdf(0.3) for w, p in PARTS)))
    assert MIXTURE.logpdf(np.inf) == -np.inf


@pytest.mark.parametrize("number", range(1, 16))
def test_marron_wand_moments_and_quantiles(number):
    truth = kl.marron_wand(number)
    x = np.linspace(-9, 9, 20_001)
    mean = integrate.trapezoid(x * truth.pdf(x), x)
    assert truth.mean() == pytest.approx(mean, abs=1e-9)
    assert truth.std() ** 2 == pytest.approx(integrate.trapezoid((x - mean) ** 2 * truth.pdf(x), x))
    q = np.array([1e-200, 1e-9, 0.1, 0.5, 0.77, 1 - 1e-9])
    np.testing.assert_allclose(truth.cdf(truth.ppf(q)), q, rtol=1e-9)


def test_the_upper_tail_keeps_its_digits_and_the_ends_are_infinite():
    q = 1 - 2.0**-50
    assert MIXTURE.ppf(q) == pytest.approx(stats.norm(2, 2).isf(2.0**-48), rel=1e-12)
    assert MIXTURE.ppf([0, 1]).tolist() == [-np.inf, np.inf]


def test_quantiles_of_components_narrower_than_rounding():
    spikes = kl.NormalMixture([1, 1], [-100, 100], 1e-20)
    assert spikes.ppf([0.1, 0.9]) == pytest.approx([-100, 100], rel=1e-14)


def test_samples_follow_the_density():
    assert stats.kstest(MIXTURE.rvs(20_000, random_state=0), MIXTURE.cdf).pvalue > 0.001
    np.testing.assert_array_equal(MIXTURE.rvs((2, 3), 5), MIXTURE.rvs(6, 5).reshape(2, 3))
    assert isinstance(MIXTURE.rvs(), float)
    assert MIXTURE.rvs(rng=5) == MIXTURE.rvs(random_state=5)


def test_a_zero_weight_drops_its_component():
    truth = kl.NormalMixture([2, 0], [1, 50], 1)
    assert (truth.weights.tolist(), truth.means.tolist()) == ([1], [1])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: kl.NormalMixture([1, 1], [0, 1, 2], 1), "one number for each component"),
        (lambda: kl.NormalMixture([2, -1], [0, 1], 1), "not negative"),
        (lambda: kl.NormalMixture([], [], []), "not all zero"),
        (lambda: kl.NormalMixture(1, np.nan, 1), "means must be finite"),
        (lambda: kl.NormalMixture(1, 0, 0), "sds must be positive"),
        (lambda: kl.marron_wand(0), "at least 1"),
        (lambda: kl.marron_wand(16), "1 to 15"),
        (lambda: MIXTURE.ppf(50), "probability"),
        (lambda: MIXTURE.rvs(10**12), "limit"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()

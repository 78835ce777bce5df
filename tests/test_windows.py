import pickle

import numpy as np
import pytest
from formulas import WINDOWS
from scipy import integrate, stats

import kdelab as kl
from kdelab.windows import BUILT_IN

every_window = pytest.mark.parametrize("window", BUILT_IN.values(), ids=BUILT_IN)


def quad(function, low=-40, high=40, corners=()):
    points = [p for p in (-1, -0.5, 0, 0.5, 1, *corners) if low < p < high]
    return integrate.quad(function, low, high, points=points or None, limit=200, epsabs=1e-13)[0]


@pytest.mark.parametrize(
    ("name", "reference"),
    [
        ("box", stats.uniform(-0.5, 1)),
        ("gaussian", stats.norm()),
        ("exponential", stats.laplace()),
        ("triangular", stats.triang(0.5, -1, 2)),
        ("epanechnikov", stats.beta(2, 2, -1, 2)),
        ("biweight", stats.beta(3, 3, -1, 2)),
    ],
)
def test_windows_are_scipys_distributions(name, reference):
    window, u, q = BUILT_IN[name], np.linspace(-3, 3, 49), np.linspace(0.001, 0.999, 21)
    assert window(u) == pytest.approx(reference.pdf(u), abs=1e-14)
    assert window.log(u) == pytest.approx(reference.logpdf(u))
    assert window.cdf(u) == pytest.approx(reference.cdf(u), abs=1e-14)
    assert window.ppf(q) == pytest.approx(reference.ppf(q), abs=1e-7)
    assert window.variance == pytest.approx(reference.var())
    assert window([-np.inf, np.inf]).tolist() == [0, 0]


@every_window
def test_closed_forms_against_quadrature(window):
    assert window.roughness == pytest.approx(quad(lambda u: window(u) ** 2))
    for v in (0, 0.3, -0.9, 1.4, 2.5):
        corners = v + np.array([-1, -0.5, 0, 0.5, 1])
        expected = quad(lambda u, v=v: window(u) * window(v - u), corners=corners)
        assert window.convolved(v) == pytest.approx(expected, abs=1e-10)
        assert window.convolved_cdf(v) == pytest.approx(quad(window.convolved, high=v), abs=1e-7)


@pytest.mark.parametrize(
    ("name", "efficiency", "constant"),
    [
        ("epanechnikov", 1, 2.3449),
        ("biweight", 0.9939, 2.7779),
        ("triangular", 0.9859, 2.5760),
        ("gaussian", 0.9512, 1.0592),
        ("box", 0.9295, 3.6862),
        ("exponential", 0.7589, 0.7836),
    ],
)
def test_published_constants(name, efficiency, constant):
    assert BUILT_IN[name].efficiency == pytest.approx(efficiency, abs=5e-5)
    assert BUILT_IN[name].equivalent_width((4 / 3) ** 0.2) == pytest.approx(constant, abs=5e-5)


@every_window
@pytest.mark.parametrize("support_given", [True, False])
def test_own_window_finds_the_closed_forms(window, support_given):
    own = kl.Window(window, window.support) if support_given else kl.Window(window)
    u, tolerance = np.linspace(-2.5, 2.5, 23), 1e-5 if support_given else 1e-3
    assert own.symmetric
    assert (own.roughness, own.variance) == pytest.approx((window.roughness, window.variance))
    assert own.cdf(u) == pytest.approx(window.cdf(u), abs=tolerance)
    assert own.convolved(u) == pytest.approx(window.convolved(u), abs=tolerance)


def test_a_tabulated_window_of_many_steps():
    counts = np.random.default_rng(0).integers(1, 9, 40)
    steps = stats.rv_histogram((counts, np.linspace(-1, 1, 41)), density=False)
    window = kl.Window(steps.pdf, support=(-1, 1))
    assert window.roughness == pytest.approx(20 * np.sum((counts / counts.sum()) ** 2))
    assert window.variance == pytest.approx(steps.var())


def test_asymmetric_and_heavy_tailed_windows():
    one_sided = kl.Window(lambda u: np.exp(-u), support=(0, np.inf))
    assert not one_sided.symmetric
    assert one_sided.variance == pytest.approx(1)
    assert one_sided.convolved(2.0) == pytest.approx(stats.gamma(2).pdf(2), rel=1e-5)
    cauchy = kl.Window(lambda u: 1 / (np.pi * (1 + u**2)))
    assert cauchy.variance == np.inf
    assert cauchy.convolved(3.0) == pytest.approx(stats.cauchy(0, 2).pdf(3), rel=1e-3)
    with pytest.raises(ValueError, match="no finite variance"):
        cauchy.equivalent_width(1.0)


@pytest.mark.parametrize(
    ("function", "support", "cause"),
    [
        (lambda u: np.exp(-np.abs(u)), (-np.inf, np.inf), "area 1, not 2"),
        (lambda u: 0.5 + u, (-1, 1), "never negative"),
        (lambda u: 0 * u, (-1, 1), "area 1, not 0"),
        (lambda u: 0.5, (1, -1), "a < b"),
        (lambda u: 0.5 if abs(u) < 1 else 0, (-1, 1), "np.where"),
    ],
)
def test_bad_windows_are_refused(function, support, cause):
    with pytest.raises((ValueError, TypeError), match=cause):
        kl.Window(function, support)


@every_window
def test_pickled_window_is_itself(window):
    assert pickle.loads(pickle.dumps(window)) is window


@pytest.mark.parametrize("name", WINDOWS)
@pytest.mark.parametrize("d", [1, 2, 5])
def test_equivalent_widths_minimise_the_same_amise(name, d):
    def best_width(window):
        roughness = window.expect(window.pdf) ** d
        widths = np.geomspace(0.1, 10, 50_000)
        return widths[np.argmin(roughness / widths**d + window.var() ** 2 * widths**4)]

    converted = getattr(kl.windows, name).equivalent_width(best_width(WINDOWS["gaussian"]), d)
    assert converted == pytest.approx(best_width(WINDOWS[name]), rel=1e-3)

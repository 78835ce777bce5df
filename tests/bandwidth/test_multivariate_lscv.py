"""Least-squares cross-validation in several dimensions, and what all selectors share there."""

import functools
import itertools
import tracemalloc

import numpy as np
import pytest
from formulas import WINDOWS, shares
from scipy import integrate, optimize, stats
from statsmodels.nonparametric.kernel_density import KDEMultivariate

import kdelab as kl
from kdelab._checks import read_sample
from kdelab._fast.planes import exact_scores
from kdelab.bandwidth import auto, lscv, lscv_score, silverman

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning", "ignore::FutureWarning")

SHAPES = {
    "normal": lambda rng, n: rng.normal(size=(n, 2)),
    "correlated": lambda rng, n: rng.normal(size=(n, 2)) @ [[1, 1], [0, 0.3]],
    "two modes": lambda rng, n: rng.normal(rng.choice([0, 5], (n, 1)), [1, 0.5]),
    "skewed": lambda rng, n: rng.lognormal(size=(n, 2)),
    "heavy": lambda rng, n: rng.standard_t(2, (n, 2)),
    "uniform": lambda rng, n: rng.uniform(size=(n, 2)),
    "3-D": lambda rng, n: rng.gamma([2, 5, 9], size=(n, 3)),
}


def penguins():
    birds = kl.datasets.penguins()
    table = np.column_stack([column for name, column in birds.items() if name[-2:] in ("mm", "_g")])
    return table[~np.isnan(table[:, 0])]


def within(h, expected, factor):
    return (np.abs(np.log(h / np.asarray(expected))) < np.log(factor)).all()


def is_local_minimum(data, h, window="gaussian", step=1.01, **options):
    moves = step ** np.vstack([np.eye(len(h)), -np.eye(len(h))])
    scores = lscv_score(data, np.vstack([h, h * moves]), window, **options)
    return scores[0] <= scores[1:].min()


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("name", WINDOWS)
def test_score_is_the_definition(name, weighted):
    rng, pdf = np.random.default_rng(0), WINDOWS[name].pdf
    data, h = rng.normal(size=(6, 3)), np.array([2.5, 1.5, 3.0])
    weights = rng.uniform(1, 5, 6) if weighted else None
    w, u = shares(6, weights), (data[:, None] - data) / h
    t = np.linspace(-15, 15, 300_001) if name == "box" else np.linspace(-15, 15, 30_001)
    convolved = np.vectorize(lambda v: integrate.trapezoid(pdf(t) * pdf(v - t), t))
    if name == "box":
        convolved = stats.triang(0.5, -1, 2).pdf
    others = pdf(u).prod(axis=2) * (1 - np.eye(6))
    expected = w @ convolved(u).prod(axis=2) @ w - 2 * w @ others @ w / (1 - w @ w)
    assert lscv_score(data, h, name, weights=weights) == pytest.approx(expected / h.prod(), 1e-4)
    fast = exact_scores(read_sample(data, weights), h[None], getattr(kl.windows, name))
    assert fast == pytest.approx([expected / h.prod()], 1e-4)


@pytest.mark.parametrize("shape", ["correlated", "3-D"])
def test_score_is_that_of_statsmodels(shape):
    data = SHAPES[shape](np.random.default_rng(1), 700)  # several blocks of pairs
    h = np.array([0.3, 0.5, 0.9])[: data.shape[1]]
    expected = KDEMultivariate(data, "c" * len(h), bw=h).imse(h)
    assert lscv_score(data, h) == pytest.approx(expected, 1e-11)


def test_box_score_counts_decimal_edges():
    # φ̄ = 1 on the diagonal and ½ × 1 off it, and each sample is on the edge of the other's box.
    score = lscv_score([[0.3, 5], [0.4, 5 + 1e-12]], [0.2, 1], "box")
    assert score == pytest.approx((3 / 4 - 2) / 0.2)


def test_shapes_of_scores():
    data = SHAPES["normal"](np.random.default_rng(2), 30)
    widths = np.random.default_rng(2).uniform(0.2, 1, (4, 3, 2))
    scores = lscv_score(data, widths)
    assert scores.shape == (4, 3)
    assert np.ndim(lscv_score(data, widths[2, 1])) == 0
    assert scores[2, 1] == lscv_score(data, widths[2, 1])
    assert lscv_score(data, 0.5) == lscv_score(data, [0.5, 0.5])
    with pytest.raises(ValueError, match=r"shape \(\.\.\., 2\)"):
        lscv_score(data, [0.1, 0.2, 0.3])
    with pytest.raises(ValueError, match="positive"):
        lscv_score(data, [0.1, 0])


@pytest.mark.parametrize("shape", SHAPES)
def test_lscv_scores_as_low_as_statsmodels(shape):
    data = SHAPES[shape](np.random.default_rng(3), 120)
    peer = KDEMultivariate(data, "c" * data.shape[1], bw="cv_ls")
    assert peer.imse(lscv(data)) <= peer.imse(peer.bw)


@pytest.mark.parametrize("name", WINDOWS)
@pytest.mark.parametrize("shape", ["correlated", "two modes"])
def test_lscv_beats_a_grid(shape, name):
    rng = np.random.default_rng(4)
    data, weights = SHAPES[shape](rng, 60), rng.uniform(1, 3, 60)
    axes = np.ptp(data, axis=0)[:, None] * 2 ** (np.arange(-168, 12, 6) / 24)
    grid = np.stack(np.meshgrid(*axes), axis=-1)
    h = lscv(data, name, weights=weights)
    score = functools.partial(lscv_score, data, window=name, weights=weights)
    assert score(h) <= score(grid).min()
    if name == "box":
        steps = 24 * np.log2(h / np.ptp(data, axis=0))
        assert steps == pytest.approx(steps.round())
    else:
        assert is_local_minimum(data, h, name, 1.001, weights=weights)


@pytest.mark.parametrize("name", ["gaussian", "biweight"])
@pytest.mark.parametrize("d", [5, 12, 30])
def test_lscv_finds_a_minimum_among_sparse_samples(d, name):
    data = np.random.default_rng(d).normal(size=(60, d))
    h = lscv(data, name)
    assert lscv_score(data, h, name) < 0
    assert is_local_minimum(data, h, name, 1.05)


def test_lscv_takes_the_deeper_of_two_minima():
    # Tight clusters in a broad cloud: the minimum near the normal reference is the shallower.
    rng = np.random.default_rng(5)
    data = np.vstack([rng.normal(size=(200, 2)), rng.normal(np.repeat(np.eye(2), 60, axis=0), 0.1)])
    grid = np.stack(np.meshgrid(*[np.geomspace(0.01, 1, 25)] * 2), axis=-1)
    assert lscv_score(data, lscv(data)) <= lscv_score(data, grid).min()


@pytest.mark.parametrize(
    "axes", [c for d in (2, 3, 4) for c in itertools.combinations(range(4), d)]
)
def test_penguins_get_sound_widths(axes):
    data = penguins()[:, axes]
    steps, h = np.array([0.1, 0.1, 1, 50])[list(axes)], lscv(data)
    assert is_local_minimum(data, h)
    for widths in (h, auto(data)):
        assert (widths > 2 * steps).all()
        assert (widths < 1.001 * silverman(data)).all()


def test_old_faithful():
    geyser = kl.datasets.faithful()
    data = np.column_stack([geyser["eruptions"], geyser["waiting"]])
    peer = KDEMultivariate(data, "cc", bw=[1, 1])
    expected = optimize.minimize(lambda h: 1e3 * peer.imse(h), [0.15, 3], method="Nelder-Mead").x
    assert lscv(data) == pytest.approx(expected, 1e-3)
    assert within(auto(data), expected, 1.5)
    assert lscv(data, "box") == pytest.approx(kl.windows.box.equivalent_width(lscv(data), 2))


def test_lscv_gives_a_coarse_column_half_a_step():
    data = np.random.default_rng(6).normal(size=(400, 2))
    data[:, 0] = data[:, 0].round()
    h = lscv(data)
    assert h[0] == 0.5
    along = optimize.minimize_scalar(lambda b: lscv_score(data, [0.5, b]), bounds=(0.1, 1))
    assert h[1] == pytest.approx(along.x, 1e-3)
    assert list(lscv(data.round())) == [0.5, 0.5]


TIES = {
    "copies": lambda z, rng: np.repeat(z, 3, axis=0),
    "some copies": lambda z, rng: np.vstack([z, z[:120]]),
    "single precision": lambda z, rng: np.vstack([z, z.astype("f4")]),
    "measured again": lambda z, rng: rng.normal(np.repeat(z, 4, axis=0), 1e-3),
    "a few measured again": lambda z, rng: np.vstack([z, rng.normal(z[:30], 1e-3)]),
    "zeros in a column": lambda z, rng: np.column_stack([z[:, 0] * (z[:, 1] > 0), z[::-1, 1:]]),
    "noisy zeros": lambda z, rng: z * np.where(rng.uniform(size=z.shape) < 0.4, 1e-15, 1),
    "heaps": lambda z, rng: np.where(rng.uniform(size=z.shape) < 0.4, z.round(), z.round(2)),
}


@pytest.mark.parametrize("d", [2, 3])
@pytest.mark.parametrize("name", ["gaussian", "box"])
@pytest.mark.parametrize("kind", TIES)
def test_ties_make_no_spike(kind, name, d):
    rng = np.random.default_rng(7)
    z = rng.normal(size=(200, d))
    data, reference = TIES[kind](z, rng), silverman(z, name)
    h = lscv(data, name)
    assert (h < 3 * reference).all()
    if kind == "zeros in a column":  # a hundred values are left, on which lscv is itself erratic
        assert h[0] / reference[0] > 0.99 * lscv(data[:, 0]) / silverman(z)[0] / 2
    else:
        assert (h > reference / 3).all()


def test_large_jobs_are_refused():
    data = np.random.default_rng(8).normal(size=(100_000, 8))
    with pytest.raises(ValueError, match=r'2,500 rows.*h="auto"'):
        lscv(data)
    with pytest.raises(ValueError, match="625 rows"):
        lscv(data[:626], "biweight")
    with pytest.raises(ValueError, match=r"limit.*subset"):
        lscv_score(data, 0.5)


@pytest.mark.parametrize(("selector", "n"), [(lscv, 4000), (auto, 200_000)])
def test_memory_is_bounded(selector, n):
    data = np.random.default_rng(9).normal(size=(n, 2))
    tracemalloc.start()
    selector(data)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < (60e6 if selector is lscv else 200e6)


@pytest.mark.parametrize("selector", [auto, lscv, silverman])
@pytest.mark.parametrize("name", ["gaussian", "box"])
@pytest.mark.parametrize("shape", ["two modes", "3-D", "penguins"])
def test_units_order_and_scale_of_weights_do_not_matter(shape, name, selector):
    rng = np.random.default_rng(10)
    data = penguins() if shape == "penguins" else SHAPES[shape](rng, 150)
    weights, order = rng.uniform(1, 2, len(data)), rng.permutation(len(data))
    scales = np.array([1e-12, 1, 3e12, 7])[: data.shape[1]]
    moved = selector(((data + 1000) * scales)[order], name, weights=9 * weights[order])
    assert moved / scales == pytest.approx(selector(data, name, weights=weights), 1e-4)


def test_silverman_is_the_normal_reference():
    data = SHAPES["3-D"](np.random.default_rng(12), 200)
    # statsmodels keeps the one-dimensional constant, 1.06, and divides the variance by N.
    peer = KDEMultivariate(data, "ccc", bw="normal_reference").bw
    assert silverman(data) == pytest.approx(peer / 1.06 * 0.8 ** (1 / 7) * np.sqrt(200 / 199))
    factor = stats.gaussian_kde(data.T, "silverman").factor
    assert silverman(data) == pytest.approx(factor * data.std(axis=0, ddof=1))


def test_lscv_finds_a_minimum_when_one_row_has_most_of_the_weight():
    data, weights = np.random.default_rng(19).normal(size=(150, 2)), np.append(1e6, np.ones(149))
    assert is_local_minimum(data, lscv(data, weights=weights), weights=weights)


@pytest.mark.parametrize("selector", [auto, lscv, silverman])
def test_the_least_spread_is_enough_and_none_is_an_error(selector):
    assert within(selector([[0, 0], [1, 2]]), [1, 2], 2.1)
    assert within(selector([[0, 0]] * 8 + [[1, 2]]), [0.3, 0.6], 5)
    with pytest.raises(ValueError, match="Column 1"):
        selector([[0, 5], [1, 5], [3, 5]])


@pytest.mark.parametrize("name", ["sheather_jones"])
def test_selectors_for_one_dimension_name_the_others(name):
    with pytest.raises(ValueError, match="Use auto"):
        kl.Parzen(penguins(), name)


@pytest.mark.parametrize(
    ("d", "published"),
    list(enumerate([4, 19, 67, 223, 768, 2790, 10700, 43700, 187000, 842000], 1)),
)
def test_silvermans_table_of_sample_sizes(d, published):
    """Table 4.2 of Silverman (1986): relative MSE 0.1 at the centre of a standard normal."""
    normal, peak = stats.norm(), stats.norm.pdf(0)

    def size(h):
        # A product window on independent axes: each moment is the d-th power of that in 1-D.
        mean = kl.theory.mean(normal, 0, h) / peak
        square = kl.theory.variance(normal, 0, 1, h) / peak**2 + mean**2
        room = 0.1 - (1 - mean**d) ** 2
        return (square**d - mean ** (2 * d)) / np.where(room > 0, room, np.nan)

    needed = np.nanmin(size(np.linspace(0.1, 1.2, 2000)))
    assert float(f"{np.ceil(needed):.3g}") == published

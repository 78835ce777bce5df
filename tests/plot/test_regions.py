from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from scipy import stats

import kdelab as kl
from kdelab.plot.display import as_svg_url


def draw(densities, priors=None, **options):
    return kl.BayesClassifier(densities, priors).plot(Figure().subplots(), **options)


def regions(ax):
    return [c for c in ax.collections if getattr(c, "filled", False)]


@pytest.mark.parametrize("scale", [1e-12, 1, 1e12])
def test_the_boundary_of_two_normals_is_their_circle(scale):
    ax = draw({s: stats.multivariate_normal([0, 0], (s * scale) ** 2) for s in (1, 2)})
    outline = regions(ax)[0].get_paths()[0].vertices / scale
    np.testing.assert_allclose(np.hypot(*outline.T), np.sqrt(8 / 3 * np.log(4)), rtol=1e-3)


@pytest.mark.parametrize(
    "make",
    [lambda x: kl.Parzen(x, 1e-3), lambda x: kl.Parzen(x, 2, "box"), lambda x: kl.KNN(x, 1)],
)
def test_each_sample_lies_in_its_own_class_region(make):
    samples = [(0, 0)], [(9, 1)], [(2, 5)]
    ax = draw(dict(enumerate(map(make, samples))))
    inside = [[r.get_paths()[0].contains_point(x[0]) for x in samples] for r in regions(ax)]
    np.testing.assert_array_equal(inside, np.eye(3))
    assert [line.get_xydata().tolist() for line in ax.lines] == np.array(samples).tolist()
    assert len({line.get_marker() for line in ax.lines}) == 3
    assert len({region.hatches[0] for region in regions(ax)}) == 3


def test_on_a_line_the_regions_meet_at_the_threshold():
    ax = draw({"a": stats.norm(0), "b": stats.norm(2)}, [3, 1], limits=(-4, 6))
    spans = [c.get_paths()[0].get_extents().intervalx for c in ax.collections]
    threshold = 1 + np.log(3) / 2
    np.testing.assert_allclose(spans, [(-4, threshold), (threshold, 6)], atol=0.005)


def test_the_regions_of_counts_meet_between_two_whole_numbers():
    ax = draw({"few": stats.poisson(2), "many": stats.poisson(8)}, limits=(0, 15))
    spans = [c.get_paths()[0].get_extents().intervalx for c in ax.collections]
    threshold = np.floor(6 / np.log(4)) + 0.5  # the likelihoods are equal where 4ˣ = e⁶
    np.testing.assert_allclose(spans, [(0, threshold), (threshold, 15)], atol=0.02)


def test_a_class_may_have_no_region():
    same = stats.multivariate_normal([0, 0])
    ax = draw({"a": same, "b": same})
    assert len(ax.collections) == 1
    assert [text.get_text() for text in ax.get_legend().texts] == ["a", "b"]


def test_a_table_names_the_axes():
    table = pd.DataFrame({"$ in": [0, 1, 5, 6], "$ out": [1, 0, 4, 6]})
    for X, y_label in [(table, r"\$ out"), (table["$ in"], "posterior probability")]:
        ax = kl.BayesClassifier.from_samples(X, list("aabb")).plot(Figure().subplots())
        assert (ax.get_xlabel(), ax.get_ylabel()) == (r"\$ in", y_label)


def test_labels_stay_text():
    ax = draw({r"$\nonsense$": stats.norm(0), "_b": stats.norm(2)})
    ax.figure.draw_without_rendering()
    assert len(ax.get_legend().texts) == 2


def test_many_samples_make_a_light_figure():
    rng = np.random.default_rng(0)
    ax = draw({j: kl.KNN(rng.normal(9 * j, 1, (20_000, 2)), 5) for j in (0, 1)})
    assert len(as_svg_url(ax.figure)) < 150_000


def test_what_cannot_be_drawn_is_refused():
    with pytest.raises(ValueError, match="one or two dimensions, not 3"):
        draw({j: kl.KNN([(j, j, j)], 1) for j in (0, 1)})
    with pytest.raises(ValueError, match="Pass limits"):
        draw({j: SimpleNamespace(logpdf=stats.norm(j).logpdf) for j in (0, 1)})
    with pytest.raises(ValueError, match="one pair"):
        draw({j: stats.norm(j) for j in (0, 1)}, limits=[(0, 1), (0, 1)])

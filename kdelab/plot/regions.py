"""A classifier's decision regions. Each class has a colour, a hatching and a marker."""

from collections.abc import Callable
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from numpy.typing import ArrayLike

from .. import _checks
from .._labels import Layout
from .._types import Array, Indices
from .style import COLORS, CYCLE, TRUTH, Style, as_text, rug

Choice = Callable[[Array], Indices]  # from log posteriors to the index of the class that wins
Key = tuple[Patch, Line2D]  # a class in the legend: its region, and its curve or marker

MARKERS = ("o", "^", "s", "D", "v", "P", "X")  # seven against six colours: 42 classes differ
HATCHES = ("//", "\\\\", "--", "||", "xx", "++", "..")
MAX_MARKS = 500  # for each class
LEADS = 1e-12, 1e100  # a contour cannot be traced through a lead of zero or infinity
NODES = {1: 1001, 2: 151}  # along each axis
LEGEND: Style = {"ncols": 3, "frameon": False, "handleheight": 1.3, "borderaxespad": 0}


def class_marks(j: int) -> Style:
    """How `plot` marks the samples of the j-th class.

    >>> class_marks(1)["marker"]
    '^'
    """
    color, marker = COLORS[j % len(COLORS)], MARKERS[j % len(MARKERS)]
    return {"color": color, "marker": marker, "markersize": 4, "mew": 0, "linestyle": "none"}


def draw_regions(
    classifier: Any,
    choose: Choice,
    ax: Axes | None,
    limits: ArrayLike | None,
    layout: Layout | None,
) -> Axes:
    """Draw what `BayesClassifier.plot` describes. `layout` is None if no density gives one."""
    d, columns = (layout.d, layout.names) if layout else (None, None)
    if d is not None and d > 2:
        raise ValueError(f"plot needs one or two dimensions, not {d}. Choose two columns.")
    if limits is None:
        limits = _natural_limits(classifier.densities)
    ends = _checks.read_limits(limits, d or (2 if np.shape(limits) == (2, 2) else 1))
    axes = [np.linspace(low, high, NODES[len(ends)]) for low, high in ends]
    nodes = np.stack(np.meshgrid(*axes), axis=-1).squeeze()
    if not any(hasattr(density, "logpdf") for density in classifier.densities.values()):
        nodes = nodes.round()  # counts have no probability between the whole numbers
    logs = classifier.predict_log_proba(nodes)
    if logs.shape[:-1] != nodes.shape[: len(ends)]:
        raise ValueError("limits must hold one pair (low, high) for each dimension of the classes.")
    ax = plt.subplots()[1] if ax is None else ax
    keys = []
    for j, density in enumerate(classifier.densities.values()):
        # The lead over the best rival crosses zero smoothly, so the outline has no staircase.
        lead = np.abs(logs[..., j] - np.delete(logs, j, axis=-1).max(axis=-1)).clip(*LEADS)
        lead[choose(logs) != j] *= -1
        samples = np.reshape(getattr(density, "data", []), (-1, len(ends)))
        if len(ends) == 1:
            keys.append(_draw_on_line(ax, j, axes[0], lead, samples, logs))
        else:
            keys.append(_draw_in_plane(ax, j, axes, lead, samples))
    for axis, column in zip([ax.xaxis, ax.yaxis], columns or (), strict=False):
        axis.set_label_text(as_text(column))
    names = [as_text(label) for label in classifier.classes]
    ax.legend(keys, names, loc="lower center", bbox_to_anchor=(0.5, 1), **LEGEND)
    return ax


def _natural_limits(densities: dict[Any, Any]) -> Array:
    """A little more than the samples, or than the body of a distribution that has none."""
    corners = []
    for label, density in densities.items():
        if hasattr(density, "data"):
            corners.append(np.quantile(density.data, [0, 1], axis=0))
        elif hasattr(density, "rvs"):
            draws = np.asarray(density.rvs(size=2000, random_state=0), dtype=float)
            corners.append(np.quantile(draws, [0.005, 0.995], axis=0))
        else:
            raise ValueError(f"Class {label!r} has no samples to set the axes by. Pass limits.")
    low, high = np.min(corners, axis=(0, 1)), np.max(corners, axis=(0, 1))
    margin = 0.08 * np.where(high > low, high - low, np.where(high == 0, 1, np.abs(high)))
    return np.array([low - margin, high + margin]).T


def _fill_region(ax: Axes, j: int, x: ArrayLike, y: ArrayLike, lead: Array) -> Patch:
    """Hatch where class j leads, and return a patch like it for the legend."""
    # Mixed, not transparent: in SVG a fill's transparency would fade its hatching too.
    paper, ink = to_rgba_array([ax.get_facecolor(), COLORS[j % len(COLORS)]])[:, :3]
    face, lines = (tuple(paper + share * (ink - paper)) for share in (0.07, 0.25))
    hatch = HATCHES[j % len(HATCHES)]
    if lead.max() > 0:
        region = ax.contourf(x, y, lead, [0, np.inf], colors=[face], hatches=[hatch])
        region.set(edgecolor=lines, linewidth=0)
    return Patch(facecolor=face, edgecolor=lines, hatch=hatch, linewidth=0)


def _draw_on_line(ax: Axes, j: int, x: Array, lead: Array, samples: Array, logs: Array) -> Key:
    patch = _fill_region(ax, j, x, [-1, 2], np.array([lead, lead]))  # past both ends of the axis
    (curve,) = ax.plot(x, np.exp(logs[:, j]), **CYCLE[j % len(CYCLE)])
    ticks = rug(ax, samples[:, 0], height=0.025, color=curve.get_color())
    ticks.set_ydata(np.add(ticks.get_ydata(), 0.03 * j))  # a row for each class
    floor = -0.02 - 0.036 * logs.shape[1]
    ax.set(xlim=(x[0], x[-1]), ylim=(floor, 1.03), xlabel="$x$", ylabel="posterior probability")
    return patch, curve


def _draw_in_plane(ax: Axes, j: int, axes: list[Array], lead: Array, samples: Array) -> Key:
    x, y = axes
    patch = _fill_region(ax, j, x, y, lead)
    if lead.min() < 0 < lead.max():
        ax.contour(x, y, lead, [0], colors=TRUTH["color"], linewidths=1)
    shown = np.random.default_rng(0).permutation(len(samples))[:MAX_MARKS]
    (marks,) = ax.plot(*samples[shown].T, **class_marks(j), visible=len(samples) > 0)
    ax.set(xlim=(x[0], x[-1]), ylim=(y[0], y[-1]), xlabel="$x_1$", ylabel="$x_2$")
    return patch, marks

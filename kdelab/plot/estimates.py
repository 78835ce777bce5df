"""The figure behind `Parzen.plot`."""

import math
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis, XAxis
from matplotlib.cbook import normalize_kwargs
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import AutoLocator
from numpy.typing import ArrayLike

from .._checks import read_limits, read_share
from .._fast import Kernel, density
from .._grid import natural_limits
from .._sample import Sample
from .._types import Array
from ..windows import Window
from .style import CYCLE, ESTIMATE, GUIDE, MAX_RUG_MARKS, SAMPLES, SHADE, Style, as_text, rug

Estimate = Any  # a Parzen, of which only the public names are used

_COLUMNS = 512, 4096  # least and most nodes of a curve: more than a screen has pixels
_ROWS = 128, 400  # the same along each axis of a contour plot
_NODES_PER_BUMP = 8  # in one spread of a window, for straight lines to look like a curve
_TINT = 0.15  # the opacity of the area under a curve, or inside one contour
_TAIL = 0.05  # the share of the samples at each end that may be left off the axis
_VISIBLE = 1 / 200  # of the peak: a lower cluster would not rise above the axis line
_SQUASHED = 2.5  # times the body's length: a longer axis is worth cutting,
_RESOLVED = 70  # unless it is within this many spreads, so that single bumps still show
_MARGIN = 4  # spreads beyond the last sample shown, where a Gaussian bump has died away
_LONG = 1e4, 1e12  # tick labels of this size get commas, and more room


class _Curve(Line2D):
    """An estimate's curve, which in two dimensions is only its key in the legend."""

    estimate: Estimate
    is_named: bool


def draw_estimate(
    estimate: Estimate,
    sample: Sample,
    ax: Axes | None,
    band: float | None,
    limits: ArrayLike | None,
    label: str | None,
    masses: ArrayLike,
    style: Style,
) -> Axes:
    """Draw a curve and a rug in one dimension, or contours and dots in two."""
    if not isinstance(ax, Axes | None):
        raise TypeError("plot takes a matplotlib Axes first. For a band, write plot(band=0.95).")
    if sample.d > 2:
        raise ValueError(
            f"plot draws one or two dimensions, and the data have {sample.d}. Estimate one or "
            "two columns at a time, as in Parzen(data[:, :2]).plot()."
        )
    # Whatever may be refused comes before anything is drawn.
    if band is not None:
        estimate.band([], band)
    shares = np.unique(read_share(masses, "masses"))
    levels = dict(zip(shares, estimate.level(shares), strict=True)) if sample.d == 2 else {}
    h = np.atleast_1d(estimate.h)
    whole = natural_limits(sample, estimate.window, h)
    if limits is None:
        parts = zip(sample.columns() if sample.d > 1 else [sample], h, whole, strict=True)
        view = np.array([_default_view(*part, estimate.window) for part in parts])
    else:
        view = read_limits(limits, sample.d)

    ax = plt.gca() if ax is None else ax
    place = len(_curves(ax))
    look = CYCLE[place % len(CYCLE)] | ({} if sample.d == 1 else {"linestyle": "-"})
    style = ESTIMATE | look | normalize_kwargs(style, Line2D)
    widths = ", ".join(_short(width) for width in h)
    curve = _Curve([], [], label=f"$h$ = {widths}" if label is None else label, **style)
    curve.estimate, curve.is_named = estimate, label is not None
    ax.add_line(curve)
    if limits is not None or sample.domain.periodic:
        ax.set(**dict(zip(("xlim", "ylim"), view, strict=False)))
    if sample.d == 1:
        _draw_curve(ax, curve, sample, view[0], whole[0], band)
    else:
        _draw_contours(ax, curve, sample, view, whole, levels)
    _note_hidden_samples(ax, sample, curve, place)
    _add_words(ax)
    return ax


def _default_view(column: Sample, h: float, whole: Array, window: Window) -> Array:
    """The whole of one axis; or only the body of the data, if the whole would squash it."""
    ordered = column.sorted()
    values, size, spread = ordered.values[:, 0], column.effective_size, h * window.spread
    strays = min(2, (size - 1) // 4)  # in a small sample, this many outweigh the tail's share
    tail = max(_TAIL, strays / max(size - 1, 1))
    core = np.quantile(values, [tail, 1 - tail], weights=ordered.weights, method="inverted_cdf")

    # A cluster belongs to the body, however far out, if it rises visibly and is no mere stray.
    probes = values[np.linspace(0, column.n - 1, MAX_RUG_MARKS).astype(int)]
    heights = density(Kernel(window, np.array([h])), probes[:, None], column)
    three_bumps = 3 * window(0) / (size * h)
    body = np.append(core, probes[heights > max(_VISIBLE * heights.max(), three_bumps)])

    slack = np.ptp(core) / 2 + spread
    kept = values[(body.min() - slack <= values) & (values <= body.max() + slack)]
    view = np.clip([kept[0] - _MARGIN * spread, kept[-1] + _MARGIN * spread], *whole)
    is_squashed = np.ptp(whole) > max(_SQUASHED * np.ptp(view), _RESOLVED * spread)
    return view if is_squashed and not column.domain.periodic else whole


def _nodes(estimate: Estimate, sample: Sample, low: float, high: float) -> Array:
    """Points between low and high at which straight lines will trace the whole curve."""
    window, h, reach = estimate.window, estimate.h, estimate.window.visible_reach * estimate.h
    wanted = _NODES_PER_BUMP * (high - low) / (h * window.spread)
    nodes = [np.linspace(low, high, int(np.clip(wanted, *_COLUMNS)))]
    values = np.unique(sample.values)
    if len(values) <= _COLUMNS[1]:
        # A window may have a corner at its centre, and a jump at either end.
        ends = [values + h * end for end in window.support if np.isfinite(end)]
        jumps = sample.domain.fold(np.ravel(ends))
        hair = 1e-9 * h + 8 * np.spacing(np.abs(jumps))  # just clear of rounding at the jump
        nodes += [values, jumps - hair, jumps + hair]
    if wanted > 2 * _COLUMNS[1]:  # bumps could fall between nodes: trace the highest in each gap
        gap = np.searchsorted(nodes[0], values)
        highest = values[np.lexsort([-estimate.pdf(values), gap])][np.diff(gap, prepend=-1) > 0]
        nodes.append(np.add.outer(highest, np.linspace(-reach, reach, 2 * _NODES_PER_BUMP + 1)))
    return np.unique(np.concatenate(nodes, axis=None).clip(low, high))


def _draw_curve(
    ax: Axes, curve: _Curve, sample: Sample, view: Array, whole: Array, band: float | None
) -> None:
    estimate, color = curve.estimate, curve.get_color()
    curve.sticky_edges.y.append(0)
    feet = np.empty(0) if sample.domain.periodic else whole  # where the curve drops to the axis
    shade = ax.fill_between([], [], color=color, alpha=SHADE["alpha"] if band else _TINT, lw=0)
    if band:
        _add_key(ax, f"{100 * band:g}% pointwise band", SHADE["alpha"])

    def trace(ax: Axes) -> float:
        """Fill in the stretch that the axes show, and return the greatest height drawn."""
        x = _nodes(estimate, sample, *np.sort(ax.get_xlim()).clip(*whole))
        y = estimate.pdf(x)
        first, last = x[y >= _VISIBLE * y.max()][[0, -1]]  # so that groups' bands stay apart
        bottom, top = estimate.band(x, band) if band else (0 * y, y)
        shade.set_data(x, bottom, top, where=(first <= x) & (x <= last))
        before, after = (np.intersect1d(end, feet) for end in (x[0], x[-1]))
        curve.set_data(np.r_[before, x, after], np.r_[0 * before, y, 0 * after])
        return float(top.max())

    taken = ax.dataLim.frozen()
    rug(ax, estimate.data, color=color)
    ax.dataLim.set(taken)  # the rug's outliers must not stretch the axis
    ax.update_datalim([(view[0], 0), (view[1], 0)])
    ax.autoscale_view(scaley=False)
    ax.update_datalim([(view[0], trace(ax) or 1 / estimate.h)])
    ax.autoscale_view()
    # Zooming, or another estimate, changes what must be drawn.
    ax.callbacks.connect("xlim_changed", trace)


def _draw_contours(
    ax: Axes, key: _Curve, sample: Sample, view: Array, whole: Array, levels: dict[float, float]
) -> None:
    estimate, color, dashes = key.estimate, key.get_color(), key.get_linestyle()
    ax.update_datalim(view.T)
    ax.autoscale_view()
    taken = ax.dataLim.frozen()
    ends = np.sort([ax.get_xlim(), ax.get_ylim()]).clip(whole[:, :1], whole[:, 1:])
    dots = sample.values[np.random.default_rng(0).permutation(sample.n)[:MAX_RUG_MARKS]]
    ax.plot(*dots.T, ".", color=color, alpha=SAMPLES["alpha"], markersize=3, markeredgewidth=0)
    if np.ptp(ends, axis=1).all():
        wanted = _NODES_PER_BUMP * np.ptp(ends, axis=1) / (estimate.h * estimate.window.spread)
        axes, heights = estimate.grid(wanted.clip(*_ROWS).astype(int), ends)
        for depth, (mass, level) in enumerate(reversed(levels.items()), start=1):
            region = ax.contourf(*axes, heights.T, [level, np.inf], colors=[(color, _TINT)])
            region.set(edgecolor=color, linewidth=key.get_linewidth() / 4, linestyle=dashes)
            region.sticky_edges.x[:] = region.sticky_edges.y[:] = []
            _add_key(ax, f"holds {100 * mass:g}%", 1 - (1 - _TINT) ** depth)
    ax.dataLim.set(taken)  # neither outlying dots nor the contours' margins stretch the axes
    ax.autoscale_view()


def _add_key(ax: Axes, label: str, alpha: float) -> None:
    """A patch for the legend. It is grey once it stands for several estimates."""
    color = _curves(ax)[-1].get_color()
    if same := [patch for patch in ax.patches if patch.get_label() == label]:
        same[0].set_color(GUIDE["color"])
    else:
        ax.fill([], [], color=color, alpha=alpha, lw=0, label=label)


def _note_hidden_samples(ax: Axes, sample: Sample, curve: _Curve, place: int) -> None:
    """Say how many samples are off the axes, whatever the limits become."""
    y = 0.2 + 0.14 * place if sample.d == 1 else 0.02 + 0.06 * place  # clear of tails and rugs
    note = ax.text(0, y, "", transform=ax.transAxes, color=curve.get_color(), size="small")

    def count(_: Axes) -> None:
        low, high = np.sort([ax.get_xlim(), ax.get_ylim()])[: sample.d].T
        below, above = (sample.values < low).any(axis=1), (sample.values > high).any(axis=1)
        hidden = below | above
        share = _short(100 * sample.masses[hidden].sum(), digits=2)
        of = "" if sample.weights is None else " of the weight"
        words = f"off the axis: {hidden.sum():,} of {sample.n:,} ({share}%{of})"
        if sample.d == 1:
            extremes = np.ravel(sample.extent)[[below.any(), above.any()]]
            words += "\nout to " + " and ".join(_short(x, low[0]) for x in extremes)
        x, side = (0.01, "left") if below.sum() > above.sum() else (0.99, "right")
        note.set(text=words if hidden.any() else "", x=x, ha=side)

    count(ax)
    for event in ("xlim_changed", "ylim_changed")[: sample.d]:
        ax.callbacks.connect(event, count)


def _name_axis(axis: Axis, name: str, stale: str) -> None:
    """Label an axis, unless the user has, and give long numbers commas and room."""
    if axis.get_label_text() in ("", stale):
        axis.set_label_text(name)
    size, locator = np.abs(axis.get_view_interval()).max(), axis.get_major_locator()
    if isinstance(locator, AutoLocator) and _LONG[0] <= size < _LONG[1]:
        axis.set_major_formatter("{x:,.12g}")
        if isinstance(axis, XAxis):  # matplotlib leaves room for five characters and no more
            room = 5 * axis.get_tick_space() // len(f"{size:,.0f} ")
            locator.set_params(nbins=max(room, 1), min_n_ticks=1)


def _add_words(ax: Axes) -> None:
    """Name the axes, and show a legend if it has something to say."""
    curves = _curves(ax)
    first, last = curves[0].estimate, curves[-1].estimate
    plain = ["$x$", "density"] if first.d == 1 else ["$x_1$", "$x_2$"]
    names = [*map(as_text, first.columns), plain[1]] if first.columns else plain
    # Different columns on one axis are told apart in the legend, and refits of one by their h.
    differ = len({curve.estimate.columns for curve in curves} - {None}) > 1
    refitted = len(curves) > 1 and np.array_equal(first.data, last.data)
    for k, axis in enumerate([ax.xaxis, ax.yaxis]):
        _name_axis(axis, plain[k] if differ else names[k], stale=names[k])
    unnamed = [curve for curve in curves if not curve.is_named]
    for curve in unnamed:
        if differ and curve.estimate.columns:
            curve.set_label(", ".join(map(as_text, curve.estimate.columns)))
    hidden = [] if differ or refitted else unnamed
    handles = [handle for handle in ax.get_legend_handles_labels()[0] if handle not in hidden]
    if any(isinstance(handle, _Curve | Patch) for handle in handles):
        ax.legend(handles=sorted(handles, key=lambda handle: isinstance(handle, Patch)))


def _curves(ax: Axes) -> list[_Curve]:
    return [line for line in ax.lines if isinstance(line, _Curve)]


def _short(value: float, origin: float = 0, digits: int = 3) -> str:
    """A value to a few digits, or more if its distance from the origin needs them."""
    if size := min(abs(value), abs(value - origin)):
        value = round(float(value), digits - 1 - math.floor(math.log10(size)))
    return f"{value:,.12g}"

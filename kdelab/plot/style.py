"""One look for every figure: ``ax.plot(x, y, **ESTIMATE)``.

The colours are Okabe and Ito's, chosen for colour-blind readers. Curves that share a figure also
differ in their dashes, so that a grey print loses nothing.
"""

from typing import Any

import matplotlib as mpl
import numpy as np
from cycler import cycler
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from numpy.typing import ArrayLike

from .._arrays import as_numbers

Style = dict[str, Any]

#: Blue, vermilion, green, purple, orange, sky blue: for classes and methods, in this order.
COLORS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9")
_DASHES = ("-", (0, (5, 1.5)), (0, (5, 1.5, 1, 1.5)), (0, (1, 1)), (0, (8, 2)), (0, (2, 2)))
_INK = "#222222"

#: The true density, or any exact value.
TRUTH: Style = {"color": _INK, "linestyle": "--", "linewidth": 1.4}
#: What was computed from the samples.
ESTIMATE: Style = {"color": COLORS[0], "linestyle": "-", "linewidth": 2.0}
#: The samples themselves, in a rug or a scatter plot.
SAMPLES: Style = {"color": "#555555", "alpha": 0.6}
#: A filled area that belongs to the estimate: a band, a region, a histogram.
SHADE: Style = {"color": COLORS[0], "alpha": 0.25, "linewidth": 0}
#: A line that only guides the eye.
GUIDE: Style = {"color": "#777777", "linestyle": ":", "linewidth": 1.2}
#: Curves to compare with each other.
CYCLE: tuple[Style, ...] = tuple(
    {"color": color, "linestyle": dashes} for color, dashes in zip(COLORS, _DASHES, strict=True)
)

MAX_RUG_MARKS = 1000


def use_style() -> None:
    """Make matplotlib draw as the book does, from now on.

    The figure is small and its text large, so that it can still be read when a phone shrinks it.

    Examples
    --------
    >>> with mpl.rc_context():
    ...     use_style()
    ...     mpl.rcParams["axes.spines.top"]
    False
    """
    mpl.rc("font", size=11)
    mpl.rc("figure", figsize=(5.8, 3.2), titlesize=11, labelsize=11)
    mpl.rc("figure.constrained_layout", use=True)
    mpl.rc("axes", titlesize=11, prop_cycle=cycler(color=COLORS))
    mpl.rc("axes.spines", top=False, right=False)
    mpl.rc("xtick", labelsize=10)
    mpl.rc("ytick", labelsize=10)
    mpl.rc("legend", fontsize=10, frameon=False)
    mpl.rc("lines", linewidth=1.8, markersize=5)
    mpl.rc("image", cmap="Blues")
    mpl.rc("pdf", fonttype=42)


def as_text(name: object) -> str:
    """A user's name for something, which matplotlib must not take for mathematics."""
    return str(name).replace("$", r"\$")


def rug(ax: Axes, data: ArrayLike, *, height: float = 0.04, **style: Any) -> Line2D:
    """Mark each sample with a tick on the horizontal axis.

    Of more than 1,000 samples, 1,000 evenly spaced in rank are marked, both extremes among them.
    Missing and masked values are left out.

    Parameters
    ----------
    ax : matplotlib.axes.Axes
    data : array_like, shape (N,)
    height : float
        Of a tick, as a fraction of the height of the axes.
    **style
        Line properties that replace those of `SAMPLES`.

    Returns
    -------
    matplotlib.lines.Line2D
        All the ticks, as one broken line.

    Examples
    --------
    >>> from matplotlib.figure import Figure
    >>> rug(Figure().subplots(), [3, 1]).get_xdata()
    array([ 1.,  1., nan,  3.,  3., nan])
    """
    marks = as_numbers(data, "data")
    if marks.ndim != 1:
        raise ValueError(f"A rug shows one column, but data has shape {marks.shape}: pick one.")
    marks = np.sort(marks[np.isfinite(marks)])
    if marks.size > MAX_RUG_MARKS:
        marks = marks[np.linspace(0, marks.size - 1, MAX_RUG_MARKS).round().astype(int)]
    x = np.column_stack([marks, marks, np.full(marks.size, np.nan)]).ravel()
    y = np.tile([0, height, np.nan], marks.size)
    ticks = Line2D(x, y, transform=ax.get_xaxis_transform(), linewidth=0.8, **SAMPLES)
    ticks.set(**style)
    ax.add_artist(ticks)
    ax.update_datalim(np.column_stack([marks, marks]), updatey=False)
    ax.autoscale_view(scaley=False)
    return ticks

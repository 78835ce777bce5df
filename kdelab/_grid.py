"""The nodes of `Parzen.grid`."""

import math

import numpy as np

from ._checks import MOST_VALUES, read_shape
from ._sample import Sample
from ._types import Array
from .windows import Window

_FEWEST_NODES = 256
# Nodes to a standard deviation of the bump. A window with corners needs more to get the area right.
_SMOOTH_NODES, _CORNERED_NODES = 2, 8


def natural_limits(sample: Sample, window: Window, h: Array) -> Array:
    """For each axis, the data and the window's reach, within the bounds; or one whole period."""
    domain, (low, high) = sample.domain, sample.extent
    margin = math.inf if domain.periodic else window.visible_reach * h
    return np.array(
        [np.maximum(low - margin, domain.low), np.minimum(high + margin, domain.high)]
    ).T


def grid_axes(
    size: int | tuple[int, ...] | None, ends: Array, window: Window, h: Array
) -> tuple[Array, ...]:
    """Even nodes between the ends: `size` of them, or by default enough to resolve h."""
    d = len(h)
    if size is None:
        step = h * window.spread / (_SMOOTH_NODES if window.smooth else _CORNERED_NODES)
        with np.errstate(over="ignore"):
            counts = np.maximum(np.ceil(np.ptp(ends, axis=1) / step) + 1, _FEWEST_NODES)
        if (needed := math.prod(counts.tolist())) > MOST_VALUES:
            raise ValueError(
                f"A grid that resolves h would need {needed:.0e} nodes, past the limit of "
                f"{MOST_VALUES:,} values. Give limits that leave out any outliers, or a size."
            )
        size = tuple(counts)
    sizes = list(size) if np.iterable(size) else [size] * d
    if len(sizes) != d:
        raise ValueError(
            f"size is the number of nodes: one number, or one for each of the {d} axes. To "
            "evaluate at points of your own, use pdf."
        )
    shape = read_shape(sizes, least=2)
    return tuple(np.linspace(a, b, n) for (a, b), n in zip(ends.tolist(), shape, strict=True))

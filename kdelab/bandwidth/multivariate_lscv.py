"""Least-squares cross-validation with one width for each axis: map the score, then descend."""

import math

import numpy as np
import scipy

from .._fast.planes import Axis, plane, score_times_volume
from .._sample import Sample
from .._types import Array
from ..windows import Window, gaussian
from ._rows import without_copies
from .multivariate import Column, ColumnRule
from .rules import normal_reference, robust_spread

MOST_VALUES = 20_000  # rows × columns: the search takes a time that grows as their square
FINEST, WIDEST = 2.0**-50, 2.0**12  # spreads: the map's limits, if the gaps and range allow more
SLACK = 0.1  # the error of a mapped score, as a share of the variance term
MISLED = 2  # other columns seldom narrow a width by this factor, but heaps do
ROUNDS = 4  # at most, of mapping each axis with the next


def lscv_widths(sample: Sample, window: Window, selector: ColumnRule) -> Array:
    """The widths at the deepest local minimum. `selector` is `lscv` for a single column."""
    most_rows = MOST_VALUES // sample.d // (1 if window.smooth else 4)
    if sample.n > most_rows:
        raise ValueError(
            f"In {sample.d} dimensions lscv visits every pair of rows many times. Its limit with "
            f"the {window.name} window is {most_rows:,} rows, and the data have {sample.n:,}. "
            'Use h="auto", which has no limit.'
        )
    sample = without_copies(sample)
    columns = [Column(column, selector) for column in sample.columns()]
    tied = np.array([column.tied for column in columns])
    searched = gaussian if tied.any() else window  # corners catch on ties
    floors = np.array([each.half_step if each.tied else each.least_gap / 8 for each in columns])
    least = np.maximum(floors, [column.width_if_heaped / MISLED for column in columns])
    h = _Search(sample, searched, floors).best()
    # A column whose ties have pulled it down gets at least the width that it would have alone.
    while (pulled := tied & (h <= least)).any():
        floors[pulled] = [columns[k].width_alone for k in np.flatnonzero(pulled)]
        h, tied = _Search(sample, searched, floors).best(), tied & ~pulled
    return h if searched is window else window.equivalent_width(h, sample.d)


class _Search:
    """Map the widths of two axes at a time, all combinations at once, and then descend."""

    def __init__(self, sample: Sample, window: Window, floors: Array) -> None:
        self.sample, self.window = sample, window
        # Without the weights, so that one heavy row does not shrink them.
        spreads = np.array([robust_spread(column) for column in Sample(sample.values).columns()])
        self.spreads = spreads / window.spread
        self.floors = np.maximum(floors, FINEST * spreads) / window.spread
        tops = np.minimum(4 * np.ptp(sample.values, axis=0), WIDEST * np.maximum(spreads, floors))
        limits = zip(sample.values.T, self.floors, tops / window.spread, strict=True)
        self.axes = [Axis(column, low, high, window) for column, low, high in limits]
        #: V times the variance term, which also sets the curvature of the score at a minimum.
        self.variance = window.roughness**sample.d / sample.effective_size

    def best(self) -> Array:
        n, d = self.sample.effective_size, self.sample.d
        h = np.maximum(self.spreads * normal_reference(n, d), self.floors)
        # While the other axes are so narrow that no sample reaches another, a plane has no minimum.
        while d > 2 and (h < WIDEST * self.spreads).all():
            if score_times_volume(self.sample, h, self.window) < 0:
                break
            h = 1.25 * h
        for _ in range(ROUNDS if d > 2 else 1):
            before = h
            for a in range(d if d > 2 else 1):
                rivals = self._minima(h, a, (a + 1) % d)
                h = rivals[0]
            if (h == before).all():
                break
        return min((self._descend(rival, h) for rival in rivals), key=lambda found: found[0])[1]

    def _minima(self, h: Array, a: int, b: int) -> list[Array]:
        """The plane's best local minimum, and any that may prove deeper when refined."""
        first, second = self.axes[a].widths, self.axes[b].widths
        volumes = np.outer(first / h[a], second / h[b])
        scores = plane(self.sample, h, self.window, {a: self.axes[a], b: self.axes[b]}) / volumes
        i, j = np.nonzero((scores == scipy.ndimage.minimum_filter(scores, 3)) & (scores < 0))
        if not i.size:
            return [h]
        widths = np.tile(h, (len(i), 1))
        widths[:, a], widths[:, b] = first[i], second[j]
        doubts = (widths <= self.floors).sum(axis=1)  # a minimum at a floor is the plunge of ties
        order = np.lexsort([scores[i, j], doubts])
        excess = (scores[i, j] - scores[i, j][order[0]]) * volumes[i, j]
        close = (doubts == doubts.min()) & (excess < SLACK * self.variance)
        return list(widths[order[close[order]]][: 16 if self.window.flat else 3])

    def _descend(self, start: Array, unit: Array) -> tuple[float, Array]:
        """The exact score, in units that rivals share, and the widths at the minimum by `start`."""

        def score(logs: Array) -> float:
            h = start * np.exp(logs)
            found = score_times_volume(self.sample, h, self.window) / np.prod(h / unit)
            return float(found / (5 * self.variance))  # so that its curvature is about 1

        logs, lows = np.zeros(len(start)), np.log(self.floors / start)
        if self.window.flat:  # the box's score jumps
            return score(logs), start
        found = scipy.optimize.minimize(
            score,
            logs,
            bounds=scipy.optimize.Bounds(lows, np.where(lows < 0, math.log(WIDEST), 0)),
            options={"eps": 1e-6, "gtol": 1e-4, "ftol": 1e-10, "maxfun": 15 * (len(start) + 1)},
        )
        return found.fun, np.where(found.x <= lows, self.floors, start * np.exp(found.x))

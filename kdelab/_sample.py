"""Checked data, in the form that every private function takes."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from ._blocks import BLOCK, blocks
from ._images import LINE, Domain
from ._labels import ONE_COLUMN, Layout
from ._types import Array, Indices, Mask

_PROBES = 1000  # rows, whose median is near enough to that of all


@dataclass(frozen=True, eq=False)
class Sample:
    """Checked data: finite rows, with positive weights that sum to 1 (None if all are equal)."""

    values: Array  # (N, d)
    weights: Array | None = None
    domain: Domain = LINE
    is_sorted: bool = False  # by the first column
    layout: Layout = ONE_COLUMN  # of the user's data
    kept: Mask | None = None  # which of the user's rows these are; None if all

    @property
    def n(self) -> int:
        return int(self.values.shape[0])

    @property
    def d(self) -> int:
        return int(self.values.shape[1])

    @cached_property
    def extent(self) -> tuple[Array, Array]:
        """The least and the greatest value in each column."""
        if self.n <= BLOCK and self.d == 1:
            return self.values.min(axis=0), self.values.max(axis=0)
        # In blocks, so that the second look at each finds it in the cache.
        parts = (self.values[rows].T for rows in blocks(self.n))
        ends = np.array([[(column.min(), column.max()) for column in part] for part in parts])
        return ends[..., 0].min(axis=0), ends[..., 1].max(axis=0)

    @cached_property
    def middle(self) -> Array:
        """About the median of each column. Measured from here, a large offset costs no digits."""
        return np.asarray(np.median(self.values[:: self.n // _PROBES + 1], axis=0))

    @cached_property
    def effective_size(self) -> float:
        """(Σw)²/Σw²: the number of equal weights that would give the same variance."""
        return self.n if self.weights is None else 1 / float(self.weights @ self.weights)

    @cached_property
    def masses(self) -> Array:
        """Each row's share of the probability, whether or not weights were given."""
        return np.broadcast_to(1 / self.n, self.n) if self.weights is None else self.weights

    @cached_property
    def mass_before(self) -> Array:
        """The total mass of the rows before each one, and last of all the rows."""
        if self.weights is None:
            return np.arange(self.n + 1) / self.n
        return np.append(0.0, np.cumsum(self.weights))

    def sorted(self) -> Sample:
        """The same sample with its rows in order of the first column."""
        return self if self.is_sorted else self._sorted

    @cached_property
    def _sorted(self) -> Sample:
        if self.weights is None and self.d == 1:
            return Sample(np.sort(self.values[:, 0])[:, None], None, self.domain, True)
        order = np.argsort(self.values[:, 0])
        weights = None if self.weights is None else self.weights[order]
        return Sample(self.values[order], weights, self.domain, True)

    def quantile(self, levels: ArrayLike) -> Array:
        """A few quantiles of the first column; with equal weights, those of `np.quantile`.

        Each is the mean of a slice of the sorted probability, one effective sample thick.
        """
        ordered, size = self.sorted(), self.effective_size
        x, starts = ordered.values[:, 0], np.asarray(levels, dtype=float) * (size - 1)
        if ordered.weights is None:
            below, above = x[np.floor(starts).astype(int)], x[np.ceil(starts).astype(int)]
            return np.asarray(below + starts % 1 * (above - below))
        edges = ordered.mass_before * size

        def slice_mean(start: float) -> float:
            first = x[min(int(np.searchsorted(edges, start, "right")), self.n) - 1]
            return float(first + np.diff(np.clip(edges, start, start + 1)) @ (x - first))

        return np.array([slice_mean(start) for start in starts.flat]).reshape(starts.shape)

    def rows(self, index: slice | Indices | Mask) -> Sample:
        """Some of the rows, with the masses that they have here, which sum to less than 1."""
        return Sample(self.values[index], self.masses[index])

    def columns(self) -> list[Sample]:
        """Each column as a sample of its own."""
        return [Sample(self.values[:, [k]], self.weights) for k in range(self.d)]

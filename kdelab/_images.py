"""Boundaries and periods, as sums over images.

A bump that crosses a boundary is reflected back, and one that passes the end of a period comes in
at the other end. Either way, the estimate at x is the plain estimate summed over the images of x.
"""

import math
from dataclasses import dataclass

import numpy as np

from ._types import Array, Mask

MOST_FOLDS = 1000  # each costs one more sum


@dataclass(frozen=True)
class Domain:
    """Where 1-D data live: the line, a half-line, an interval or a circle."""

    low: float = -math.inf
    high: float = math.inf
    periodic: bool = False

    @property
    def length(self) -> float:
        return self.high - self.low

    @property
    def walls(self) -> list[float]:
        """The ends that reflect."""
        ends = () if self.periodic else (self.low, self.high)
        return [end for end in ends if math.isfinite(end)]

    def shifts(self, reach: float) -> Array:
        """The multiples of the period by which a point can move and stay within reach.

        Two mirrors that face each other repeat the scene too, at twice their distance.
        """
        if math.isinf(self.length):
            return np.zeros(1)
        period = self.length if self.periodic else 2 * self.length
        if reach > MOST_FOLDS * period:
            raise ValueError(
                f"The window would fold between {self.low:g} and {self.high:g} more than "
                f"{MOST_FOLDS} times, which is the limit. Use a smaller h or lighter tails."
            )
        count = math.ceil(reach / period) + (0 if self.periodic else 1)
        return period * np.arange(-count, count + 1.0)

    def images(self, x: Array, reach: float) -> Array:
        """The images of x along a new first axis: its shifted copies, then any reflected ones."""
        if self.low == -math.inf and self.high == math.inf:
            return x[None]
        shifts = self.shifts(reach)
        copies = np.add.outer(shifts, x)
        if self.periodic:
            return copies
        mirror = self.walls[0]
        return np.concatenate([copies, np.add.outer(shifts, mirror - (x - mirror))])

    def admit(self, x: Array) -> tuple[Mask, Array]:
        """Which rows of x lie in the domain, and those rows. A circle takes any finite one."""
        inside = np.asarray(np.isfinite(x).all(axis=1))
        if not self.periodic and (self.low > -math.inf or self.high < math.inf):
            inside &= (self.low <= x[:, 0]) & (x[:, 0] <= self.high)
        rows = x if inside.all() else x[inside]
        return inside, self.fold(rows) if self.periodic else rows

    def fold(self, x: Array) -> Array:
        """The points of the domain of which x are images."""
        low, high = self.low, self.high
        if self.periodic:
            wrapped = low + (x - low) % self.length
            wrapped = np.where(wrapped < high, wrapped, low)  # rounding can give the whole length
            return np.where((low <= x) & (x < high), x, wrapped)
        while ((x < low) | (x > high)).any():
            x = np.where(x < low, low + (low - x), x)
            x = np.where(x > high, high - (x - high), x)
        return x


LINE = Domain()

"""The leave-one-out likelihood of a Gaussian estimate in d dimensions, with its slopes."""

from collections.abc import Callable

import numpy as np
import scipy

from .._blocks import blocks
from .._fast.direct import exp_of_shares, serial_product
from .._sample import Sample
from .._types import Array

# A near-copy of a row is ten times closer than its 20th neighbour. In two dimensions chance gives
# one row in five such a neighbour, and in three, one in fifty.
NEIGHBOUR, CLOSER = 20, 10
FARTHEST_LOG = 20  # of a width over its reference, so that no trial step overflows


class LeaveOneOut:
    """The loss −(1/N) Σᵢ log p̂₋ᵢ(xᵢ), but for a constant, where p̂₋ᵢ omits xᵢ's near-copies too.

    Row i adds log V + sᵢ, with the surprise sᵢ = −log Σⱼ exp(−rᵢⱼ²/2), and rᵢⱼ a distance in
    widths. If `tempered`, a surprise beyond c = d + 1 counts as c (1 + log(sᵢ/c)): an outlier then
    pulls on the widths no harder than a row whose one neighbour is √(2c) widths away.
    """

    def __init__(self, sample: Sample, spreads: Array, tempered: bool) -> None:
        self.sample, self.limit = sample, sample.d + 1 if tempered else np.inf
        self.copies = np.empty((sample.n, sample.n), dtype=bool)
        z, k = sample.values / spreads, min(NEIGHBOUR, sample.n // 4)
        for rows in blocks(sample.n, sample.n):
            distances = scipy.spatial.distance.cdist(z[rows], z)
            self.copies[rows] = CLOSER * distances <= np.partition(distances, k)[:, [k]]
        self.copies[self.copies.all(axis=1)] = False  # some row has to stay
        # With equal weights and no copies, each other row counts as one neighbour.
        remaining = np.einsum("ij,j->i", ~self.copies, sample.masses)
        self.offsets = np.log(remaining / sample.effective_size)

    def loss(self, h: Array, correlation: Array) -> tuple[float, Array]:
        """The loss, and the scatter S: the mean of uuᵀ over neighbours, with u = (xᵢ − xⱼ)/h.

        Each neighbour counts by its share of p̂₋ᵢ(xᵢ). The slope in log hₖ is 1 − (R⁻¹S)ₖₖ.
        """
        u, masses = self.sample.values / h, self.sample.masses
        v = u @ np.linalg.inv(correlation)
        halves = (u * v).sum(axis=1) / 2  # −rᵢⱼ²/2 = vᵢ·uⱼ − halves[i] − halves[j]
        heights = np.log(masses) - halves
        loss = np.log(h).sum() + np.linalg.slogdet(correlation)[1] / 2
        visits, cross = np.zeros(len(u)), np.zeros_like(correlation)
        for rows in blocks(len(u), len(u)):
            logs = serial_product(v[rows], u.T) + heights
            logs[self.copies[rows]] = -np.inf
            largest = logs.max(axis=1)
            logs -= largest[:, None]
            terms = exp_of_shares(logs)
            sums = terms.sum(axis=1)
            surprises = halves[rows] + self.offsets[rows] - largest - np.log(sums)
            excess = np.maximum(surprises / self.limit, 1)
            loss += masses[rows] @ (surprises / excess * (1 + np.log(excess)))
            says = masses[rows] / excess
            visits[rows] += says
            visits += (says / sums) @ terms
            cross += (u[rows].T * (says / sums)) @ serial_product(terms, u)
        return float(loss), (u.T * visits) @ u - cross - cross.T


def descend(
    loss: Callable[[Array], tuple[float, Array]], start: Array, floor: Array | float, ceiling: float
) -> tuple[float, Array]:
    """The first minimum downhill of a loss that gives its slopes too. A floor beats the ceiling."""
    bounds = scipy.optimize.Bounds(floor, np.maximum(floor, min(ceiling, FARTHEST_LOG)))
    start = start.clip(bounds.lb, bounds.ub)
    found = scipy.optimize.minimize(
        loss, start, jac=True, bounds=bounds, options={"gtol": 1e-3, "ftol": 1e-6, "maxfun": 50}
    )  # to about 1% in h
    return float(found.fun), found.x

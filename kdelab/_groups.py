"""Finding the rows that are equal, or that share a cell."""

import numpy as np
from numpy.typing import NDArray

from ._sample import Sample
from ._types import Array, Indices


def run_starts(labels: NDArray[np.number]) -> Indices:
    """Where each run of equal labels starts."""
    return np.flatnonzero(np.append(True, labels[1:] != labels[:-1]))


def equal_rows(values: NDArray[np.number]) -> tuple[Indices, Indices]:
    """The first of each group of equal rows, and the number of each row's group."""
    # As bytes, rows sort several times faster than with axis=0. Adding 0 turns −0 into 0.
    keys = np.ascontiguousarray(values + 0.0).view(f"V{8 * values.shape[1]}")[:, 0]
    return np.unique(keys, return_index=True, return_inverse=True)[1:]


def cells(x: Array, side: float) -> tuple[Indices, Indices]:
    """The same for the rows that lie in one cell of a lattice."""
    return equal_rows(x - x % side)


def cell_means(sample: Sample, side: float) -> Sample:
    """One row for each occupied cell, at the mean of the samples in it and with all their mass."""
    first, cell = cells(sample.values, side)
    masses = np.bincount(cell, sample.masses).astype(float)
    offsets = sample.values - sample.values[first[cell]]  # so that a far cell loses no digits
    moments = np.array([np.bincount(cell, sample.masses * column) for column in offsets.T])
    return Sample(sample.values[first] + (moments / masses).T, masses)

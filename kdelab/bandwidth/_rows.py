"""A few rows that stand for a table, in searches that visit every pair of rows many times."""

import numpy as np
import scipy

from .._sample import Sample
from .._types import Array, Indices
from ._ties import FEW, HARMLESS, are_copies, distinct_starts, merge_ties
from .rules import robust_spread

MOST_ROWS = 1500  # a search on these takes a quarter of a second
NOTABLE_TIES = 0.5  # for each row: fewer cannot outweigh a row's other neighbours
BEYOND_CHANCE = 10  # rows that coincide this much more often than their columns' ties explain
SURELY_MORE = 2.5  # times the near neighbours that chance gives: clustering alone adds fewer
LONGEST_GAP = 1e6  # in usual gaps. Longer ones are cut to this, or squared distances lose digits


def representatives(sample: Sample, most: int) -> tuple[Sample, float]:
    """At most so many rows, and the effective size that they stand for.

    Copies count once. The choice does not depend on the rows' order, or on the columns' units.
    """
    # Along a line in no special direction, only rows that are copies fall together.
    positions = np.zeros(sample.n)
    deciles = np.quantile(sample.values, [0.1, 0.9], axis=0).T
    for column, (low, high), slope in zip(
        sample.values.T, deciles, _uniform(sample.d), strict=True
    ):
        positions += (column - low) * (slope / (high - low or np.ptp(column)))
    weights = sample.weights
    order = np.argsort(positions) if weights is None else np.lexsort([weights, positions])
    starts, masses = distinct_starts(positions[order]), sample.masses[order]
    rows, pooled = _draw(sample, order, masses, most), np.add.reduceat(masses, starts)
    if len(starts) < sample.n and _beyond_chance(
        float(pooled @ pooled), rows, sample.effective_size
    ):
        masses = pooled / np.diff(starts, append=sample.n)
        rows = _draw(sample, order[starts], masses, most)
    return rows, masses.sum() ** 2 / (masses @ masses)


def _beyond_chance(coinciding: float, rows: Sample, size: float) -> bool:
    """Whether this share of coinciding pairs, among `size` rows, is more than rounding gives."""
    by_chance = np.prod([1 / merge_ties(column).effective_size for column in rows.columns()])
    return bool(coinciding > BEYOND_CHANCE * by_chance + (1 + NOTABLE_TIES) / size)


def has_copies(sample: Sample) -> bool:
    """Whether rows repeat because they were copied, and not because they were rounded."""
    merged = merge_ties(sample)
    if merged.n <= FEW or sample.effective_size < HARMLESS * merged.effective_size:
        return False
    if sample.d == 1:
        return are_copies(sample.sorted())
    return _beyond_chance(1 / merged.effective_size, sample, sample.effective_size)


def without_copies(sample: Sample) -> Sample:
    """The sample with one row of each set of copies, exact or noisy, if chance cannot explain them.

    By chance a row has 10 rᵈ neighbours within r times the distance to its tenth, where d
    counts the columns in which the two differ: a coarse column adds no dimension.
    """
    if (distinct := representatives(sample, sample.n)[0]).n < sample.n:
        sample = distinct
    ordered = sample.sorted()
    z = ordered.values / [robust_spread(column) for column in sample.columns()]
    found = scipy.spatial.KDTree(z).query(z, min(11, sample.n))
    distances, neighbours = np.asarray(found[0]), np.asarray(found[1])
    d = max(np.mean(z != z[neighbours[:, -1]], axis=0).sum(), 1)
    for ratio in (0.1, 0.01):
        near = (distances > 0) & (distances < ratio * distances[:, -1:])
        if near.sum() > FEW + SURELY_MORE * 10 * ratio**d * sample.n:
            follows = (near & (neighbours < np.arange(sample.n)[:, None])).any(axis=1)
            leaders = ordered.rows(~follows)
            return Sample(leaders.values, leaders.masses / leaders.masses.sum())
    return sample


def _draw(sample: Sample, index: Indices, masses: Array, most: int) -> Sample:
    """At most so many of the rows in `index`, by priority sampling."""
    if len(index) > most:
        priorities = masses / _uniform(len(index))
        cut = np.partition(priorities, -most - 1)[-most - 1]
        # A light row that is drawn stands for those like it that were not.
        index, masses = index[priorities > cut], np.maximum(masses[priorities > cut], cut)
    values = np.apply_along_axis(_close_gaps, 0, sample.values[index])
    return Sample(values, None if np.ptp(masses) == 0 else masses / masses.sum())


def _close_gaps(column: Array) -> Array:
    """The column, centred, with its near-ties made exact and its gaps cut to `LONGEST_GAP`."""
    values = np.sort(column)
    values = values[distinct_starts(values)]
    gaps = np.diff(values)
    longest = LONGEST_GAP * np.sort(gaps)[(gaps.size - 1) // 2] if gaps.size else 0
    closed = np.append(0, np.cumsum(np.minimum(gaps, longest)))
    return np.asarray(
        closed[np.searchsorted(values, column, "right") - 1] - closed[len(closed) // 2]
    )


def _uniform(count: int) -> Array:
    """Uniform draws that are the same in every call, so that the same data get the same widths."""
    return np.random.default_rng(0).random(count)

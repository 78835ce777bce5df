"""Ties, near-ties and clumps, which every selector would take for fine detail in the density.

Selectors read the density's detail from how many pairs of samples lie close together. Two
principles keep them from being misled, and `untie` applies both.

- Count evidence, not rows. Copies of a sample, exact or noisy, count once; and a few sharp places,
  such as a spike of zeros, do not speak for the rest of the line.
- Show no detail that the record cannot hold: none finer than its rounding or its heaps.
"""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from .._fast.pairs import PairTables
from .._groups import equal_rows, run_starts
from .._sample import Sample
from .._types import EPS, Array, Indices
from ..windows import gaussian
from .rules import ARITHMETIC, normal_reference, standard_deviation

NEAR = 1e-3  # of the usual gap between neighbours, so chance makes one gap in 1,000 a near-tie
HARMLESS = 1.1  # ties that raise Σw² by less than this factor move h by under 2%
MISLED = 1.5  # a bandwidth that is off by this factor costs about a quarter more error
FEW = 3  # this many sharp places are features of the data, and more are a pattern of heaps
SHARP = 3  # a spike or a clump has over this many times the mass of its rivals
HEAPED = 1.4  # and a heap over this many times that of its neighbours
RIPPLE = 0.04  # this share of the data on every second heap leaves a ripple of 2% at h = gap/2
HEAPS_SHARE = 1 / 3  # of the tied pairs, for heaps to matter
LATTICE = 0.75  # small gaps over usual ones: 1 on a lattice, and 0.15 for irregular values
WHOLE = 0.05  # a distance from a whole number; for values that are not rounded it is about 0.25
SURE = 2.5  # standard errors by which a clump or a heap must stand out
# Noisy copies are looked for at these shares of the neighbour radius, and must stand out by these
# many standard errors. Real detail starts at the last, which only measures copies already found.
NOISE_SCALES = {0.125: 3.5, 0.5: 3.5, 1: 5.0, 2: math.inf}
PLENTY = 10_000  # samples, of which the middle ones show copies well enough
VAGUE = 0.5  # a relative error beyond which a measured noise says nothing


class Untied(NamedTuple):
    """What a 1-D selector works on. The three limits are bandwidths of the Gaussian window."""

    tables: PairTables  # of the sample that is left, `tables.sample`
    finest: float  # anything less would show a comb of ties
    resolution: float  # anything less would also leave most samples with few neighbours
    widest: float  # anything more would blur away the spikes and clumps that were set aside
    step: float = 0.0  # between tied values, or their heaps; 0 if ties are too few to matter


def untie(sample: Sample) -> Untied:
    """Set aside what in a 1-D sample is no evidence on the density's smoothness."""
    tables = PairTables(sample)
    if scale := tables.smooth_scale():
        return Untied(tables, scale, scale, math.inf)

    ordered = sample.sorted()
    merged = merge_ties(ordered)
    rest, step, set_aside = _settle_exact_ties(ordered, merged)
    tables = tables if rest is ordered else PairTables(rest)
    narrow_gap = _order_statistic(np.diff(merged.values[:, 0]), 0.1)
    finest = (step or narrow_gap) / 2

    # Crowding that is no exact tie is a clump in one place, or noisy copies everywhere.
    radius, clumps = max(neighbour_radius(rest), finest), 0
    while True:
        if radius > step and clumps < FEW and (levelled := _without_clump(rest, radius)):
            rest, clumps = levelled, clumps + 1
        elif size := _size_of_noisy_copies(tables, radius, step):
            rest = Sample(_quantiles(rest, size)[:, None], None, rest.domain, is_sorted=True)
        else:
            break
        tables, radius = PairTables(rest), max(neighbour_radius(rest), finest)
        finest, set_aside = radius, True

    # Half a standard deviation leaves two values as two peaks, and polarised ratings as a U.
    limit = max(standard_deviation(sample) / 2, narrow_gap / 4) if step or set_aside else math.inf
    finest, widest = min(finest, limit), math.inf
    if set_aside or (step > limit and math.isfinite(sample.domain.length)):
        reference = normal_reference(rest.effective_size) * standard_deviation(rest)
        widest = max(min(limit, reference), finest)
    return Untied(tables, finest, min(radius, limit), widest, step)


def unless_misled(select: Callable[[Untied], float], sample: Sample) -> float:
    """A classical selector's bandwidth for the data as they are, unless ties have moved it far."""
    untied = untie(sample)
    h = select(untied)
    if untied.tables.sample is sample:
        return h
    classical = select(untied._replace(tables=PairTables(sample)))
    return classical if 1 / MISLED < classical / h < MISLED else h


def _settle_exact_ties(sample: Sample, merged: Sample) -> tuple[Sample, float, bool]:
    """Ties are spikes, copies or rounding. The rest, its step, and whether it had spikes."""
    rest, n = _without_spikes(sample, merged), sample.effective_size
    has_heavy_rows = rest.effective_size > SHARP * (n + FEW)  # a weight can make a spike too
    if n < HARMLESS * merged.effective_size and not has_heavy_rows:
        return sample, 0.0, False
    x, counts, has_spikes = merged.values[:, 0], merged.masses * n, rest is not sample
    # If many values repeat and none is rounded, unequal counts are no heaps.
    if (_are_rounded(x) or np.mean(counts > 1.5) < 1 / 3) and (gap := _heap_gap(x, counts)):
        return rest, 2 * gap if _heaps_alternate(x, counts, gap) else gap, has_spikes
    if are_copies(rest):
        return merge_ties(rest), 0.0, has_spikes
    # Where ties are many, as in logarithms of counts, the wider gaps show too.
    return rest, _gap(x, counts, 0.8 if counts.mean() > SHARP else 0.5), has_spikes


def _are_rounded(x: Array) -> bool:
    """Whether most gaps between the distinct values x are whole multiples of the least."""
    gaps = np.diff(x)
    fractions = np.remainder(gaps, gaps.min()) / gaps.min()
    return _order_statistic(np.minimum(fractions, 1 - fractions), 0.5) < WHOLE


def _heap_gap(x: Array, counts: Array) -> float:
    """The median gap between the distinct values that stand out from their neighbours, or 0."""
    gap = 0.0
    while True:
        inner, beside = counts[1:-1], (counts[:-2] + counts[2:]) / 2
        is_heap = inner > np.maximum(HEAPED * beside, beside + SURE * np.sqrt(beside))
        x, counts = x[1:-1][is_heap], inner[is_heap]
        if len(x) < (FEW if gap else FEW + 1) or counts @ counts < HEAPS_SHARE * inner @ inner:
            return gap
        gap = _gap(x, counts, 0.5)  # and look again, for tens among the fives


def _heaps_alternate(x: Array, counts: Array, gap: float) -> bool:
    """Whether every second heap is the higher, too slightly for any one of them to stand out."""
    places = (x - x[np.argmax(counts)]) / gap
    nearest = np.round(places)
    is_heap = (np.abs(places - nearest) < WHOLE) & (np.abs(nearest) <= len(x))
    heaps = np.bincount((nearest[is_heap] + len(x)).astype(int), counts[is_heap])
    bends = np.sign(np.diff(heaps, 2))
    # A sign test. Neighbouring bends share their heaps, which makes its variance 2.14 times larger.
    is_sure = abs(bends[::2].sum() - bends[1::2].sum()) > SURE * math.sqrt(2.14 * bends @ bends)
    return bool(is_sure and abs(heaps[::2].sum() - heaps[1::2].sum()) > RIPPLE * counts.sum())


def _gap(x: Array, masses: Array, level: float) -> float:
    """A quantile of the gaps in x, each weighted by its lighter end."""
    weights = np.minimum(masses[1:], masses[:-1]) / masses.max()
    return float(np.quantile(np.diff(x), level, weights=weights, method="inverted_cdf"))


def _without_spikes(sample: Sample, merged: Sample) -> Sample:
    """The sample with up to three values that far outweigh the fourth cut down to that."""
    if merged.weights is None:
        return sample
    rival = np.sort(merged.masses)[-min(FEW + 1, merged.n)]
    factors = np.where(merged.masses > SHARP * rival, rival / merged.masses, 1)
    if factors.min() == 1:
        return sample
    groups = np.searchsorted(merged.values[:, 0], sample.values[:, 0], "right") - 1
    weights = sample.masses * factors[groups]
    return replace(sample, weights=weights / weights.sum())


def are_copies(sample: Sample) -> bool:
    """Rounding only moves pairs that were close to distance 0, and copying adds new ones."""
    merged = merge_ties(sample)
    x = merged.values[:, 0]
    if _order_statistic(np.diff(x), 0.1) > LATTICE * _order_statistic(np.diff(x), 0.5):
        return False
    noise, error = _noise(PairTables(merged), _gap(x, merged.masses, 0.5) / 2)
    if_rounded, if_copied = 1 / sample.effective_size, 1 / merged.effective_size
    return error < VAGUE and noise > (2 * if_rounded + if_copied) / 3


def _noise(tables: PairTables, scale: float) -> tuple[float, float]:
    """The share of all pairs that are closer than `scale` beyond chance, and its relative error.

    For N independent samples it is 1/N: each sample paired with itself. The share within about s
    is that, plus multiples of s and s² that come from the density; three values of s cancel them.
    """
    pairs = tables.near(scale, resolution=8)  # the tables that the search for h will need too
    shares = pairs.total(gaussian, np.array([scale, 2 * scale, 3 * scale])) / gaussian(0.0)
    variance = 1.64 * shares[0]  # 2∫g² × scale × ∫p², where g is the weighting below
    return float(shares @ [3, -3, 1]), math.sqrt(variance)


def _size_of_noisy_copies(tables: PairTables, radius: float, step: float) -> int | None:
    """How many independent samples the data resemble, if clearly fewer than they claim."""
    sample, copies = tables.sample.sorted(), 1.0
    if sample.effective_size >= PLENTY and radius > step:  # and long tails are slow
        ends = _quantiles(sample, 5)[[1, 3]] + [-radius, radius]
        rows = slice(*np.searchsorted(sample.values[:, 0], ends))
        masses = sample.masses[rows]
        tables = PairTables(Sample(sample.values[rows], masses / masses.sum(), is_sorted=True))
    for factor, least_errors in NOISE_SCALES.items():
        if copies > 1 or math.isfinite(least_errors):
            noise, error = _noise(tables, max(factor * radius, step))
            ratio = noise * tables.sample.effective_size
            if error < VAGUE and (copies > 1 or ratio > 1 + least_errors * error):
                copies = max(copies, ratio)
    size = sample.effective_size / copies
    if step > radius:  # this may be real detail, unless even the rare values have that many copies
        size = max(size, 1 / _order_statistic(merge_ties(sample).masses, 0.1))
    return round(size) if HARMLESS * size < sample.effective_size else None


def neighbour_radius(sample: Sample) -> float:
    """The distance within which the median sample of a sorted sample has N^0.6/3 neighbours.

    The best bandwidth of each Marron–Wand density is larger, from N = 100 to 10,000. If most of
    the samples are in a clump, a tenth of the radius at the 80th percentile speaks for the rest.
    """
    places = _places(sample)
    radii = (places[4:] - places[:-4]) / 2
    return max(_order_statistic(radii, 0.5), _order_statistic(radii, 0.8) / 10)


def _without_clump(sample: Sample, radius: float) -> Sample | None:
    """The sample with its sharpest clump levelled to the density beside it, if it has one."""
    x, centres = sample.values[:, 0], _places(sample)
    ends = np.searchsorted(x, centres + radius * np.array([[-2], [-1], [1], [2]]))
    left, inside, right = np.diff(sample.mass_before[ends], axis=0)
    beside = 2 * np.maximum(left, right)  # the higher side, so that a jump is no clump
    sure = inside - 2 * beside > SURE * np.sqrt(2 * (inside + beside) / sample.effective_size)
    excess = np.where(sure & (inside > SHARP * beside), inside - beside, 0)
    if not excess.any():
        return None
    k = np.argmax(excess)
    rows, weights = slice(ends[1, k], ends[2, k]), sample.masses.copy()
    cells = np.gradient(np.clip(x, centres[k] - radius, centres[k] + radius))[rows]
    weights[rows] = np.maximum((left + right)[k] * cells / (2 * radius), EPS * weights[rows])
    return replace(sample, weights=weights / weights.sum())


def _places(sample: Sample) -> Array:
    """Quantiles so spaced that N^0.6/3 samples lie between each and the fourth after it."""
    return _quantiles(sample, round(12 * sample.effective_size**0.4))


def _quantiles(sample: Sample, count: int) -> Array:
    """The middles of `count` equal slices of a sorted sample's probability."""
    middles = sample.mass_before[1:] - sample.masses / 2
    return np.interp((np.arange(count) + 0.5) / count, middles, sample.values[:, 0])


def _order_statistic(values: Array, level: float) -> float:
    rank = int(level * (len(values) - 1))
    return float(np.partition(values, rank)[rank])


def distinct_starts(x: Array) -> Indices:
    """Where each distinct value begins in sorted x. Near-ties, as 0.1 + 0.2 and 0.3, are one."""
    starts = np.flatnonzero(np.append(True, np.diff(x) > 4 * EPS * np.abs(x[1:])))
    values, count = x[starts], len(starts)
    if count < 4:
        return starts if count > 1 else run_starts(x)
    # Measured over a tenth of the values, the usual gap is not shrunk by the near-ties themselves.
    stride = max(count // 10, 2)
    spans = (values[stride:] - values[:-stride])[:: count // 1000 + 1]
    usual_gap = _order_statistic(spans, 0.5) / stride
    outliers = min(count // 100 + 2, count // 2 - 1)
    inner_range = values[-1 - outliers] - values[outliers]
    tolerance = max(NEAR * usual_gap, ARITHMETIC * inner_range)
    return np.asarray(starts[np.append(True, np.diff(values) > tolerance)])


def _ranks(column: Array) -> Indices:
    """A number for each value, which it shares with those that tie with it."""
    ordered = np.sort(column)
    return np.searchsorted(ordered[distinct_starts(ordered)], column, "right")


def merge_ties(sample: Sample) -> Sample:
    """One row for each distinct row, with the weight of all that tie with it."""
    if sample.d == 1:  # the same, with one sort
        sample = sample.sorted()
        rows = distinct_starts(sample.values[:, 0])
        masses = np.add.reduceat(sample.masses, rows)
    else:
        rows, groups = equal_rows(np.apply_along_axis(_ranks, 0, sample.values))
        masses = np.bincount(groups, sample.masses)
    if len(rows) == sample.n:
        return sample
    return replace(sample, values=sample.values[rows], weights=masses, is_sorted=sample.d == 1)

"""The widths that a classifier's classes share: those that best predict the labels."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from .._blocks import blocks
from .._fast.direct import exp_of_shares, serial_product
from .._groups import run_starts
from .._sample import Sample
from .._types import Array, Indices
from ._rows import MOST_ROWS, representatives
from .leave_one_out import FARTHEST_LOG, descend
from .rules import normal_reference, standard_deviations

PRICE = 3  # in log-likelihood, for each squared step of log h away from the normal reference
DOUBT = 0.01  # added to each posterior, so that a wrong label cannot widen every window
FACTORS = 1.0, 2.0, 1 / 2, 1 / 4, 1 / 8  # on all the widths: a fine pattern needs a small one
LARGE_JOB = 2e6  # pairs × columns, from which single precision saves time that one would notice
LARGEST_SINGLE_SQUARE = 1e4  # of ‖u‖²: single precision then has each term right to 0.1%
ROUNDING = 1e-15  # a column whose range is no more than this share of its values is constant


def shared_widths(sample: Sample, classes: Indices, class_weights: Array | None) -> Array:
    """The Gaussian widths that maximise Σᵢ log(P₋ᵢ(row i's class | xᵢ) + DOUBT), less a price,
    or a multiple of them that makes clearly fewer mistakes.

    `class_weights` is the weight of one row of each class, if the priors are not their shares.
    """
    low, high = sample.extent
    h = np.maximum(np.abs(low), 1)  # a constant column cancels, whatever its width
    varied = high - low > ROUNDING * np.abs(low)
    if varied.any():
        weights = None
        if class_weights is not None:
            weights = np.maximum(class_weights[classes], np.finfo(float).tiny)  # they sum to 1
        h[varied] = _search(Sample(np.column_stack([sample.values[:, varied], classes]), weights))
    return h


def _search(table: Sample) -> Array:
    """The same, for a table whose last column is the class, so that copies must agree in it."""
    rows, size = representatives(table, MOST_ROWS)
    rows = rows.rows(np.argsort(rows.values[:, -1], kind="stable"))
    n, d, x, classes = rows.effective_size, table.d - 1, rows.values[:, :-1], rows.values[:, -1]
    # Outliers blow a standard deviation up, and a column of mostly one value has too small a one.
    deviations = standard_deviations(Sample(table.values[:, :-1], table.weights))
    deciles = np.ptp(np.quantile(x, [0.1, 0.9], axis=0), axis=0)
    half_ranges = np.ptp(table.extent, axis=0)[:-1] / 2
    spreads = np.where(deciles > 0, np.minimum(deviations, deciles), half_ranges)
    reference = spreads * normal_reference(n, d)

    def loss(logs: Array) -> tuple[float, Array]:
        value, slopes = label_loss(x / (reference * np.exp(logs)), classes, rows.masses)
        mean = logs.mean()  # moving all the widths together costs what moving one does
        apart = logs - mean
        price = PRICE / n
        return value + price * (apart @ apart + mean**2), slopes + 2 * price * (apart + mean / d)

    ratios = np.exp(descend(loss, np.zeros(d), -FARTHEST_LOG, np.inf)[1])
    ratios *= best_factor(x / (reference * ratios), classes, rows.masses)
    return np.asarray(spreads * normal_reference(size, d) * ratios)


def label_loss(u: Array, classes: Array, masses: Array) -> tuple[float, Array]:
    """The mean of −log(P₋ᵢ + DOUBT) for rows u = x/h, sorted by class; and its slope in log hₖ."""
    loss, visits, cross = 0.0, np.zeros(len(u)), np.zeros(u.shape[1])
    u_short = _shortened(u)
    for rows, own_class, logs in _log_terms(u_short, classes, masses):
        terms = exp_of_shares(logs)
        sums, own = terms.sum(axis=1), terms[:, own_class]
        posteriors = own.sum(axis=1) / sums
        loss -= masses[rows] @ np.log(posteriors + DOUBT)
        # A term has the slope (uᵢₖ − uⱼₖ)² times itself, and pulls by P₋ᵢ, less 1 if it is of
        # the row's own class. uᵢₖ² drops out, as the pulls sum to 0.
        own *= 1 - 1 / posteriors[:, None]
        says = masses[rows] * posteriors / (sums * (posteriors + DOUBT))
        visits += says.astype(terms.dtype) @ terms
        cross += says @ (u[rows] * serial_product(terms, u_short))
    return loss, visits @ u**2 - 2 * cross


def best_factor(u: Array, classes: Array, masses: Array) -> float:
    """The one of `FACTORS` on h that saves the most mistakes, less a standard error of that.

    The widths that give the best probabilities need not give the best decisions.
    """
    u, is_member = _shortened(u), classes[:, None] == np.unique(classes)
    votes, truths = (is_member * masses[:, None]).astype(u.dtype), is_member.argmax(axis=1)
    is_right = np.empty((len(FACTORS), len(u)))
    for rows, _, logs in _log_terms(u, classes, np.ones(len(u))):
        for k, factor in enumerate(FACTORS):
            totals = serial_product(exp_of_shares(logs / factor**2), votes)
            is_right[k, rows] = totals.argmax(axis=1) == truths[rows]
    saved = (is_right - is_right[0]) * masses
    gains = saved.sum(axis=1) - np.linalg.norm(saved, axis=1)
    return FACTORS[gains.round(12).argmax()]  # the first, unless another gains more than rounding


def _shortened(u: Array) -> Array:
    """The rows in single precision, if they are many and that keeps enough digits."""
    is_safe = np.vecdot(u, u).max() < LARGEST_SINGLE_SQUARE
    return u.astype("f4", order="C") if u.size * len(u) > LARGE_JOB and is_safe else u


def _log_terms(u: Array, classes: Array, masses: Array) -> Iterator[tuple[slice, slice, Array]]:
    """Some rows of one class, all its rows, and log wⱼφ(uᵢ − uⱼ) for j ≠ i, less the largest."""
    # −‖uᵢ − uⱼ‖²/2 is uᵢ·uⱼ − ‖uⱼ‖²/2 and a constant, so the logarithms are one matrix product.
    left = np.column_stack([u, np.ones(len(u), u.dtype)])
    right = np.vstack([u.T, np.log(masses) - np.vecdot(u, u) / 2], dtype=u.dtype)
    right = np.ascontiguousarray(right)  # or BLAS would rearrange it for every strip
    for start, stop in pairwise([*run_starts(classes), len(u)]):
        for part in blocks(stop - start, len(u)):
            rows = slice(start + part.start, start + part.stop)
            logs = serial_product(left[rows], right)
            np.fill_diagonal(logs[:, rows], -np.inf)
            logs -= logs.max(axis=1, keepdims=True)
            yield rows, slice(start, stop), logs

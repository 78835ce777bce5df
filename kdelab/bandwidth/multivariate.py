"""Widths, and a correlation, for d > 1 columns, by the likelihood of each row left out in turn.

The plain likelihood loves ties and fears outliers, so `auto` guards it:

1. Rows that are copied count once, and at most 1,500 stand for the rest (`representatives`).
2. A row is left out together with its near-copies, and an isolated row has a bounded say
   (`LeaveOneOut`).
3. One width, in units of each column's spread, is fitted first. The widths then part at a price,
   between a floor that ties set and the normal reference (`LikelihoodSearch`).
"""

import math
from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

import numpy as np

from .._sample import Sample
from .._types import Array
from ._rows import MOST_ROWS, NOTABLE_TIES, representatives
from ._ties import HARMLESS, merge_ties
from .leave_one_out import LeaveOneOut, descend
from .rules import normal_reference, standard_deviation

ColumnRule = Callable[[Sample], float]  # a selector's Gaussian width for one column alone

PRICE = 12  # in log-likelihood, of parting the widths; log(1 + Δ²) spares a column that must part
NORMAL_DECILES = 2.563  # the distance between the outer deciles of N(0, 1)
BROAD = 3  # neighbours show the data's lean, and not the bump's, within this many widths
ROUNDS = 8  # at most, of fitting the correlation and the widths in turn
LEAST_GAIN = 1e-3  # in a round: a thousandth of the density


class Fit(NamedTuple):
    """Widths and a correlation, with the penalised loss that they reach."""

    loss: float
    h: Array
    correlation: Array


class LikelihoodSearch:
    """The search for one sample's Gaussian widths. Unguarded, it is plain likelihood CV."""

    def __init__(self, sample: Sample, for_one_column: ColumnRule, guarded: bool = True) -> None:
        self.d, self.guarded = sample.d, guarded
        rows, size = representatives(sample, MOST_ROWS if guarded else sample.n)
        self.n = rows.effective_size
        self.shrink = normal_reference(size, self.d) / normal_reference(self.n, self.d)
        # The rows that were drawn may have missed all of a column's rare values.
        varied = [part if np.ptp(part.values) else None for part in rows.columns()]
        columns = [Column(varied[k] or sample.columns()[k], for_one_column) for k in range(self.d)]
        self.spreads = np.array([column.spread for column in columns])
        self.half_steps = np.array([column.half_step for column in columns])
        self.likelihood = LeaveOneOut(rows, self.spreads, tempered=guarded)
        self.reference = self.spreads * normal_reference(self.n, self.d)
        self.common = self._common_widths()
        # Heaps draw their column's width down, and the common one a little. The width that hides
        # them in the column alone can be too wide when other columns tell its rows apart.
        alone = np.array([column.width_if_heaped for column in columns])
        self.heap_floors = np.clip(4 / 3 * self.common, alone / 2, alone)

    def widths(self, correlation: Array | None = None) -> Array:
        """The best widths for a given correlation, by default none."""
        return self._for_all_rows(self._fit(np.eye(self.d) if correlation is None else correlation))

    def widths_and_correlation(self, given: Array | None = None) -> tuple[Array, Array]:
        """The best correlation among a few candidates, with the best widths or the given ones."""

        def fit(correlation: Array) -> Fit:
            if given is None:
                return self._fit(correlation)
            h = given / self.shrink
            return Fit(self.likelihood.loss(h, correlation)[0], h, correlation)

        best = plain = fit(np.eye(self.d))
        for turn in range(ROUNDS):
            # First as the whole cloud leans, and then as the best fit's neighbourhoods do.
            scale = best.h if turn else self.spreads
            found = fit(self._neighbours_correlation(BROAD * scale, best.correlation))
            # To span the steps of coarse columns, a thin bump may have to be longer than the data.
            fits = (found.h <= np.maximum(self.spreads, plain.h)).all()
            if found.loss < best.loss - LEAST_GAIN and fits:
                best = found
            elif turn:
                break
        # R was fitted to the rows that judge it, so it pays Akaike's price: 1 for each parameter.
        if self.n * (plain.loss - best.loss) < math.comb(self.d, 2):
            best = plain
        return self._for_all_rows(best) if given is None else given, best.correlation

    def _neighbours_correlation(self, h: Array, correlation: Array) -> Array:
        """That of the differences between neighbours, as if d of the rows showed none."""
        scatter = self.likelihood.loss(h, correlation)[1]
        lengths = np.sqrt(np.maximum(np.diag(scatter), 1e-6))  # neighbours may all tie on an axis
        found = (scatter / np.outer(lengths, lengths)) * self.n / (self.n + self.d)
        np.fill_diagonal(found, 1)
        return np.asarray((found + found.T) / 2)

    def _floors(self, correlation: Array) -> Array:
        """A tilted bump is narrower along an axis than its h, and must still span the steps."""
        narrowing = np.sqrt(np.diag(np.linalg.inv(correlation)))
        return np.asarray(np.maximum(self.half_steps * narrowing, self.heap_floors))

    def _for_all_rows(self, fit: Fit) -> Array:
        return np.asarray(np.maximum(self.shrink * fit.h, self._floors(fit.correlation)))

    def _common_widths(self) -> Array:
        """The best widths that are in proportion to the spreads."""

        def loss(log_factor: Array) -> tuple[float, Array]:
            value, scatter = self.likelihood.loss(self.reference * np.exp(log_factor), identity)
            return value, np.array([self.d - np.trace(scatter)])

        identity, least = np.eye(self.d), np.log(self.half_steps / self.reference).min()
        return np.asarray(self.reference * np.exp(descend(loss, np.zeros(1), least, np.inf)[1]))

    def _fit(self, correlation: Array) -> Fit:
        price, precision = self.guarded * PRICE / self.n, np.linalg.inv(correlation)

        def loss(logs: Array) -> tuple[float, Array]:
            value, scatter = self.likelihood.loss(self.reference * np.exp(logs), correlation)
            apart = logs - logs.mean()
            pull = 2 * apart / (1 + apart**2)
            slopes = 1 - np.diag(precision @ scatter) + price * (pull - pull.mean())
            return value + price * np.log1p(apart**2).sum(), slopes

        start, floors = np.log([self.common, self._floors(correlation)] / self.reference)
        value, logs = descend(loss, start, floors, 0 if self.guarded else np.inf)
        return Fit(value, self.reference * np.exp(logs), correlation)


class Column:
    """One column's spread, and the least widths that its ties allow."""

    def __init__(self, column: Sample, selector: ColumnRule) -> None:
        self._column, self._selector = column, selector
        distinct, n = merge_ties(column), column.effective_size
        gaps, masses = np.diff(distinct.values[:, 0]), distinct.masses
        self.half_step, self.least_gap = float(np.median(gaps)) / 2, float(gaps.min())
        self.spread = standard_deviation(column)
        if (deciles := np.ptp(column.quantile([0.1, 0.9]))) > self.half_step:
            self.spread = min(self.spread, deciles / NORMAL_DECILES)
        # Rounding makes a pair tie half as often as it puts it a step apart. Heaps do far more.
        tied = masses @ masses - 1 / n
        adjacent = 2 * (masses[:-1] * masses[1:]) @ (gaps < 1.5 * self.least_gap)
        heaped = n * (tied - adjacent) > NOTABLE_TIES
        self.tied = n > HARMLESS * distinct.effective_size
        self.width_if_heaped = self.width_alone if heaped else 0.0
        if self.tied and self.half_step > self.spread / 4:  # that could flatten so few values
            self.half_step = min(self.half_step, self.width_alone)

    @cached_property
    def width_alone(self) -> float:
        return self._selector(self._column)

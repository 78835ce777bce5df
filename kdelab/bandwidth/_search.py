"""Finding the deepest of a score's local minima, by scanning in log h and then zooming in."""

import math
from collections.abc import Callable
from functools import partial
from itertools import groupby
from typing import NamedTuple

import numpy as np

from .._blocks import blocks
from .._fast.pairs import DENSE_LEVEL, PairList, PairTables
from .._types import Array, Function, Indices
from ..windows import Window, gaussian

Score = Callable[[PairList, Array], Array]  # of some pairs, at each of some widths

_CLOSE = 1.02  # widths within this ratio are near enough to a parabola's
_BRACKET = 1.22  # a scanned minimum is within this ratio of the true one
_FAR = 8  # a score that has risen while h fell by this factor is all variance, if N is not small
_SMALL = 200
_SLACK = 0.05  # the error of a scanned score, as a share of its variance term
_MOST_RIVALS = 8


class Minimum(NamedTuple):
    score: float  # first, so that `min` finds the deepest
    h: float


def local_minima(scores: Array) -> Indices:
    """The inner points that are lower than their neighbours, deepest first."""
    inner = scores[1:-1]
    minima = 1 + np.flatnonzero((inner < scores[:-2]) & (inner <= scores[2:]))
    return minima[np.argsort(scores[minima], kind="stable")]


def refine(score: Function, low: float, high: float, points: int = 11) -> Minimum | None:
    """The deepest minimum strictly between low and high, if there is one."""
    best = None
    while high / low > _CLOSE or best is None:
        widths = low * (high / low) ** np.linspace(0, 1, points)
        scores = score(widths)
        minima = local_minima(scores)
        if not minima.size:
            break
        left, middle, right = scores[minima[0] - 1 : minima[0] + 2]
        low, h, high = widths[minima[0] - 1 : minima[0] + 2]
        vertex = (left - right) / (2 * (left - 2 * middle + right))  # of a parabola in log h
        best = Minimum(float(middle), float(h * math.exp(vertex * math.log(high / h))))
    return best


def scan(
    score: Score, tables: PairTables, low: float, high: float, window: Window = gaussian
) -> tuple[Array, Array]:
    """Falling widths from high to low, and their rough scores. Corners need more of both."""
    cells, per_doubling = (8, 5) if window.smooth else (64, 24)
    top, bottom = per_doubling * (np.log2([high / _CLOSE, low * _CLOSE]) - math.log2(tables.span))
    inner = tables.span * 2 ** (np.arange(math.floor(top), bottom, -1) / per_doubling)
    widths, scores = np.concatenate([[high], inner, [low]]), np.zeros(0)
    for level, group in groupby(widths.tolist(), partial(tables.level, resolution=cells)):
        some = np.array(list(group))
        costly = level > DENSE_LEVEL and tables.sample.n > _SMALL and scores.size
        if costly and some[0] < widths[np.argmin(scores)] / _FAR:
            break
        pairs = tables.near(some[-1], cells, window)
        found = [score(pairs, some[part]) for part in blocks(len(some), len(pairs.own))]
        scores = np.concatenate([scores, *found])
    return widths[: len(scores)], scores


def minimise(
    score: Score, tables: PairTables, low: float, high: float, window: Window = gaussian
) -> float:
    """The width at the deepest local minimum, which may be `high`. Without one, it is `low`."""
    if high <= low * _CLOSE:
        return low
    widths, scores = scan(score, tables, low / _BRACKET, high, window)
    minima = local_minima(np.append(np.inf, scores)) - 1
    slack = _SLACK * window.roughness / (tables.sample.effective_size * widths[minima])
    rivals = minima[scores[minima] - slack <= scores[minima[:1]]][:_MOST_RIVALS]
    found = []
    for h, rough_score in zip(widths[rivals], scores[rivals], strict=True):
        pairs = tables.near(h / _BRACKET, 32 if window.smooth else 256, window)
        best = refine(partial(score, pairs), h / _BRACKET, h * _BRACKET)
        found.append(best or Minimum(rough_score, h))
    return float(np.clip(min(found).h, low, high)) if found else low

"""The one place where users' arrays are checked."""

import math
import reprlib
from dataclasses import replace
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ._arrays import as_numbers as as_numbers
from ._images import LINE, Domain
from ._labels import Layout, align_rows, column_names
from ._sample import Sample
from ._types import Array, Bounds, Floats, NanPolicy, Period, RandomState

LARGEST_VALUE = 1e300  # leaves room to add and subtract without overflow
MOST_VALUES = 10**8  # in an array that we are asked to make: 800 MB


def read_sample(
    data: ArrayLike,
    weights: ArrayLike | None = None,
    bounds: Bounds = None,
    nan_policy: NanPolicy = "raise",
    period: Period = None,
) -> Sample:
    """Check and copy a user's data."""
    if nan_policy not in ("raise", "omit"):
        raise ValueError(f'nan_policy must be "raise" or "omit", not {nan_policy!r}.')
    values = as_numbers(data, "data")
    if values.ndim not in (1, 2):
        raise ValueError(
            f"data must have shape (N,) or (N, d), one row for each sample, not {values.shape}."
        )
    if values.size == 0:
        raise ValueError("data is empty: at least one sample is needed.")
    rows, names = values.reshape(len(values), -1), column_names(data)
    if values.ndim == 1 and (title := getattr(data, "name", None)) not in (None, ""):
        names = (title,)
    layout = Layout(rows.shape[1], names, is_table=values.ndim == 2)
    sample = Sample(rows, None, _read_domain(bounds, period, layout.d), layout=layout)
    # NaN and infinity both show in the extent, so clean data need no further pass.
    if weights is not None or not np.abs(sample.extent).max() <= LARGEST_VALUE:
        sample = _usable_rows(sample, align_rows(weights, data, "weights"), nan_policy)
    if period is not None:
        sample = replace(sample, values=sample.domain.fold(sample.values))
    low, high = sample.domain.low, sample.domain.high
    if sample.extent[0][0] < low or sample.extent[1][0] > high:
        outside = sample.values[(sample.values < low) | (sample.values > high)]
        raise ValueError(
            f"{outside.size} of the samples lie outside the bounds ({low}, {high}), such as "
            f"{outside[0]}. Widen the bounds or remove those samples."
        )
    sample.values.flags.writeable = False
    return sample


def _usable_rows(sample: Sample, weights: ArrayLike | None, nan_policy: NanPolicy) -> Sample:
    w = np.ones(sample.n) if weights is None else as_numbers(weights, "weights")
    if w.shape not in ((sample.n,), (sample.n, 1)):
        raise ValueError(f"weights must have one value for each of {sample.n} rows, not {w.shape}.")
    w = w.ravel()
    if (w < 0).any() or np.isinf(w).any():
        raise ValueError("weights must be finite and not negative.")
    missing = (np.isnan(sample.values).any(axis=1) | np.isnan(w)) & (w != 0)
    if missing.any() and nan_policy == "raise":
        where = "data or weights" if np.isnan(w).any() else "data"
        raise ValueError(
            f"{missing.sum()} of the {sample.n} rows of {where} have missing values (NaN, None or "
            'masked). Pass nan_policy="omit" to leave those rows out.'
        )
    keep = ~missing & (w > 0)
    if not keep.any():
        cause = "every row is missing" if missing.all() else "the weights are all zero or missing"
        raise ValueError(f"No samples are left: {cause}.")
    values, w = (sample.values, w) if keep.all() else (sample.values[keep], w[keep])
    if too_large := np.count_nonzero(np.abs(values) > LARGEST_VALUE):
        raise ValueError(
            f"data has {too_large} infinite values (or beyond ±{LARGEST_VALUE:g}). Remove them."
        )
    if w.min() == w.max():
        return replace(sample, values=values, kept=keep)
    w /= w.max()  # first, so that the sum cannot overflow
    w /= w.sum()
    return replace(sample, values=values, weights=w.clip(min=np.finfo(float).tiny), kept=keep)


def _read_domain(bounds: Bounds, period: Period, d: int) -> Domain:
    if bounds is not None and period is not None:
        raise ValueError("Give bounds or period, not both: a circle has no ends.")
    name, pair = ("bounds", bounds) if period is None else ("period", period)
    if pair is None:
        return LINE
    hint = ", with None for no boundary" if period is None else ", such as (0, 24)"
    if np.shape(np.array(pair, dtype=object)) != (2,):
        raise ValueError(f"{name} must be a pair (low, high){hint}; not {pair!r}.")
    first, second = pair
    ends = [-math.inf if first is None else first, math.inf if second is None else second]
    low, high = as_numbers(ends, name).tolist()
    if not low < high:
        raise ValueError(f"{name} must have low < high{hint}; not {pair!r}.")
    domain = Domain(low, high, periodic=period is not None)
    if domain.periodic and math.isinf(domain.length):
        raise ValueError(f"period must have two finite ends{hint}; not {pair!r}.")
    if d > 1 and domain != LINE:
        raise ValueError(f"{name}= works in one dimension only, and the data have {d} columns.")
    return domain


def read_observations(data: ArrayLike, d: int, nan_policy: NanPolicy) -> Array:
    """Rows (N, d) for a Bayesian update, which can also take a single sample, or none."""
    values = as_numbers(data, "data")
    if not values.size:
        return np.empty((0, d))
    if values.ndim == 0 or (d > 1 and values.shape == (d,)):
        values = values.reshape(1, -1)
    rows = read_sample(values, nan_policy=nan_policy).values
    if rows.shape[1] != d:
        shape = "(N,)" if d == 1 else f"(N, {d})"
        raise ValueError(
            f"This model needs data of shape {shape}, one row for each sample, not {values.shape}."
        )
    return rows


def read_points(
    x: ArrayLike, layout: Layout | int, name: str = "x"
) -> tuple[Array, tuple[int, ...]]:
    """Query points as rows (M, d), and the shape that the answer should have."""
    layout = layout if isinstance(layout, Layout) else Layout(layout)
    points, d = as_numbers(layout.select(x, name) if layout.names else x, name), layout.d
    are_rows = d > 1 or (points.ndim > 1 and layout.is_table and points.shape[-1] == 1)
    if d > 1 and points.shape[-1:] != (d,):
        raise ValueError(
            f"The data have {d} dimensions, so {name} must have shape (..., {d}), with one row "
            f"for each point, not {points.shape}."
        )
    if missing := np.count_nonzero(np.isnan(points)):
        raise ValueError(f"{name} has {missing} missing values (NaN, None or masked). Remove them.")
    return points.reshape(-1, d), points.shape[:-1] if are_rows else points.shape


def read_share(value: ArrayLike, name: str) -> Array:
    """Probabilities strictly between 0 and 1."""
    shares = as_numbers(value, name)
    if not ((shares > 0) & (shares < 1)).all():
        raise ValueError(f"{name} must lie between 0 and 1, such as 0.95; not {_brief(value)}.")
    return shares


def read_levels(q: ArrayLike) -> tuple[Array, tuple[int, ...]]:
    """The probabilities that a `ppf` was given, flat, and the shape that the answer should have."""
    levels, shape = read_points(q, 1, "q")
    if ((levels < 0) | (levels > 1)).any():
        raise ValueError("q must be a probability, between 0 and 1. Divide a percentile by 100.")
    return levels[:, 0], shape


def shaped(answer: Array, shape: tuple[int, ...]) -> Floats:
    """An answer in the shape that `read_points` gave: a scalar for a single point."""
    return answer.reshape(shape)[()]


def read_positive(values: ArrayLike, name: str) -> Array:
    """An array of any shape whose numbers are all positive and finite."""
    numbers = as_numbers(values, name)
    if not ((numbers >= 1 / LARGEST_VALUE) & (numbers <= LARGEST_VALUE)).all():
        raise ValueError(f"{name} must be positive and finite, not {_brief(values)}.")
    return numbers


def _brief(values: ArrayLike) -> str:
    """A value as a message shows it: a long array is cut short."""
    return reprlib.repr(np.asarray(values).tolist())


def read_widths(h: ArrayLike, layout: Layout) -> Array:
    """One bandwidth for each axis."""
    widths, d = read_positive(layout.select(h, "h"), "h"), layout.d
    if widths.shape not in ((), (d,)):
        raise ValueError(
            f"h must be one number, or one for each of the {d} axes, not {_brief(widths)}."
        )
    return np.full(d, widths)


def read_count(value: object, name: str, least: int = 1) -> int:
    """A whole number of at least `least`."""
    if isinstance(value, bool) or not isinstance(value, Real) or not float(value).is_integer():
        raise TypeError(f"{name} must be a whole number, not {reprlib.repr(value)}.")
    if float(value) < least:
        raise ValueError(f"{name} must be at least {least}, not {value}.")
    return int(float(value))


def read_shape(size: Any, least: int = 0, width: int = 1) -> tuple[int, ...]:
    """The shape of an array that we are asked to make, each entry holding `width` numbers."""
    sizes = () if size is None else size if np.iterable(size) else (size,)
    shape = tuple(read_count(count, "size", least) for count in sizes)
    if math.prod(shape) * width > MOST_VALUES:
        raise ValueError(
            f"A result of shape {shape} is past the limit of {MOST_VALUES:,} values. Ask for a "
            "smaller size, or evaluate only the points that you need."
        )
    return shape


def read_limits(limits: ArrayLike, d: int) -> Array:
    """A finite (low, high) for each axis, as an array (d, 2)."""
    ends = as_numbers(limits, "limits")
    if ends.shape not in ((2,), (d, 2)):
        raise ValueError(
            f"limits must be (low, high), or one such pair for each axis: {_brief(ends)}."
        )
    if not (np.isfinite(ends).all() and (ends[..., 0] < ends[..., 1]).all()):
        raise ValueError(f"limits must be finite, with low < high, not {_brief(ends)}.")
    return np.full((d, 2), ends)


def read_generator(random_state: RandomState, rng: RandomState = None) -> np.random.Generator:
    """A generator from a seed, a Generator or a RandomState, under either of SciPy's names."""
    if random_state is not None and rng is not None:
        raise TypeError("Give rng or random_state, not both: they mean the same.")
    source = random_state if rng is None else rng
    if isinstance(source, np.random.RandomState):
        return np.random.default_rng(source.randint(2**31, size=4))
    return np.random.default_rng(source)

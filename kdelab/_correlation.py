"""Gaussian bumps that lean, as upright bumps in sheared coordinates.

Subtract from each column its regression on the earlier ones. A bump of covariance
diag(h) C diag(h) becomes a product of Gaussians, and no volume changes: the estimate at x is the
ordinary estimate of the sheared samples at the sheared x.
"""

import numpy as np
from numpy.typing import ArrayLike

from ._arrays import as_numbers
from ._labels import Layout
from ._sample import Sample
from ._types import Array

LEAST_EIGENVALUE = 1e-10  # a thinner bump would lose most of its digits to rounding
_ROUNDING = 1e-6  # how far a matrix that was computed in single precision may be from symmetric
_FARTHEST = 1e140  # bandwidths; sums and squares of this do not overflow


def read_correlation(correlation: ArrayLike, layout: Layout) -> Array:
    """A correlation matrix (d, d). A table such as ``df.corr()`` is matched by its labels."""
    if hasattr(correlation, "reindex") and correlation.ndim == 2:  # type: ignore[union-attr]
        correlation = layout.select(
            np.transpose(layout.select(correlation, "correlation")), "correlation"
        )
    matrix, d = as_numbers(correlation, "correlation"), layout.d
    if matrix.shape != (d, d):
        raise ValueError(
            f'correlation must be "auto" or a matrix of shape ({d}, {d}), such as '
            f"np.corrcoef(data.T); not of shape {matrix.shape}."
        )
    matrix, given = (matrix + matrix.T) / 2, matrix
    np.fill_diagonal(matrix, 1)
    if not np.allclose(matrix, given, rtol=0, atol=_ROUNDING):
        raise ValueError(
            "correlation must be finite and symmetric, with ones on its diagonal. For a "
            "covariance matrix H, pass h = np.sqrt(np.diag(H)) and H / np.outer(h, h)."
        )
    if np.linalg.eigvalsh(matrix)[0] < LEAST_EIGENVALUE:
        raise ValueError(
            "correlation must be positive definite. If some columns are collinear, drop one, or "
            'use correlation="auto".'
        )
    return matrix


class Shear:
    """The change of coordinates for bandwidths h and a correlation matrix C; with None, no change.

    `sample` is the sheared sample, and `widths` are the bandwidths along the sheared axes: their
    product is h₁⋯h_d √det C. `chords` are those of a cut through a bump along each original axis.
    """

    def __init__(self, sample: Sample, h: Array, correlation: Array | None) -> None:
        self.sample, self.widths, self.chords = sample, h, h
        self._regressions = None
        if correlation is not None:
            root = np.linalg.cholesky(correlation)
            self._regressions = root / np.diag(root)
            self._origin, self._unit = sample.middle, h
            self.sample = Sample(self.forward(sample.values), sample.weights)
            self.widths = h * np.diag(root)
            self.chords = h / np.sqrt(np.diag(np.linalg.inv(correlation)))

    def forward(self, x: Array) -> Array:
        if self._regressions is None:
            return x
        with np.errstate(over="ignore"):
            u = np.clip((x - self._origin) / self._unit, -_FARTHEST, _FARTHEST)
        return np.asarray((np.linalg.inv(self._regressions) @ u.T).T * self._unit)

    def back(self, z: Array) -> Array:
        if self._regressions is None:
            return z
        return np.asarray(self._origin + (z / self._unit) @ self._regressions.T * self._unit)

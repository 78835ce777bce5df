"""What every estimate says about its samples."""

from collections.abc import Hashable

import numpy as np

from ._sample import Sample
from ._types import Array, Mask


class Estimate:
    """The part that `Parzen` and `KNN` share."""

    _sample: Sample

    @property
    def data(self) -> Array:
        """The samples in use (read-only), without the rows that were dropped."""
        return self._sample.values[:, 0] if self.d == 1 else self._sample.values

    @property
    def kept(self) -> Mask:
        """For each row that was given, whether it is in `data`: not missing, nor of weight 0."""
        kept = self._sample.kept
        return np.ones(self.n, dtype=bool) if kept is None else kept.copy()

    @property
    def columns(self) -> tuple[Hashable, ...] | None:
        """The names of the data's columns, if they came from a DataFrame or a named Series."""
        return self._sample.layout.names

    @property
    def n(self) -> int:
        """The number of samples, N."""
        return self._sample.n

    @property
    def d(self) -> int:
        """The number of dimensions."""
        return self._sample.d

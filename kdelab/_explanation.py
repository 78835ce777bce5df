"""An estimate at one point, written out term by term."""

from dataclasses import dataclass

import numpy as np

from ._images import LINE
from ._sample import Sample
from ._types import Array

_MOST_ROWS = 20


@dataclass(frozen=True, repr=False, eq=False)
class Explanation:
    """What `Parzen.explain` returns. It prints as a table, in ASCII, and holds the numbers too."""

    x: Array
    h: Array
    window: str
    _sample: Sample
    terms: Array  # φ((x − xᵢ)/h), with its images if there are bounds or a period
    volume: float

    @property
    def density(self) -> float:
        """The estimate at x."""
        return float(np.average(self.terms, weights=self._sample.weights) / self.volume)

    def __repr__(self) -> str:
        samples, weights, n = self._sample.values, self._sample.weights, self._sample.n
        shares = self.terms if weights is None else self.terms * weights
        term = "phi(u)" if self._sample.domain == LINE else "phi(u) + images"
        table = [["i", "x_i", "u = (x - x_i)/h", term] + ([] if weights is None else ["w_i"])]
        shown = np.sort(np.argsort(-shares, kind="stable")[:_MOST_ROWS])
        for i in shown:
            row = [samples[i], (self.x - samples[i]) / self.h, self.terms[i]]
            row += [] if weights is None else [weights[i]]
            table.append([str(i + 1), *map(_text, row)])
        sizes = [max(map(len, column)) for column in zip(*table, strict=True)]
        lines = [f"{self.window} window, h = {_text(self.h)}, x = {_text(self.x)}"]
        lines += ["  ".join(map(str.rjust, row, sizes)) for row in table]
        if n > _MOST_ROWS:
            rest = np.delete(shares, shown).sum()
            lines.append(f"and {n - _MOST_ROWS} smaller terms, which add up to {rest:.4g}")
        if weights is None:
            working = f"sum / (N V) = {shares.sum():.4g} / ({n} * {self.volume:.4g})"
        else:
            working = f"weighted sum / V = {shares.sum():.4g} / {self.volume:.4g}"
        return "\n".join([*lines, f"estimate = {working} = {self.density:.4g}"])


def _text(numbers: Array) -> str:
    parts = [f"{number + 0:.6g}" for number in np.ravel(numbers)]
    return parts[0] if len(parts) == 1 else f"({', '.join(parts)})"

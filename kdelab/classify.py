"""The Bayes classifier: first the formulas, then the class that checks and calls them."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
import scipy
from numpy.typing import ArrayLike, NDArray

from ._checks import as_numbers, read_points, read_sample, read_widths
from ._estimate import Estimate
from ._labels import Layout, align_rows
from ._types import Array, Indices
from .bandwidth.for_classes import shared_widths
from .parzen import Parzen

if TYPE_CHECKING:
    from matplotlib.axes import Axes

TIE = 1e-10  # posteriors this close, relatively, differ by rounding alone
FEW_CLASSES = 20  # more than these, and fewer than two rows each, is a measurement and no label
_POLE = -1e300  # the log mass of a pole: infinite density, but less probability than any value

Label = Any  # whatever can be a key of a dict
Density = Any  # whatever has logpdf or logpmf
Priors = Mapping[Label, float] | ArrayLike | None


def log_posteriors(log_densities: Array, priors: Array) -> Array:
    """Bayes' theorem, P(ωⱼ | x) = P(ωⱼ) p(x | ωⱼ) / Σₖ P(ωₖ) p(x | ωₖ), in logarithms.

    This is the posterior of chapter 12. The classes run along the last axis.
    """
    # A common factor cancels. Take it out first, or a prior would be lost beside a log of −10²⁰.
    log_densities = log_densities - log_densities.max(axis=-1, keepdims=True)
    with np.errstate(divide="ignore"):
        log_numerators = np.log(priors) + log_densities
    # This subtracts log Σ exp(log_numerators), which divides each numerator by their sum.
    return np.asarray(scipy.special.log_softmax(log_numerators, axis=-1))


def choose(log_posteriors: Array) -> Indices:
    """The Bayes decision: the index of the first class that has the largest posterior."""
    best = log_posteriors.max(axis=-1, keepdims=True)
    return np.asarray((log_posteriors >= best - TIE).argmax(axis=-1))


class BayesClassifier:
    """Choose the class with the largest posterior, P(ωⱼ | x) ∝ P(ωⱼ) p(x | ωⱼ).

    It works in logarithms, so it still decides where every density underflows. To start from a
    table and its labels, use `from_samples`.

    Parameters
    ----------
    densities : dict
        For each class's label, anything with ``logpdf``: `Parzen`, `KNN`, the ``predictive`` of a
        Bayesian model, or a SciPy distribution (a discrete one has ``logpmf`` instead).
    priors : dict, or a sequence in the order of `densities`, optional
        P(ωⱼ), equal by default. They are scaled to sum to 1, so the classes' sizes will do. A
        class whose prior is 0 is never chosen.

    Attributes
    ----------
    densities : dict
        As given. Its order is that of `classes`, of `priors` and of the posteriors.
    classes : array
        The labels.
    priors : array
        Scaled to sum to 1.

    Notes
    -----
    - Where posteriors tie (to ten digits), the class that is listed first wins.
    - Where every density is zero, x tells us nothing, and the posteriors are the priors.
    - An infinite density beats any finite one. `KNN` has one on k equal samples, and a discrete
      distribution at each of its values. Several are compared by the probability that each puts
      on x itself (``logpmf``); if none puts any, they count as equal.

    For large jobs a `Parzen` may be 1% off, which can turn a close decision; ``exact=True``
    prevents that.

    Examples
    --------
    >>> from scipy import stats
    >>> classifier = BayesClassifier({"low": stats.norm(0, 1), "high": stats.norm(2, 1)}, [3, 1])
    >>> classifier.predict([1, 100]).tolist()
    ['low', 'high']
    >>> classifier.predict_proba(1)
    array([0.75, 0.25])
    """

    def __init__(self, densities: Mapping[Label, Density], priors: Priors = None) -> None:
        self.densities = _read_densities(densities)
        self.classes = _as_labels(list(self.densities))
        self.priors = _read_priors(priors, list(self.densities))
        self._layout = _declared_layout(self.densities)

    @classmethod
    def from_samples(
        cls, X: ArrayLike, y: ArrayLike, h: ArrayLike | str = "auto", priors: Priors = None
    ) -> BayesClassifier:
        """The Parzen classifier: a Gaussian `Parzen` for the rows of each class.

        Parameters
        ----------
        X : array_like, shape (N,) or (N, d)
            One row for each sample, in any units. A DataFrame's columns are matched by name later.
        y : array_like, shape (N,)
            The rows' labels. Sorted, they are the `classes`.
        h : "auto", float, one float for each axis, or another selector's name
            "auto" gives all classes the same bandwidths: those that best predict each row's label
            from the other rows. A column that says little about the label tends to get a large
            one, so the densities are made for deciding, and not for drawing. Numbers are shared
            too. Any other selector chooses for each class from its own rows.
        priors : dict, or a sequence in the order of `classes`, optional
            By default the classes' shares of the rows.

        Examples
        --------
        >>> sizes = [[1.1, 900], [1.3, 400], [1.2, 700], [2.1, 500], [2.4, 800], [2.2, 600]]
        >>> BayesClassifier.from_samples(sizes, list("aaabbb")).predict([[1.4, 500], [2, 900]])
        array(['a', 'b'], dtype='<U1')
        """
        sample = read_sample(X)
        labels, classes = _read_labels(align_rows(y, X, "y"), sample.n)
        sizes = np.bincount(classes)
        shares = _read_priors(sizes if priors is None else priors, labels)
        if isinstance(h, str) and h == "auto":
            h = shared_widths(sample, classes, None if priors is None else shares / sizes)
        elif not isinstance(h, str):
            h = read_widths(h, sample.layout)
        densities = {}
        for j, label in enumerate(labels):
            try:
                densities[label] = Parzen(sample.values[classes == j], h)
            except ValueError as error:
                raise ValueError(f"In class {label!r}: {error}") from error
        classifier = cls(densities, shares)
        classifier._layout = sample.layout
        return classifier

    def __repr__(self) -> str:
        priors = ", ".join(f"{prior:.4g}" for prior in self.priors)
        return f"BayesClassifier(classes={self.classes.tolist()}, priors=[{priors}])"

    def predict(self, x: ArrayLike) -> NDArray[Label]:
        """The chosen labels. In 1-D x has any shape; in d dimensions, (..., d) gives (...)."""
        return self.classes[choose(self.predict_log_proba(x))]

    def predict_proba(self, x: ArrayLike) -> Array:
        """The posteriors P(ωⱼ | x), along a last axis with one entry for each class."""
        return np.exp(self.predict_log_proba(x))

    def predict_log_proba(self, x: ArrayLike) -> Array:
        """log P(ωⱼ | x), accurate even where the posterior itself underflows."""
        points, shape = read_points(x, self._layout or self._dimension_at(x))
        if np.isinf(points).any():
            raise ValueError("x has infinite values, which belong to no class. Remove them.")
        return self._log_posteriors(points).reshape(*shape, len(self.classes))

    def _dimension_at(self, x: ArrayLike) -> int:
        """For densities that do not say: 1 if they answer for each number, and not each row."""
        x, density = as_numbers(x, "x"), next(iter(self.densities.values()))
        probe = np.resize(x, (1, x.shape[-1])) if x.ndim > 1 else x
        if not hasattr(density, "logpdf") or probe.size < 2:
            return 1
        return x.shape[-1] if np.size(density.logpdf(probe)) < probe.size else 1

    def _log_posteriors(self, points: Array, left_out_of: int | None = None) -> Array:
        """Bayes' theorem, once the densities that are zero or infinite have been dealt with."""
        answers = []
        for j, (label, density) in enumerate(self.densities.items()):
            answers.append(_evaluate(label, density, points, leave_out=j == left_out_of))
        logs, masses = np.where(self.priors > 0, np.stack(answers, axis=-1), -np.inf)
        # Where some density is infinite, compare masses. Where all are zero, the priors decide.
        logs = np.where((logs == np.inf).any(axis=1, keepdims=True), masses, logs)
        logs[(logs == -np.inf).all(axis=1)] = 0
        return log_posteriors(logs, self.priors)

    def loo_predict(self) -> dict[Label, NDArray[Label]]:
        """For each class, the labels that its samples get when each is left out in turn.

        Nothing is refitted: the priors, h and k stay as they are. Every density needs ``data``
        and ``loo_logpdf``, as `Parzen` and `KNN` have.

        >>> from kdelab import KNN
        >>> BayesClassifier({"a": KNN([0, 1, 5], 1), "b": KNN([6, 8, 9], 1)}).loo_predict()["a"]
        array(['a', 'a', 'b'], dtype='<U1')
        """
        predictions = {}
        for j, (label, density) in enumerate(self.densities.items()):
            if not (hasattr(density, "loo_logpdf") and hasattr(density, "data")):
                raise TypeError(
                    f"The density of class {label!r} has no samples to leave out: it needs data "
                    "and loo_logpdf, as Parzen and KNN have. Use predict on held-out data instead."
                )
            rows = np.reshape(density.data, (len(density.data), -1))
            predictions[label] = self.classes[choose(self._log_posteriors(rows, left_out_of=j))]
        return predictions

    def loo_error(self) -> float:
        """The leave-one-out error rate, Σⱼ P(ωⱼ) eⱼ.

        eⱼ is the share of class j's samples that `loo_predict` gets wrong, by weight if they have
        weights. So this estimates the chance of an error on a new case whose class follows the
        priors. It is the plain share of all samples when the priors are the classes' shares, Nⱼ/N.
        Those too stay as they are, whereas a refit would lower the prior of the sample's own class
        to (Nⱼ − 1)/(N − 1). Both that and an h that was chosen from these samples make the rate a
        little too hopeful, above all with small classes or many columns.

        >>> from kdelab import KNN
        >>> BayesClassifier({"a": KNN([0, 1, 5], 1), "b": KNN([8, 9], 1)}).loo_error()  # ½ · ⅓
        0.1666...
        """
        error = 0.0
        for j, (label, predicted) in enumerate(self.loo_predict().items()):
            wrong = predicted != self.classes[[j]]  # an array, since a label may be a tuple
            weights = getattr(self.densities[label], "weights", None)
            error += self.priors[j] * np.average(wrong, weights=weights)
        return float(error)

    def plot(self, ax: Axes | None = None, limits: ArrayLike | None = None) -> Axes:
        """Draw the decision regions and the samples, and in one dimension the posteriors too.

        `limits` is (low, high), or in two dimensions one such pair for each axis. By default the
        figure covers the samples. A table's columns name the axes. Returns the Axes.
        """
        from .plot.regions import draw_regions

        return draw_regions(self, choose, ax, limits, self._layout)


def _evaluate(label: Label, density: Density, points: Array, leave_out: bool) -> Array:
    """Two rows: the log density at each point and, where that is +∞, the point's log mass."""
    x = points[:, 0] if points.shape[1] == 1 else points
    if leave_out:
        try:
            logs = density.loo_logpdf()
        except ValueError as error:
            raise ValueError(f"In class {label!r}: {error}") from error
    elif not len(x):  # which not every density accepts
        logs = []
    elif hasattr(density, "logpdf"):
        logs = density.logpdf(x.T if isinstance(density, scipy.stats.gaussian_kde) else x)
    else:  # all of a discrete distribution is point masses
        logs = density.logpmf(x)
        logs = np.where(logs > -np.inf, np.inf, logs)
    logs = np.ravel(logs).astype(float)
    if len(logs) != len(x):
        raise ValueError(
            f"The density of class {label!r} gave {len(logs)} values for {len(x)} points. Every "
            f"class needs one distribution over points of dimension {points.shape[1]}."
        )
    if np.isnan(logs).any():
        raise ValueError(f"The density of class {label!r} gave NaN. Check its parameters.")
    infinite, masses = logs == np.inf, np.full(len(x), -np.inf)
    if infinite.any() and hasattr(density, "logpmf"):
        masses[infinite] = density.logpmf(x[infinite])
        if leave_out:  # one copy fewer, among N − 1 samples
            masses[infinite] = np.log((np.exp(masses[infinite]) * len(x) - 1) / (len(x) - 1))
    masses[infinite] = np.maximum(masses[infinite], _POLE)
    return np.array([logs, masses])


def _read_densities(densities: Mapping[Label, Density]) -> dict[Label, Density]:
    example = 'such as {"a": Parzen(samples_a), "b": Parzen(samples_b)}'
    if not isinstance(densities, Mapping):
        raise TypeError(f"densities must be a dict from labels to densities, {example}.")
    if len(densities) < 2:
        raise ValueError(f"densities must hold at least two classes, {example}.")
    for label, density in densities.items():
        if not (hasattr(density, "logpdf") or hasattr(density, "logpmf")):
            raise TypeError(
                f"Class {label!r} needs a density with logpdf, not a {type(density).__name__}. For "
                "samples pass Parzen(samples), and for a Bayesian model its .predictive."
            )
    return dict(densities)


def _read_labels(y: ArrayLike, n: int) -> tuple[list[Label], Indices]:
    """The distinct labels in order, and the index among them of each row's."""
    given = np.asarray(y, dtype=None if hasattr(y, "dtype") else object)
    if given.shape not in ((n,), (n, 1)):
        raise ValueError(f"y must have one label for each of the {n} rows, not {given.shape}.")
    rows = given.ravel().tolist()
    try:
        labels = sorted(set(rows))  # several times quicker than np.unique on text
    except TypeError as error:
        raise TypeError("y must hold labels of one type, with none missing.") from error
    if np.ma.is_masked(y) or any(label != label for label in labels):  # only NaN is not itself
        raise ValueError("y has missing labels (NaN or masked). Remove those rows.")
    if len(labels) < 2 or len(labels) > max(n // 2, FEW_CLASSES):
        raise ValueError(
            f"y has {len(labels)} distinct labels in {n} rows. A classifier needs more than one "
            "class, and classes that recur. Is it the right column?"
        )
    index = {label: j for j, label in enumerate(labels)}
    return labels, np.array([index[label] for label in rows])


def _as_labels(labels: list[Label]) -> NDArray[Label]:
    """An array of the labels, which NumPy must not convert: 1 beside "a" would become "1"."""
    kinds = {type(label.item() if isinstance(label, np.generic) else label) for label in labels}
    plain = kinds in ({str}, {int}, {float}, {bool})
    return np.array(labels) if plain else np.fromiter(labels, dtype=object)


def _read_priors(priors: Any, labels: list[Label]) -> Array:
    if hasattr(priors, "keys"):  # a dict, or a pandas Series such as value_counts gives
        named = dict(priors)
        if set(named) != set(labels):
            raise ValueError(f"The labels of priors, {list(named)}, must be the classes, {labels}.")
        priors = [named[label] for label in labels]
    values = np.ones(len(labels)) if priors is None else as_numbers(priors, "priors")
    if values.shape != (len(labels),):
        raise ValueError(
            f"priors must hold one number for each of the {len(labels)} classes, not {priors!s}."
        )
    if not (values.min() >= 0 and 0 < values.max() < np.inf):
        raise ValueError(f"priors must be finite, not negative and not all zero, not {priors!s}.")
    values /= values.max()  # first, so that the sum cannot overflow
    return np.asarray(values / values.sum())


def _declared_layout(densities: dict[Label, Density]) -> Layout | None:
    """How to read points. Our densities call their dimension `d`, and SciPy's call it `dim`."""
    found = {}
    for label, density in densities.items():
        d = getattr(density, "d", getattr(density, "dim", None))
        if isinstance(d, int | np.integer):
            found[label] = int(d)
    if len(set(found.values())) > 1:
        raise ValueError(f"The classes differ in dimension: {found}. Use the same columns for all.")
    layouts = [each._sample.layout for each in densities.values() if isinstance(each, Estimate)]
    layouts += [Layout(d) for d in found.values()]
    named = [layout for layout in layouts if layout.names and layout.is_table]
    names = {layout.names for layout in named}
    if len(names) > 1:
        raise ValueError(f"The classes differ in their columns, or their order: {list(names)}.")
    return next(iter(named or layouts), None)  # the first that has names, or else the first

"""`Parzen` and the Parzen classifier as scikit-learn estimators, for pipelines and searches.

``import kdelab`` does not load this module, which needs the extra ``kdelab[sklearn]``.
"""

from typing import Literal, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, DensityMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from ._types import Array, Bounds, Period, RandomState
from .classify import BayesClassifier, Label, Priors, choose
from .parzen import Parzen
from .windows import Window

__all__ = ["ParzenClassifier", "ParzenDensity"]


class ParzenDensity(DensityMixin, BaseEstimator):  # type: ignore[misc]
    """A `~kdelab.Parzen`, with its parameters and the methods of scikit-learn's ``KernelDensity``.

    After `fit`, ``estimate_`` is the `~kdelab.Parzen` itself.

    Examples
    --------
    >>> model = ParzenDensity(h=2, window="box").fit([[0], [2], [2], [3], [7]])
    >>> np.exp(model.score_samples([[1]]))
    array([0.3])
    """

    def __init__(
        self,
        h: ArrayLike | str = "auto",
        window: str | Window = "gaussian",
        *,
        bounds: Bounds = None,
        period: Period = None,
        correlation: ArrayLike | Literal["auto"] | None = None,
    ) -> None:
        self.h, self.window = h, window
        self.bounds, self.period, self.correlation = bounds, period, correlation

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        """Estimate the density of the rows of X. y is ignored."""
        validate_data(self, X, ensure_min_samples=2 if isinstance(self.h, str) else 1)
        self.estimate_ = Parzen(X, **self.get_params(deep=False))
        return self

    def score_samples(self, X: ArrayLike) -> Array:
        """log p̂ at each row."""
        check_is_fitted(self)
        return np.asarray(self.estimate_.logpdf(validate_data(self, X, reset=False)))

    def score(self, X: ArrayLike, y: object = None) -> float:
        """The log-likelihood of the rows, Σ log p̂."""
        return float(self.score_samples(X).sum())

    def sample(self, n_samples: int = 1, random_state: RandomState = None) -> Array:
        """New rows, drawn from the estimate."""
        check_is_fitted(self)
        return np.reshape(self.estimate_.rvs(n_samples, random_state), (-1, self.estimate_.d))


class ParzenClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """`~kdelab.BayesClassifier.from_samples`, with its parameters. It needs no scaler before it.

    After `fit`, ``classifier_`` is the `~kdelab.BayesClassifier` itself.

    Examples
    --------
    >>> ParzenClassifier().fit([[0], [1], [5], [6]], [0, 0, 1, 1]).predict([[2], [4]])
    array([0, 1])
    """

    def __init__(self, h: ArrayLike | str = "auto", priors: Priors = None) -> None:
        self.h, self.priors = h, priors

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Estimate a density for each class. Rows and labels are matched by position."""
        labels = validate_data(self, X, y, ensure_min_samples=2)[1]
        check_classification_targets(labels)
        self.classifier_ = BayesClassifier.from_samples(X, labels, self.h, self.priors)
        self.classes_ = np.unique(labels)
        return self

    def predict_log_proba(self, X: ArrayLike) -> Array:
        """The logarithms of the posteriors, with a column for each of ``classes_``."""
        check_is_fitted(self)
        return self.classifier_.predict_log_proba(validate_data(self, X, reset=False))

    def predict_proba(self, X: ArrayLike) -> Array:
        """The posteriors, with a column for each of ``classes_``."""
        return np.exp(self.predict_log_proba(X))

    def predict(self, X: ArrayLike) -> NDArray[Label]:
        """The class with the largest posterior, for each row."""
        chosen = choose(self.predict_log_proba(X))
        return self.classes_[chosen]

"""Density estimation, written to be read: the package behind the kdelab book.

>>> import kdelab as kl
>>> kl.Parzen([0, 2, 2, 3, 7], h=2, window="box").pdf([1, 7])
array([0.3, 0.1])
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from . import bandwidth, bayes, datasets, theory, windows
from .classify import BayesClassifier
from .knn import KNN
from .parzen import Parzen
from .theory.truths import NormalMixture, marron_wand
from .windows import Window

if TYPE_CHECKING:
    from . import plot
    from .teaching import ask, explore

__version__ = "0.2.0"

__all__ = [
    "KNN",
    "BayesClassifier",
    "NormalMixture",
    "Parzen",
    "Window",
    "ask",
    "bandwidth",
    "bayes",
    "datasets",
    "explore",
    "marron_wand",
    "plot",
    "theory",
    "windows",
]


def __getattr__(name: str) -> Any:
    """Load what draws on first use, since matplotlib is slow to import."""
    if name == "plot":
        return import_module(".plot", __name__)
    if name in ("ask", "explore"):
        return getattr(import_module(".teaching", __name__), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__

"""Ways to choose the bandwidth h from the data.

Every selector takes ``(data, window="gaussian", *, weights=None, bounds=None, period=None,
nan_policy="raise")`` and returns h: a float in one dimension, and one bandwidth for each axis
otherwise. The options mean what they do for `Parzen`.
"""

from .auto import _auto, auto
from .cross_validation import _lscv, lscv, lscv_score
from .likelihood import _likelihood_cv, likelihood_cv
from .plug_in import _sheather_jones, sheather_jones
from .rules import _scott, _silverman, scott, silverman

# What `Parzen` calls when h is a name. Each takes a Sample and a Window.
SELECTORS = {
    "auto": _auto,
    "lscv": _lscv,
    "silverman": _silverman,
    "scott": _scott,
    "sheather_jones": _sheather_jones,
    "likelihood_cv": _likelihood_cv,
}

__all__ = ["auto", "likelihood_cv", "lscv", "lscv_score", "scott", "sheather_jones", "silverman"]

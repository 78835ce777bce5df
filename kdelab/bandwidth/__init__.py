"""Ways to choose the bandwidth h from the data.

Every selector takes ``(data, window="gaussian", *, weights=None, bounds=None, period=None,
nan_policy="raise")`` and returns h: a float in one dimension, and one bandwidth for each axis
otherwise. The options mean what they do for `Parzen`.
"""

from .auto import auto
from .cross_validation import lscv, lscv_score
from .likelihood import likelihood_cv
from .plug_in import sheather_jones
from .rules import scott, silverman

__all__ = ["auto", "likelihood_cv", "lscv", "lscv_score", "scott", "sheather_jones", "silverman"]

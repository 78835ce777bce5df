"""The time of every public call, at small, usual and ten times usual sizes, on awkward data.

Arguments, if any, keep only the calls whose names contain one of them.
"""

import subprocess
import sys

import matplotlib.pyplot as plt
import numpy as np
from scipy import stats
from timing import time_python

import kdelab as kl

SIZES = (100, 10_000, 100_000)
rng = np.random.default_rng(0)
DATA = {
    "gamma": lambda size: rng.gamma(2, size=size),
    "half-Cauchy": lambda size: np.abs(rng.standard_cauchy(size)),
}
LEVELS = np.linspace(0.01, 0.99, 99)


def draw(estimate):
    estimate.plot().figure.canvas.draw()
    plt.close("all")


def classifier(x):
    return kl.BayesClassifier({"a": kl.Parzen(x[::2], 0.3), "b": kl.Parzen(x[1::2] + 1, 0.3)})


def on_grid(x):
    theta = np.linspace(0.1, 9, 500)
    return kl.bayes.OnGrid(theta, np.ones(500), lambda t: stats.expon(scale=t)).update(x)


LINE = {
    "pdf at N points": lambda x: kl.Parzen(x, 0.1).pdf(x),
    "pdf, box": lambda x: kl.Parzen(x, 0.1, "box").pdf(x),
    "pdf, epanechnikov": lambda x: kl.Parzen(x, 0.1, "epanechnikov").pdf(x),
    "pdf, exponential": lambda x: kl.Parzen(x, 0.1, "exponential").pdf(x),
    "pdf, weights and a bound": lambda x: kl.Parzen(x, 0.1, weights=x + 1, bounds=(0, None)).pdf(x),
    "logpdf, half in the tail": lambda x: kl.Parzen(x, 0.1).logpdf(x - 2),
    "loo_logpdf": lambda x: kl.Parzen(x, 0.1).loo_logpdf(),
    "cdf at N points": lambda x: kl.Parzen(x, 0.1).cdf(x),
    "ppf at 99 levels": lambda x: kl.Parzen(x, 0.1).ppf(LEVELS),
    "rvs, N draws": lambda x: kl.Parzen(x, 0.1).rvs(len(x), 0),
    "band at 99 points": lambda x: kl.Parzen(x, 0.1).band(5 * LEVELS),
    "band, simultaneous": lambda x: kl.Parzen(x, 0.1).band(5 * LEVELS, 0.95, True),
    "plot": lambda x: draw(kl.Parzen(x)),
    "pdf, a period": lambda x: kl.Parzen(x, 0.1, period=(0, 5)).pdf(x),
    "level": lambda x: kl.Parzen(x, 0.1).level(0.95),
    "modes": lambda x: kl.Parzen(x, 0.1).modes(),
    **{name: getattr(kl.bandwidth, name) for name in kl.bandwidth.SELECTORS},
    "auto, a period": lambda x: kl.bandwidth.auto(x, period=(0, 5)),
    "lscv, box": lambda x: kl.bandwidth.lscv(x, "box"),
    "lscv, epanechnikov": lambda x: kl.bandwidth.lscv(x, "epanechnikov"),
    "lscv, a bound": lambda x: kl.bandwidth.lscv(x, bounds=(0, None)),
    "lscv_score at 99 widths": lambda x: kl.bandwidth.lscv_score(x, LEVELS),
    "theory.ise": lambda x: kl.theory.ise(kl.Parzen(x, 0.1), stats.gamma(2)),
    "theory.best_h": lambda x: kl.theory.best_h(stats.gamma(2), len(x)),
    "bayes.OnGrid": on_grid,
    "bayes.NormalMean": lambda x: kl.bayes.NormalMean(prior_mean=0, prior_var=1, var=1).update(x),
}
PLANE = {
    "2-D grid": lambda x: kl.Parzen(x, 0.2).grid(128),
    "2-D grid, epanechnikov": lambda x: kl.Parzen(x, 0.2, "epanechnikov").grid(128),
    "2-D pdf at N points": lambda x: kl.Parzen(x, 0.2).pdf(x),
    "2-D pdf, correlated": lambda x: kl.Parzen(x, 0.2, correlation=[[1, 0.8], [0.8, 1]]).pdf(x),
    "2-D level": lambda x: kl.Parzen(x, 0.2).level(0.95),
    "2-D modes": lambda x: kl.Parzen(x, 0.2).modes(),
    "2-D auto": kl.bandwidth.auto,
    "2-D plot": lambda x: draw(kl.Parzen(x)),
    "2-D KNN at N points": lambda x: kl.KNN(x, 10).pdf(x),
    "2-D loo_error": lambda x: classifier(x).loo_error(),
}

if __name__ == "__main__":
    plt.switch_backend("agg")
    start = [sys.executable, "-c", "import kdelab; kdelab.Parzen"]
    print(f"Python and import: {time_python(lambda: subprocess.run(start))[0] * 1e3:.0f} ms")
    print(f"Milliseconds at N = {SIZES}, for {' and then '.join(DATA)} data")
    for columns, calls in ((1, LINE), (2, PLANE)):
        samples = [make((n, columns)).squeeze() for make in DATA.values() for n in SIZES]
        for name, call in calls.items():
            if not sys.argv[1:] or any(word in name for word in sys.argv[1:]):
                times = [time_python(lambda f=call, x=x: f(x), 0.1, 1)[0] for x in samples]
                print(f"{name:26}", *(f"{t * 1e3:9.1f}" for t in times), flush=True)

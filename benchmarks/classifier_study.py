"""The default classifier on raw labelled tables: its five-fold accuracy, beside a grid search's.

python benchmarks/classifier_study.py ["kept aside" | further | tuning]

Both rivals standardise the columns and search 20 bandwidths of scikit-learn's KernelDensity by
five-fold cross-validation: one for each class by likelihood, or one for all by accuracy.
"""

import math
import sys

import numpy as np
import real_data
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.model_selection import (
    GridSearchCV,
    KFold,
    RepeatedStratifiedKFold,
    StratifiedKFold,
    cross_val_score,
)
from sklearn.neighbors import KernelDensity
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from tqdm import tqdm

from kdelab.sklearn import ParzenClassifier

GRID = {"bandwidth": np.geomspace(0.05, 5, 20)}
PREDICTIONS, MOST_REPEATS = 2000, 5
FOLDS = StratifiedKFold(5, shuffle=True, random_state=0)


class KernelDensityClassifier(ClassifierMixin, BaseEstimator):
    """Bayes' rule on a KernelDensity for each class. With no bandwidth, each searches for one."""

    def __init__(self, bandwidth=None):
        self.bandwidth = bandwidth

    def fit(self, X, y):
        self.classes_, self.sizes_ = np.unique(y, return_counts=True)
        search = GridSearchCV(KernelDensity(), GRID, cv=KFold(5, shuffle=True, random_state=0))
        self.densities_ = [
            KernelDensity(bandwidth=self.bandwidth).fit(X[y == label])
            if self.bandwidth
            else search.fit(X[y == label]).best_estimator_
            for label in self.classes_
        ]
        return self

    def predict(self, X):
        logs = np.transpose([density.score_samples(X) for density in self.densities_])
        return self.classes_[np.argmax(logs + np.log(self.sizes_), axis=1)]


RIVALS = {
    "by likelihood": make_pipeline(StandardScaler(), KernelDensityClassifier()),
    "by accuracy": make_pipeline(
        StandardScaler(), GridSearchCV(KernelDensityClassifier(), GRID, cv=FOLDS)
    ),
}


def accuracy(model, table):
    """In per cent. One split of a small table is worth ±4 points, so those are split repeatedly."""
    repeats = min(math.ceil(PREDICTIONS / len(table.labels)), MOST_REPEATS)
    folds = RepeatedStratifiedKFold(n_splits=5, n_repeats=repeats, random_state=0)
    return 100 * cross_val_score(model, table.values, table.labels, cv=folds).mean()


if __name__ == "__main__":
    tables = real_data.labelled(sys.argv[1] if sys.argv[1:] else "kept aside")
    models = [ParzenClassifier(), *RIVALS.values()]
    results = np.array([[accuracy(model, table) for model in models] for table in tqdm(tables)])
    print("| table | rows, columns | kdelab |", " | ".join(RIVALS), "|\n|---|---|--:|--:|--:|")
    for table, row in zip(tables, results, strict=True):
        print(f"| {table.name} | {table.values.shape} |", *(f"{value:.1f} |" for value in row))
    print("| mean | |", *(f"{value:.1f} |" for value in results.mean(axis=0)))
    for name, lead in zip(RIVALS, results[:, 0] - results[:, 1:].T, strict=True):
        print(f"lead over the search {name}: mean {lead.mean():.2f}, worst {lead.min():.2f}")

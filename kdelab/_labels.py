"""The labels of tables: what has them is matched by them, never by position."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import ArrayLike


@dataclass(frozen=True)
class Layout:
    """How the data came, which says how to read points."""

    d: int
    names: tuple[Hashable, ...] | None = None  # of a table's columns, or of a Series
    is_table: bool = False  # they had shape (N, d), even if d is 1

    def select(self, x: Any, name: str) -> ArrayLike:
        """A table's columns, or a labelled row's entries, in the order of the data's columns."""
        selected: ArrayLike = x
        if self.names is None:
            return selected
        labels = column_names(x)
        if labels is None and self.d > 1 and hasattr(x, "keys"):  # a Series or a dict
            labels = tuple(x.keys())
        if labels is None:
            return selected
        if set(self.names) <= set(labels):
            names = list(self.names)
            selected = [x[key] for key in names] if isinstance(x, dict) else x[names]
        elif self.d > 1 and not (_are_positions(labels) or _are_positions(self.names)):
            raise ValueError(
                f"The data have the columns {list(self.names)}, but {name} has {list(labels)}. "
                "Rename them, or pass an array to match them by position."
            )
        return selected


ONE_COLUMN = Layout(1)


def column_names(table: object) -> tuple[Hashable, ...] | None:
    """The columns' names of a pandas or polars DataFrame, if they tell the columns apart."""
    names = tuple(getattr(table, "columns", ()))
    usable = all(isinstance(name, str | Integral | tuple) for name in names)
    return names if names and usable and len(set(names)) == len(names) else None


def _are_positions(labels: Sequence[Hashable]) -> bool:
    return list(labels) == list(range(len(labels)))


def align_rows(column: Any, data: Any, name: str) -> ArrayLike:
    """A pandas column, such as the weights, in the order of the data's rows."""
    aligned: ArrayLike = column
    if not (hasattr(column, "reindex") and hasattr(data, "reindex")):
        return aligned
    if column.index.equals(data.index):
        return aligned
    if not (column.index.is_unique and data.index.isin(column.index).all()):
        raise ValueError(
            f"The index of {name} does not match that of the data. Give them the same labels, or "
            f"pass {name}.to_numpy() to match them by position."
        )
    return np.asarray(column.reindex(data.index))

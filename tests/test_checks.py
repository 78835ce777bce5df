import datetime
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

import kdelab as kl

CLEAN = [1.0, 2.0, 4.0, 8.0]
X = np.linspace(0, 9, 7)


@pytest.mark.parametrize(
    "data",
    [
        (1, 2, 4, 8),
        np.array(CLEAN, dtype=np.uint8),
        np.array(CLEAN, dtype=np.float32),
        np.array(CLEAN, dtype=">f8")[:, None],
        np.ma.array(CLEAN),
        [Decimal(v) for v in CLEAN],
        pd.Series(CLEAN, index=list("dcba")),
        pd.Series(CLEAN).astype("Int64"),
        pd.Series(CLEAN, dtype="category"),
        pd.DataFrame({"a": CLEAN}, dtype="Float64"),
    ],
)
def test_containers_make_no_difference(data):
    assert kl.Parzen(data).pdf(X).tolist() == kl.Parzen(CLEAN).pdf(X).tolist()


@pytest.mark.parametrize(
    "data",
    [
        [1, np.nan, 2, 4, None, 8],
        np.ma.masked_equal([1, -999, 2, 4, -999, 8], -999),
        np.ma.masked_invalid([1, np.inf, 2, 4, np.nan, 8]),
        pd.Series([1, None, 2, 4, None, 8], dtype="Int64"),
        pd.Series([1, pd.NA, 2, 4, pd.NA, 8], dtype=object),
    ],
)
def test_missing_values_are_counted_or_omitted(data):
    with pytest.raises(ValueError, match=r'2 of the 6 rows.*nan_policy="omit"'):
        kl.Parzen(data)
    assert kl.Parzen(data, nan_policy="omit").data.tolist() == CLEAN


def test_a_missing_value_drops_its_whole_row_and_weight():
    table = pd.DataFrame({"a": pd.array([1, None, 3, 5], "Int64"), "b": [2.0, 3, 4, 6]})
    estimate = kl.Parzen(table, 1, weights=[1, 9, 3, None], nan_policy="omit")
    assert estimate.data.tolist() == [[1, 2], [3, 4]]
    assert estimate.weights == pytest.approx([0.25, 0.75])


def test_masked_rows_in_a_list_stay_masked():
    rows = list(np.ma.masked_equal([[1, 2], [3, -999], [5, 7]], -999))
    assert kl.Parzen(rows, 1, nan_policy="omit").data.tolist() == [[1, 2], [5, 7]]


def test_the_callers_arrays_are_neither_changed_nor_kept():
    data, weights, h = np.array([8.0, 1, 4]), np.array([3.0, 1, 2]), np.array([1.0])
    estimate = kl.Parzen(data, h, weights=weights)
    before = estimate.pdf(X), estimate.ppf(0.5), kl.bandwidth.lscv(data, weights=weights)
    assert (data.tolist(), weights.tolist()) == ([8, 1, 4], [3, 1, 2])
    data[0] = weights[0] = h[0] = 99
    assert estimate.pdf(X).tolist() == before[0].tolist()
    with pytest.raises(ValueError, match="read-only"):
        estimate.data[0] = 0


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"data": []}, "empty"),
        ({"data": 3.0}, r"shape \(N,\)"),
        ({"data": np.zeros((2, 2, 2))}, r"shape \(N,\)"),
        ({"data": [[1, 2], [3]]}, "differ in length"),
        ({"data": [1, np.inf]}, "1 infinite"),
        ({"data": [1, -np.inf, np.nan], "nan_policy": "omit"}, "1 infinite"),
        ({"data": [np.nan], "nan_policy": "omit"}, "every row is missing"),
        ({"data": ["1,5", "2"]}, "text.*'1,5'"),
        ({"data": pd.Series(["1,5", "2"])}, "text.*'1,5'"),
        ({"data": [1.0, 2.0, "n/a"]}, "text.*'n/a'"),
        ({"data": pd.DataFrame({"a": [1], "b": ["Adelie"]})}, "text.*'Adelie'"),
        ({"data": [datetime.date(2020, 1, 1)]}, "dates"),
        ({"data": pd.Series(pd.date_range("2020", periods=3))}, "dates"),
        ({"data": pd.Series(pd.date_range("2020", periods=3, tz="UTC"))}, "dates"),
        ({"data": np.array([1, 2], "timedelta64[s]")}, "dates or times"),
        ({"data": [np.timedelta64(1, "ns"), None]}, "dates or times"),
        ({"data": [1j, 2]}, "complex"),
        ({"data": {"a": CLEAN}}, "type dict"),
        ({"weights": [2, -1, 1, 1]}, "not negative"),
        ({"weights": [1, np.inf, 1, 1]}, "finite"),
        ({"weights": [0, 0, 0, 0]}, "all zero"),
        ({"weights": [1, 2]}, "each of 4 rows"),
        ({"weights": [1, np.nan, 1, 1]}, "weights have missing"),
        ({"h": 0}, "positive"),
        ({"h": -1}, "positive"),
        ({"h": np.nan}, "positive"),
        ({"h": None}, "positive"),
        ({"h": [1, 2]}, "one number"),
        ({"h": "botev"}, "auto, lscv"),
        ({"h": np.ones(1000)}, r"^h must be one number.{,99}$"),
        ({"window": "tophat"}, "box, gaussian"),
        ({"window": np.cos}, r"kl\.Window"),
        ({"bounds": (2, None)}, "1 of the samples lie outside"),
        ({"bounds": (9, 0)}, "low < high"),
        ({"bounds": 0}, "pair"),
        ({"data": np.eye(2), "bounds": (0, 1)}, "one dimension"),
        ({"nan_policy": "drop"}, "omit"),
    ],
)
def test_bad_arguments_name_their_cause(options, cause):
    with pytest.raises((ValueError, TypeError), match=cause):
        kl.Parzen(**{"data": CLEAN, "h": 1} | options)


@pytest.mark.parametrize(
    ("d", "method", "arguments", "cause"),
    [
        (1, "pdf", [[1, np.nan]], "1 missing"),
        (1, "ppf", [95], "between 0 and 1"),
        (1, "grid", [1], "at least 2"),
        (1, "grid", [2.5], "whole number"),
        (1, "grid", [9, (1, 0)], "low < high"),
        (1, "grid", [np.linspace(0, 3, 50)], "number of nodes.*use pdf"),
        (1, "rvs", [-1], "at least 0"),
        (1, "rvs", [10**12], "limit"),
        (1, "explain", [[1, 2]], "one finite point"),
        (1, "loo_logpdf", [], "two samples"),
        (2, "pdf", [[1, 2, 3]], r"\(\.\.\., 2\)"),
        (2, "cdf", [[1, 2]], "one dimension"),
        (2, "grid", [(3, 3, 3)], "each of the 2 axes"),
    ],
)
def test_bad_queries_name_their_cause(d, method, arguments, cause):
    with pytest.raises((ValueError, TypeError), match=cause):
        getattr(kl.Parzen(np.zeros((1, d)), 1), method)(*arguments)

"""Adaptive quadrature of many functions at once.

SciPy's `tanhsinh` does not converge across a corner that nobody declared, and its `cubature` and
`quad_vec` split all the integrals wherever one of them needs it. Here each has panels of its own.
"""

from collections.abc import Callable

import numpy as np

from ._blocks import in_blocks
from ._types import Array, Function, Indices

Integrand = Callable[[Array, Indices], Array]  # f(x, row), where row says which integral it is

# Lobatto's rule samples the ends of a panel, so no jump can hide between two panels. Its end nodes
# are pulled in by a hair, so that a jump exactly at a cut costs nothing.
_LEGENDRE = np.polynomial.Legendre.basis(8)
_ROOTS = np.concatenate([[-1], _LEGENDRE.deriv().roots().real, [1]])
_NODES = _ROOTS.clip(-1 + 1e-12, 1 - 1e-12)
_WEIGHTS = 1 / (36 * _LEGENDRE(_ROOTS) ** 2)

_RTOL = 1e-9  # for each panel, which leaves an integral good to seven digits
_MOST_PANELS = 2**20  # more means noise, which halving will never settle


def integrate(f: Integrand, cuts: Array, atol: float = 1e-300) -> Array:
    """For each row of `cuts`, the integral of f(x, row) from its least cut to its greatest."""
    return _halve_panels(f, cuts, _RTOL, atol)[0]


def adaptive_mesh(f: Function, cuts: Array, rtol: float) -> Array:
    """The cuts, and as many more as it takes for a fixed rule to integrate f between them."""
    return np.unique(_halve_panels(lambda x, _: f(x), cuts[None], rtol, 0)[1])


def _halve_panels(f: Integrand, cuts: Array, rtol: float, atol: float) -> tuple[Array, Array]:
    """Halve panels until halving changes nothing. Give each row's integral, and every cut made."""

    def lobatto(a: Array, b: Array, rows: Indices) -> Array:
        half = (b - a) / 2
        heights = f((a + half)[:, None] + np.outer(half, _NODES), rows[:, None])
        return np.asarray(half * (heights @ _WEIGHTS))

    mesh = cuts = np.sort(cuts)
    rows, columns = np.nonzero(np.diff(cuts))
    a, b = cuts[rows, columns], cuts[rows, columns + 1]
    total, size = np.zeros((2, len(cuts)))  # ∫f and ∫|f| over the settled panels of each row
    while 0 < rows.size <= _MOST_PANELS:
        middle = (a + b) / 2
        starts, ends = [a, a, middle], [b, middle, b]
        whole, left, right = in_blocks(lobatto, starts, ends, rows, cost=len(_NODES))
        areas = left + right
        allowed = atol + rtol * (size + np.bincount(rows, np.abs(areas), len(cuts)))
        split = np.abs(areas - whole) > allowed[rows]
        total += np.bincount(rows[~split], areas[~split], len(cuts))
        size += np.bincount(rows[~split], np.abs(areas[~split]), len(cuts))
        mesh = np.append(mesh, middle[split])
        a, b = np.append(a[split], middle[split]), np.append(middle[split], b[split])
        rows = np.tile(rows[split], 2)
    if rows.size:
        raise ValueError("The integral does not settle: the density or the window is too rough.")
    return total, mesh

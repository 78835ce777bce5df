"""Share a long run of jobs among the cores. NumPy lets threads calculate side by side."""

import os
from collections.abc import Callable
from concurrent import futures
from contextlib import suppress

import numpy as np

from .._types import Array

_MOST_THREADS = 4  # more would only queue for the interpreter


def in_threads(work: Callable[[slice], Array], jobs: list[slice]) -> list[Array]:
    """work(job) for each job, in order. The jobs share nothing, so threads change no result."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    threads = min(cores or 1, _MOST_THREADS)
    # No thread can start in a browser, at the system's limit, or while Python exits.
    with suppress(RuntimeError), futures.ThreadPoolExecutor(threads) as pool:
        return list(pool.map(np.errstate(over="ignore")(work), jobs))
    return [work(job) for job in jobs]

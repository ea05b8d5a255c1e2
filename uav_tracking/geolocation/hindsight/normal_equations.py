"""Sparse least squares over unknowns that each belong to a time."""

from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import splu

from uav_tracking.geometry.frames import Array

RIDGE = 1e-6


class Unknowns:
    def __init__(self) -> None:
        self.values = np.zeros(0)
        self.times = np.zeros(0)

    def add(self, values: Array, times: Array | float) -> Array:
        """Returns their indices, in the shape of `values`. `times` go with its first axis."""
        indices = len(self.values) + np.arange(values.size).reshape(values.shape)
        self.values = np.concatenate((self.values, values.ravel()))
        self.times = np.concatenate((self.times, np.broadcast_to(times, values.T.shape).T.ravel()))
        return indices


class Step:
    """One Gauss-Newton step. Unknowns are ordered by time, which keeps the factors narrow and the cost linear."""

    def __init__(self, unknowns: Unknowns) -> None:
        self._values = unknowns.values
        self._rank = np.empty(len(unknowns.times), dtype=np.int32)
        self._rank[unknowns.times.argsort(kind="stable")] = np.arange(len(unknowns.times))
        self._rows: list[tuple[Array, Array, Array]] = []
        self._pull = np.zeros(len(unknowns.times))
        self._whitened: Any = None
        self._factors: Any = None

    def measure(self, columns: Array, slopes: Array, residual: Array, sigmas: Array | float) -> None:
        """Rows with (..., k) `slopes` in the unknowns `columns`, and (...) measured less predicted values."""
        whitened = slopes / np.asarray(sigmas)[..., None]
        columns, slopes = np.broadcast_arrays(columns, whitened)
        width = slopes.shape[-1]
        self._rows.append((columns.reshape(-1, width), slopes.reshape(-1, width), (residual / sigmas).ravel()))

    def expect(self, columns: Array, factors: Array, sigmas: Array | float, value: Array | float = 0.0) -> Array:
        """Linear rows: the unknowns `columns` times `factors` should sum to `value`. Returns the whitened misses."""
        miss = value - (self._values[columns] * factors).sum(axis=-1)
        self.measure(columns, factors, miss, sigmas)
        return miss / sigmas

    def pull(self, columns: Array, amounts: Array) -> None:
        """Adds to the cost's downhill slope alone."""
        np.add.at(self._pull, self._rank[columns], amounts)

    def solve(self) -> Array:
        """The change in each unknown."""
        columns, slopes, residual = (np.concatenate([row[part].ravel() for row in self._rows]) for part in range(3))
        widths = np.concatenate([np.full(*row[0].shape) for row in self._rows])
        shape = (len(residual), len(self._rank))
        self._whitened = sparse.csr_matrix((slopes, self._rank[columns], np.r_[0, widths.cumsum()]), shape).T
        normal = (self._whitened @ self._whitened.T + RIDGE * sparse.identity(shape[1], format="csc")).tocsc()
        self._factors = splu(normal, "NATURAL", diag_pivot_thresh=0.0, options={"SymmetricMode": True})
        return self._factors.solve(self._whitened @ residual + self._pull)[self._rank]

    def errors(self, count: int) -> Array:
        """(unknowns, `count`) draws of the solution's error, always the same ones."""
        random = np.random.default_rng(0)
        pushes = [self._whitened @ random.standard_normal((self._whitened.shape[1], 8)) for _ in range(count // 8)]
        return self._factors.solve(np.hstack(pushes))[self._rank]

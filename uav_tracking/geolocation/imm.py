"""An interacting-multiple-model Kalman filter (Blom and Bar-Shalom, 1988), with all modes in one array."""

import math

import numpy as np

from uav_tracking.geometry.frames import Array

LEAST_WEIGHT = 1e-9


def _whiteners(covariances: Array) -> Array:
    """The inverses of their Cholesky factors. For one box, the usual case, LAPACK would spend most time setting up."""
    if covariances.shape[1] != 2:
        return np.linalg.inv(np.linalg.cholesky(covariances))
    entries: list[float] = []
    for (a, _), (b, d) in covariances.tolist():
        if not (a > 0 and a * d > b * b):
            raise np.linalg.LinAlgError("not positive definite")
        second = (d - b * b / a) ** -0.5
        entries += (a**-0.5, 0.0, -b / a * second, second)
    return np.array(entries).reshape(covariances.shape)


class Imm:
    def __init__(self, mean: Array, variances: Array, weights: Array) -> None:
        self.states = np.tile(mean, (len(weights), 1))
        """(modes, n)"""
        self.covariances = np.tile(np.diag(variances), (len(weights), 1, 1))
        """(modes, n, n)"""
        self.weights = weights

    @property
    def mean(self) -> Array:
        return self.weights @ self.states

    def project(self, matrix: Array) -> tuple[Array, Array]:
        """The mean and covariance of `matrix @ state` over all modes. `matrix` may cover only the first states."""
        size, weights = matrix.shape[1], self.weights
        values = self.states[:, :size] @ matrix.T
        mean = weights @ values
        values -= mean
        within = weights @ (matrix @ self.covariances[:, :size, :size] @ matrix.T).reshape(len(weights), -1)
        return mean, within.reshape(len(mean), -1) + (values.T * weights) @ values

    def mix(self, transitions: Array) -> None:
        """`transitions[i, j]` is the chance of going from mode i to mode j."""
        shares = transitions.T * self.weights
        self.weights = shares.sum(axis=1)
        shares /= self.weights[:, None]
        mixed = shares @ self.states
        apart = self.states - mixed[:, None]
        covariances = (shares @ self.covariances.reshape(len(shares), -1)).reshape(self.covariances.shape)
        covariances += (apart.transpose(0, 2, 1) * shares[:, None]) @ apart
        self.states, self.covariances = mixed, covariances

    def move(self, matrices: Array, noises: Array) -> None:
        """Moves the first k states by each mode's (k, k) matrix and noise."""
        size, covariances = matrices.shape[-1], self.covariances
        self.states[:, :size] = (matrices @ self.states[:, :size, None])[:, :, 0]
        covariances[:, :size] = matrices @ covariances[:, :size]
        covariances[:, :, :size] = covariances[:, :, :size] @ matrices.transpose(0, 2, 1)
        covariances[:, :size, :size] += noises

    def update(self, slopes: Array, residual: Array, variances: Array, forgone: Array | None = None) -> None:
        """Measurements with (m, n) `slopes`, (m,) `residual` from the prediction at `mean`, and independent noises.

        Each state may forgo a share of its update, and then keeps the uncertainty: a partial Schmidt-Kalman update.
        """
        spread = slopes @ self.covariances
        innovation = spread @ slopes.T
        innovation.reshape(len(innovation), -1)[:, :: len(residual) + 1] += variances
        predicted = self.states @ slopes.T
        residuals = residual + self.weights @ predicted - predicted
        whiten = _whiteners(innovation)
        spread = whiten @ spread
        surprise = whiten @ residuals[:, :, None]
        across = np.ascontiguousarray(spread.transpose(0, 2, 1))
        self.states += (across @ surprise)[:, :, 0]
        self.covariances -= across @ spread
        if forgone is not None:
            across *= forgone[:, None]
            self.states -= (across @ surprise)[:, :, 0]
            self.covariances += across @ (spread * forgone)
        fits = (np.log(whiten.diagonal(axis1=1, axis2=2)) - 0.5 * surprise[:, :, 0] ** 2).sum(axis=1).tolist()
        best = max(fits)
        weights = [
            old * math.exp(fit - best) + LEAST_WEIGHT for old, fit in zip(self.weights.tolist(), fits, strict=True)
        ]
        self.weights = np.array(weights) / sum(weights)

    def grow(self, mean: Array, slopes: Array, noise: Array) -> None:
        """Adds k states that are `mean + slopes @ (state - self.mean)`, with (k, k) `noise`."""
        modes, old = self.states.shape
        cross = slopes @ self.covariances
        covariances = np.empty((modes, old + len(mean), old + len(mean)))
        covariances[:, :old, :old] = self.covariances
        covariances[:, old:, :old] = cross
        covariances[:, :old, old:] = cross.transpose(0, 2, 1)
        covariances[:, old:, old:] = cross @ slopes.T + noise
        self.states = np.hstack((self.states, mean + (self.states - self.mean) @ slopes.T))
        self.covariances = covariances

    def keep(self, indices: Array) -> None:
        """Keeps these states, in this order."""
        self.states = self.states.take(indices, axis=1)
        self.covariances = self.covariances.take(indices, axis=1).take(indices, axis=2)

    def restart(self, indices: Array | list[int], values: Array | float, sigmas: Array | float) -> None:
        """Sets these states anew, unrelated to the others."""
        self.states[:, indices] = values
        self.covariances[:, indices] = 0.0
        self.covariances[:, :, indices] = 0.0
        self.covariances[:, indices, indices] = np.square(sigmas)

"""How far apart two strategies are, and so what a projected-gradient step is."""

from dataclasses import dataclass

import numpy as np

from mwgames.core.arrays import Array, dot_for, namespace

TINY = 1e-30  # keeps 0 / 0 out of ratios of lengths
_PROBES = 24
_WORTHWHILE = 30  # the gain in rate that pays for a deflated step's extra work


@dataclass
class Metric:
    """A change d has the squared length Σ d² / stride: each move has its own step size."""

    stride: Array

    def __post_init__(self) -> None:
        self._xp, self._dot, self._zeros = (
            namespace(self.stride),
            dot_for(self.stride),
            0 * self.stride,
        )
        self._ones = self._zeros + 1

    def length(self, change: Array) -> Array:
        return self._dot(change, change / self.stride)

    def step(self, strategy: Array, push: Array, settled: bool) -> Array:
        """The strategy that maximises push · change − length(change) / 2.

        It is max(target − θ · stride, 0), for the θ that makes it sum to 1. Each of Newton's steps
        on θ is exact if the set of positive moves stays as it is, so one or two will do.
        """
        xp, dot, stride = self._xp, self._dot, self.stride
        target, weights = strategy + push * stride, strategy
        for _ in range(1 if settled else 2):
            positive = xp.sign(weights)
            theta = (dot(target, positive) - 1) / dot(stride, positive)
            weights = xp.maximum(target - stride * theta, self._zeros)
        return weights / dot(weights, self._ones)

    def on(self, moves: Array) -> "Metric":
        return Metric(self.stride[moves])

    def times(self, factor: float) -> "Metric":
        return Metric(factor * self.stride)


@dataclass
class DeflatedMetric(Metric):
    """Adds |stiff @ d|² to the length. The few directions that the payoffs magnify then take short
    steps, and no longer hold back the rate in all the others.
    """

    stiff: Array

    def __post_init__(self) -> None:
        super().__post_init__()
        self._lines = np.vstack([self._ones, self.stiff])
        self._give = np.diag(np.sign(np.arange(len(self._lines)))).astype(self.stride.dtype)

    def length(self, change: Array) -> Array:
        bend = self.stiff @ change
        return super().length(change) + bend @ bend

    def step(self, strategy: Array, push: Array, settled: bool) -> Array:
        """As before, with one more θ for each stiff direction."""
        lines, target, weights = self._lines, strategy + push * self.stride, strategy
        for _ in range(1 if settled else 2):
            positive = np.sign(weights)
            system = (lines * (positive * self.stride)) @ lines.T + self._give
            thetas = np.linalg.solve(system, lines @ (positive * target - strategy))
            weights = np.maximum(target - (thetas @ lines) * self.stride, 0)
            if not weights.any():
                return strategy
        return weights / weights.sum()

    def on(self, moves: Array) -> "Metric":
        return DeflatedMetric(self.stride[moves], self.stiff[:, moves])

    def times(self, factor: float) -> "Metric":
        return DeflatedMetric(factor * self.stride, self.stiff / factor**0.5)


def balanced(squares: Array) -> tuple[Array, Array, float]:
    """Strides under which all rows and columns have about the same length, and that length.

    Moves with larger payoffs take shorter steps. This is a few rounds of Sinkhorn's scaling.
    """

    def inverse(sizes: Array) -> tuple[Array, float]:
        typical = float(np.sort(sizes)[len(sizes) // 2]) or float(sizes.max()) or 1.0
        return typical / np.clip(sizes, typical / 100, typical * 1e6), typical**0.5

    rows = np.sqrt(inverse(squares @ np.ones(squares.shape[1], squares.dtype))[0])
    cols, col_length = inverse(rows @ squares)
    rows, row_length = inverse(squares @ cols)
    return rows, cols, max(row_length, col_length)


def deflated(payoffs: Array, rows: Metric, cols: Metric) -> tuple[Metric, Metric, float] | None:
    """Metrics that tame the largest singular values, and a rate; None if none stand out."""
    left, right = np.sqrt(rows.stride)[:, None], np.sqrt(cols.stride)[:, None]
    # The span of a few random combinations of columns holds the dominant directions.
    probes = np.random.default_rng(0).standard_normal((len(right), _PROBES), np.float32)
    basis = np.linalg.qr(left * (payoffs @ (right * probes)))[0]
    image = right * (payoffs.T @ (left * basis))
    squares, turn = np.linalg.eigh(image.T.astype(float) @ image)
    singular = np.sqrt(np.maximum(squares, 1e-8 * squares[-1]))
    if not singular[-1] > _WORTHWHILE * singular[2]:
        return None
    rest, large = 1.3 * singular[2], singular > 4 * singular[2]
    turn = (turn[:, large] * np.sqrt(singular[large] / rest - 1)).astype(np.float32)
    col_stiff = image @ (turn / singular[large].astype(np.float32))
    return (
        DeflatedMetric(rows.stride, (basis @ turn / left).T),
        DeflatedMetric(cols.stride, (col_stiff / right).T),
        0.3 / float(rest),
    )

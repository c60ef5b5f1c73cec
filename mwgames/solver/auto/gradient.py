"""Projected-gradient self-play, restarted from its own averages, with a rate that tunes itself."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from mwgames.core.arrays import Array, Vector, namespace
from mwgames.core.learners import ProjectedGradient
from mwgames.core.payoffs.base import Workspace
from mwgames.core.play import Average, Round, self_play

_FIRST_LEG, _LEG_GROWTH = 8, 1.4  # rounds between restarts
_SAFETY = 0.65  # the share of the largest stable rate that is used
_TINY = 1e-30


def gradient_rounds(
    space: Workspace, start: Round, earlier: Round
) -> Iterator[tuple[Round, Average]]:
    """Yield each round, with the average since the last restart."""
    xp = namespace(start.x)
    sizes = space.sizes or (np.ones(start.x.shape[0]), np.ones(start.y.shape[0]))
    row_stride, col_stride = (space.place(_strides(size)) for size in sizes)

    def distances(a: Round, b: Round) -> tuple[Array, Array]:
        """How far each player moved, squared, in strides."""
        dx, dy = a.x - b.x, a.y - b.y
        return dx @ (dx / row_stride), dy @ (dy / col_stride)

    # Begin near the inverse of how strongly payoffs have responded to strategies so far.
    du, dv = start.row_payoffs - earlier.row_payoffs, start.col_payoffs - earlier.col_payoffs
    du, dv = du - xp.mean(du), dv - xp.mean(dv)
    response = du @ (du * row_stride) + dv @ (dv * col_stride)
    rate = _SAFETY * xp.sqrt((sum(distances(start, earlier)) + _TINY) / (response + _TINY))
    length, played = float(_FIRST_LEG), 0
    while True:
        rows = ProjectedGradient(start.x, row_stride, rate)
        cols = ProjectedGradient(start.y, col_stride, rate, optimistic=True)
        average, last = Average(power=1, with_payoffs=True), start
        for now in islice(self_play(space, rows, cols, alternate=True), int(length)):
            average.add(now)
            played += 1
            yield now, average
            if last is not start:
                # Play is stable while rate × 2 |Δxᵀ A Δy| stays below |Δx|² + |Δy|².
                dx2, dy2 = distances(now, last)
                coupling = abs((now.x - last.x) @ (now.row_payoffs - last.row_payoffs))
                safe = (dx2 + dy2 + _TINY) / (coupling * (2 / _SAFETY) + _TINY)
                rows.rate = cols.rate = rate = xp.minimum(safe, rate * (1 + played**-0.6))
            last = now
        better = min(average.mean_round, last, key=lambda candidate: candidate.gap)
        # The player who had further to go takes longer strides from now on.
        dx2, dy2 = (float(distance) + _TINY for distance in distances(better, start))
        shift = min(max(dy2 / dx2, 1e-3), 1e3) ** 0.25
        row_stride, col_stride = row_stride / shift, col_stride * shift
        start, length = better, length * _LEG_GROWTH


def _strides(sizes: Vector) -> Vector:
    """Moves with larger payoffs take shorter steps."""
    typical = float(np.sort(sizes)[len(sizes) // 2]) or float(sizes.max()) or 1.0
    return (typical / np.clip(sizes, typical / 10, typical * 1e3)) ** 2

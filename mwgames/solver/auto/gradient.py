"""Projected-gradient self-play, restarted from its own averages, with a rate that tunes itself."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice

import numpy as np

from mwgames.core.arrays import Array, Vector, namespace, to_numpy
from mwgames.core.learners import ProjectedGradient
from mwgames.core.payoffs.base import Workspace
from mwgames.core.play import Average, Round, self_play
from mwgames.core.referee import Referee

_FIRST_LEG, _LEG_GROWTH = 8, 1.4
_SAFETY = 0.65  # the share of the largest stable rate that is used
_TINY = 1e-30


@dataclass
class Look:
    """How play stands, by its running sums."""

    best: Round  # the better of the last round and the average
    last: Round
    gap: float  # in the user's units
    rounds: int
    decay: float  # the gap has lately fallen like rounds ** -decay
    churn: float  # how many moves a round have lately come into play or left it

    def in_play(self) -> tuple[Vector, Vector]:
        """The best strategies, without the moves that the last round gave up."""
        x, y = (
            (to_numpy(best) + 1e-3 * to_numpy(last)) * (to_numpy(last) > 0)
            for best, last in zip(self.best[:2], self.last[:2], strict=True)
        )
        return x, y

    def rounds_to(self, tol: float | None) -> float:
        """How many more rounds the gap will need to reach `tol`, at its present pace."""
        if tol is None:
            return math.inf
        return self.rounds * (min(self.gap / tol, 1e9) ** (1 / max(self.decay, 0.1)) - 1)


def looks(space: Workspace, start: Round, other: Round, referee: Referee) -> Iterator[Look]:
    """Play under the referee, and stop to look after each tenth more rounds."""
    xp, rounds = namespace(start.x), gradient_rounds(space, start, other)
    played, certified, gaps = referee.rounds, 0, [(referee.rounds, start.gap * space.unit)]
    before = start
    while True:
        referee.phase = "projected gradient"
        leg = 4 + min(played // 12, 46)
        for _ in range(leg):
            referee.count()
            last, average = next(rounds)
            referee.pending = partial(getattr, average, "strategies")
        played += leg
        best = min(average.mean_round, last, key=lambda candidate: candidate.gap)
        gap = best.gap * space.unit
        # A point for the trace near round 10 and then every so often, or a claim to be checked.
        if gap <= referee.ceiling or played >= (certified + 60 if certified else 10):
            referee.submit(best.x, best.y)
            certified = played
        half, earlier = next((p for p in reversed(gaps) if 2 * p[0] <= played), gaps[0])
        decay = math.log(earlier / gap) / math.log(played / half) if 0 < gap < earlier else 0.0
        gaps.append((played, gap))
        changes = sum(float(xp.sum(abs(xp.sign(a) - xp.sign(b)))) for a, b in zip(last[:2], before[:2], strict=True))
        before = last
        yield Look(best, last, gap, played, decay, changes / leg)


def gradient_rounds(space: Workspace, start: Round, other: Round) -> Iterator[tuple[Round, Average]]:
    """Yield each round with the average since the last restart. `other` is any earlier round."""
    xp = namespace(start.x)
    sizes = space.sizes or (np.ones(start.x.shape[0]), np.ones(start.y.shape[0]))
    row_stride, col_stride = (space.place(_strides(size)) for size in sizes)

    def distances(a: Round, b: Round) -> tuple[Array, Array]:
        dx, dy = a.x - b.x, a.y - b.y
        return dx @ (dx / row_stride) + _TINY, dy @ (dy / col_stride) + _TINY

    # Begin at half the inverse of how strongly payoffs responded to strategies so far.
    du, dv = start.row_payoffs - other.row_payoffs, start.col_payoffs - other.col_payoffs
    du, dv = du - xp.mean(du), dv - xp.mean(dv)
    response = du @ (du * row_stride) + dv @ (dv * col_stride) + _TINY
    rate = 0.5 * xp.sqrt(sum(distances(start, other)) / response)
    balance, length, played = 1.0, float(_FIRST_LEG), 0
    while True:
        rows = ProjectedGradient(start.x, row_stride, rate / balance)
        cols = ProjectedGradient(start.y, col_stride, rate * balance, optimistic=True)
        average, last = Average(power=1, with_payoffs=True), start
        for now in islice(self_play(space, rows, cols, alternate=True), int(length)):
            average.add(now)
            played += 1
            yield now, average
            if last is not start:
                # Play is stable while rate × 2 |Δxᵀ A Δy| stays below |Δx|² + |Δy|².
                dx2, dy2 = distances(now, last)
                coupling = abs((now.x - last.x) @ (now.row_payoffs - last.row_payoffs)) + _TINY
                stable = (balance * dx2 + dy2 / balance) / (2 * coupling)
                rate = xp.minimum(_SAFETY * stable, rate * (1 + played**-0.6))
                rows.rate, cols.rate = rate / balance, rate * balance
            last = now
        better = min(average.mean_round, last, key=lambda candidate: candidate.gap)
        # The player who had further to go gets the longer steps.
        dx2, dy2 = map(float, distances(better, start))
        balance = balance**0.5 * min(max(dy2 / dx2, 1e-4), 1e4) ** 0.25
        start, length = better, length * _LEG_GROWTH


def _strides(sizes: Vector) -> Vector:
    """Moves with larger payoffs take shorter steps."""
    typical = float(np.sort(sizes)[len(sizes) // 2]) or float(sizes.max()) or 1.0
    return (typical / np.clip(sizes, typical / 10, typical * 1e3)) ** 2

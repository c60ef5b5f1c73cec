"""Projected-gradient self-play in legs, each restarted from the last one's average.

The rate tunes itself, and each leg leaves out the moves that are clearly poor.
"""

import math
from dataclasses import replace
from functools import partial

import numpy as np

from mwgames.core.arrays import Array, dot_for, namespace, to_numpy
from mwgames.core.learners import ProjectedGradient
from mwgames.core.payoffs.base import Workspace
from mwgames.core.play import Average, Round, self_play
from mwgames.core.referee import Referee
from mwgames.solver.auto.metric import Metric, balanced, deflated
from mwgames.solver.auto.moves import Moves

_FIRST_LEG, _LEG_GROWTH = 6.0, 1.4  # rounds
_SAFETY = 0.65  # the share of the largest stable rate that is used
_TINY = 1e-30


class GradientPlay:
    """Call `leg` to play on. The attributes then say how play stands, by its running sums."""

    decay = 8.0  # the gap has lately fallen like rounds ** -decay
    churn = math.inf  # how many moves a round have lately come into play or left it

    def __init__(self, space: Workspace, start: Round, earlier: Round, referee: Referee):
        self.best, self.gap = start, start.gap * space.unit
        self._last, self._history = start[:2], [(referee.rounds, self.gap)]
        self._referee, self._length, self.rounds = referee, _FIRST_LEG, 0
        self._whole = self._space = space
        self._moves: Moves | None = None
        self._next_point, self._probed = 100, False
        self._line_length: float
        self._rows, self._cols, self._line_length = (
            balanced(space.squares())
            if space.squares
            else (Metric(0 * start.x + 1), Metric(0 * start.y + 1), 0)
        )
        # Begin near the inverse of how strongly payoffs have responded to strategies so far.
        xp = namespace(start.x)
        dx, dy, du, dv = (now - then for now, then in zip(start, earlier, strict=True))
        du, dv = du - xp.sum(du) / du.shape[0], dv - xp.sum(dv) / dv.shape[0]
        response = xp.sum(du * du * self._rows.stride) + xp.sum(dv * dv * self._cols.stride) + _TINY
        distance = self._rows.length(dx) + self._cols.length(dy) + _TINY
        self._rate = _SAFETY * xp.sqrt(distance / response)

    def leg(self) -> None:
        start, before, referee = self.best, self._last, self._referee
        self._choose_moves()
        mean, last = self._play()
        self._last = self._extend(last.x, last.y)
        self.best = mean if mean.gap < last.gap else last
        if self._moves:
            x, y = self._extend(self.best.x, self.best.y)
            self.best = Round(x, y, self._whole @ y, x @ self._whole)
        self.gap = self.best.gap * self._whole.unit
        if self.gap <= referee.ceiling or referee.rounds >= self._next_point:
            referee.submit(self.best.x, self.best.y)  # a claim to check, or a point to trace
            self._next_point = max(100, 3 * referee.rounds // 2)

        xp, (then, old_gap) = namespace(start.x), self._history[-2:][0]
        closed = old_gap / self.gap if 0 < self.gap < old_gap else 1
        self.decay = math.log(closed) / math.log(referee.rounds / then)
        changes = (xp.sign(new) - xp.sign(old) for new, old in zip(self._last, before, strict=True))
        self.churn = sum(float(xp.sum(abs(change))) for change in changes) / self._length
        self._history.append((referee.rounds, self.gap))
        self._length *= _LEG_GROWTH
        # The player who had further to go takes longer strides from now on.
        dx2 = float(self._rows.length(self.best.x - start.x)) + _TINY
        dy2 = float(self._cols.length(self.best.y - start.y)) + _TINY
        shift = min(max(dy2 / dx2, 1e-3), 1e3) ** 0.25
        self._rows, self._cols = self._rows.times(1 / shift), self._cols.times(shift)

    def standing(self) -> Round:
        """The best strategies on just the moves last played, and each move's merit for its size."""
        x, y, u, v = map(to_numpy, self.best)
        last_x, last_y, row_stride, col_stride = map(
            to_numpy, (*self._last, self._rows.stride, self._cols.stride)
        )
        x, y = (x + 1e-3 * last_x) * (last_x > 0), (y + 1e-3 * last_y) * (last_y > 0)
        x, y = x / x.sum(), y / y.sum()
        return Round(
            x,
            y,
            (u - (x * u).sum()) * np.sqrt(row_stride),
            (v - (y * v).sum()) * np.sqrt(col_stride),
        )

    def hand_over(self) -> Round:
        """End this phase in the trace, and give the next its start."""
        self._referee.submit(self.best.x, self.best.y)
        return self.standing()

    @property
    def in_play(self) -> tuple[int, int]:
        """How many rows and columns the last round played."""
        xp = namespace(self.best.x)
        return int(xp.count_nonzero(self._last[0])), int(xp.count_nonzero(self._last[1]))

    def rounds_to(self, tol: float | None) -> float:
        """How many more rounds the gap will need to reach `tol`, at its present pace."""
        if tol is None or self.decay < 0.1:
            return math.inf
        return self._referee.rounds * (min(self.gap / tol, 1e9) ** (1 / self.decay) - 1)

    def deflate(self) -> None:
        """Look for a few directions that hold the rate back, in a dense workspace."""
        # Were there none, the rate would be near the inverse of a row's length.
        if self._probed or self._rate * self._line_length > 0.25:
            return
        self._probed = True
        if found := deflated(self._whole.matrix, self._rows, self._cols):
            self._rows, self._cols, self._rate = found

    def _play(self) -> tuple[Round, Round]:
        """The leg's average and its last round. It ends early if either seems good enough."""
        (x, y), row_metric, col_metric = self.best[:2], self._rows, self._cols
        xp, dot, referee = namespace(x), dot_for(x), self._referee
        if self._moves:
            x, y = self._moves.restrict(x, y)
            row_metric, col_metric = (
                row_metric.on(self._moves.rows),
                col_metric.on(self._moves.cols),
            )
        passes = 1 if self.churn < 0.004 * sum(self.in_play) else 2
        rows = ProjectedGradient(x / xp.sum(x), partial(row_metric.step, passes=passes), self._rate)
        cols = ProjectedGradient(
            y, partial(col_metric.step, passes=passes), self._rate, optimistic=True
        )
        average, last = Average(power=1, with_payoffs=True), None
        goal = 0.98 * referee.ceiling / self._whole.unit
        interval = (
            3 + int(self._length) // 20
            if self.gap < 3 * _LEG_GROWTH**self.decay * referee.ceiling
            else math.inf
        )
        referee.phase = "projected gradient"
        referee.count()
        for now in self_play(self._space, rows, cols, alternate=True):
            average.add(now)
            self.rounds += 1
            if last is None:
                referee.pending = lambda: self._extend(*average.strategies)
            else:
                # Play is stable while rate × 2 |Δxᵀ A Δy| stays below |Δx|² + |Δy|².
                dx = now.x - last.x
                distance = row_metric.length(dx) + col_metric.length(now.y - last.y) + _TINY
                coupling = abs(dot(dx, now.row_payoffs - last.row_payoffs))
                safe = distance / (coupling * (2 / _SAFETY) + _TINY)
                self._rate = xp.minimum(safe, self._rate * (1 + self.rounds**-0.6))
                rows.rate = cols.rate = self._rate
            last = now
            looking = average.rounds % interval == 0
            if average.rounds >= self._length or (
                looking and min(average.mean_round.gap, now.gap) < goal
            ):
                break
            referee.count()
        return average.mean_round, now

    def _choose_moves(self) -> None:
        """Cut the workspace down if that saves a good deal, or if a move left out is needed."""
        m, n = self.best.x.shape[0], self.best.y.shape[0]
        if self._whole.part is None or not self.rounds:
            return
        standing, moves = self.standing(), self._moves
        wanted = Moves.played(standing).widened(
            standing, min(0.3, 20 / self.rounds), 20
        ) | Moves.within(self.best, 1)
        if wanted.cells < (0.7 if self.churn < 0.025 * sum(self.in_play) else 0.3) * (
            moves.cells if moves else m * n
        ) or (moves and not moves.include(Moves.within(self.best, 0.5))):
            self._moves = wanted
            self._space = replace(self._whole, matrix=self._whole.part(*wanted.indices))

    def _extend(self, x: Array, y: Array) -> tuple[Array, Array]:
        return self._moves.extend(x, y) if self._moves else (x, y)

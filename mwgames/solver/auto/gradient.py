"""Projected-gradient self-play in legs, each restarted from the last one's average."""

import math
from dataclasses import replace

import numpy as np

from mwgames.core.arrays import Array, namespace, to_numpy
from mwgames.core.payoffs.base import Workspace
from mwgames.core.play import Average, Round
from mwgames.core.referee import Referee
from mwgames.solver.auto.leg import Pace, leg_rounds
from mwgames.solver.auto.metric import TINY, Metric, balanced, deflated
from mwgames.solver.auto.moves import Moves

_FIRST_LEG, _LEG_GROWTH = 6.0, 1.4  # rounds


class GradientPlay:
    """Call `leg` to play on. The attributes then say how play stands, by its running sums."""

    decay = 8.0  # the gap has lately fallen like rounds ** -decay
    churn = math.inf  # how many moves a round have lately come into play or left it

    def __init__(self, space: Workspace, start: Round, earlier: Round, referee: Referee):
        self.best, self.gap = start, start.gap * space.unit
        self._referee, self._whole, self._space = referee, space, space
        self._moves: Moves | None = None  # those of self._space, if it is not the whole
        self._last, self._history = start[:2], [(referee.rounds, self.gap)]
        self._length, self._next_point = _FIRST_LEG, 100
        self._rows, self._cols, self._line_length = (
            Metric(0 * start.x + 1),
            Metric(0 * start.y + 1),
            0.0,
        )
        if space.squares:
            *strides, self._line_length = balanced(space.squares())
            self._rows, self._cols = (Metric(space.place(stride)) for stride in strides)
        self.pace = Pace.between(start, earlier, self._rows, self._cols)

    def leg(self) -> None:
        referee, rate = self._referee, self.pace.rate
        self._choose_moves()
        mean, last = self._play()
        self._length *= _LEG_GROWTH
        if not math.isfinite(mean.gap + last.gap):  # single precision overflowed: forget this leg
            self.pace.rate, self.decay, self.churn, referee.pending = rate / 1e3, 0, 0, None
            return
        best = mean.improved_by(last)
        if self._moves:
            x, y = self._moves.extend(best.x, best.y)
            best = Round(x, y, self._whole @ y, x @ self._whole)
        self._take_stock(best, self._extend(last.x, last.y), played=self._length / _LEG_GROWTH)
        if self.gap <= referee.goal or referee.rounds >= self._next_point:
            referee.submit(best.x, best.y)  # a claim to check, or a point for the trace
            self._next_point = max(100, 3 * referee.rounds // 2)

    @property
    def in_play(self) -> tuple[int, int]:
        """How many rows and columns the last round played."""
        xp = namespace(self.best.x)
        return int(xp.sum(xp.sign(self._last[0]))), int(xp.sum(xp.sign(self._last[1])))

    def rounds_to(self, tol: float | None) -> float:
        """How many more rounds the gap will need to reach `tol`, at its present pace."""
        if tol is None or self.decay < 0.1:
            return math.inf
        return self._referee.rounds * (min(self.gap / tol, 1e9) ** (1 / self.decay) - 1)

    def deflate(self) -> None:
        """Look, once, for a few directions that hold the rate back in a dense workspace."""
        # Were there none, the rate would be near the inverse of a row's length.
        if self.pace.rate * self._line_length < 0.25:
            self._line_length = math.inf
            if found := deflated(self._whole.matrix, self._rows, self._cols):
                self._rows, self._cols, self.pace.rate = found

    def hand_over(self) -> Round:
        """End this phase in the trace, and give the next its start."""
        self._referee.submit(self.best.x, self.best.y)
        return self._standing()

    def _play(self) -> tuple[Round, Round]:
        """The leg's average and its last round. It ends early if either seems good enough."""
        referee, moves, average = self._referee, self._moves, Average(power=1, with_payoffs=True)
        x, y, rows, cols = self.best.x, self.best.y, self._rows, self._cols
        if moves:
            x, y, rows, cols = *moves.restrict(x, y), rows.on(moves.rows), cols.on(moves.cols)
        settled = self.churn < 0.004 * sum(self.in_play)
        rounds = leg_rounds(self._space, x, y, rows, cols, self.pace, settled)
        hopeful = self.gap < 3 * _LEG_GROWTH**self.decay * referee.goal
        goal, interval = 0.98 * referee.goal / self._whole.unit, 3 + int(self._length) // 20
        while True:
            referee.count()
            average.add(now := next(rounds))
            if average.rounds == 1:
                referee.phase = "projected gradient"
                referee.pending = lambda: self._extend(*average.strategies)
            looking = hopeful and average.rounds % interval == 0
            arrived = looking and average.mean_round.improved_by(now).gap < goal
            if arrived or average.rounds >= self._length:
                return average.mean_round, now

    def _take_stock(self, best: Round, last: tuple[Array, Array], played: float) -> None:
        xp, rounds, gap = namespace(best.x), self._referee.rounds, best.gap * self._whole.unit
        then, old_gap = self._history[-2:][0]
        closed = old_gap / gap if 0 < gap < old_gap else 1
        self.decay = min(math.log(closed) / math.log(rounds / then), 20)
        changes = (xp.sign(new) - xp.sign(old) for new, old in zip(last, self._last, strict=True))
        self.churn = sum(float(xp.sum(abs(change))) for change in changes) / played
        # The player who had further to go takes longer strides from now on.
        dx2 = float(self._rows.length(best.x - self.best.x)) + TINY
        dy2 = float(self._cols.length(best.y - self.best.y)) + TINY
        shift = min(max(dy2 / dx2, 1e-3), 1e3) ** 0.25
        self._rows, self._cols = self._rows.times(1 / shift), self._cols.times(shift)
        self.best, self.gap, self._last = best, gap, last
        self._history.append((rounds, gap))

    def _choose_moves(self) -> None:
        """Leave out poor moves if that saves a good deal, and bring back any that are needed."""
        if self._whole.part is None or not self.pace.rounds:
            return
        standing, moves = self._standing(), self._moves
        wanted = Moves.played(standing).widened(standing, min(0.3, 20 / self.pace.rounds), 20)
        wanted |= Moves.within(self.best, gaps=1)
        cells = moves.cells if moves else len(standing.x) * len(standing.y)
        worthwhile = 0.7 if self.churn < 0.025 * sum(self.in_play) else 0.3
        lacking = moves and not moves.include(Moves.within(self.best, gaps=0.5))
        if lacking or wanted.cells < worthwhile * cells:
            self._moves = wanted
            self._space = replace(self._whole, matrix=self._whole.part(*wanted.indices))

    def _standing(self) -> Round:
        """The best strategies on just the moves last played, and each move's merit for its size."""

        def side(*arrays: Array) -> tuple[Array, Array]:
            best, last, payoffs, stride = map(to_numpy, arrays)
            weights = (best + 1e-3 * last) * (last > 0)
            weights /= weights.sum()
            return weights, (payoffs - (weights * payoffs).sum()) * np.sqrt(stride)

        x, row_merit = side(self.best.x, self._last[0], self.best.row_payoffs, self._rows.stride)
        y, col_merit = side(self.best.y, self._last[1], self.best.col_payoffs, self._cols.stride)
        return Round(x, y, row_merit, col_merit)

    def _extend(self, x: Array, y: Array) -> tuple[Array, Array]:
        return self._moves.extend(x, y) if self._moves else (x, y)
